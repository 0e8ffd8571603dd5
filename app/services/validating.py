"""Validate a document's signatures: the one path that the API and batches share."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from sqlalchemy import Connection, bindparam, insert, update

from app.domain.decision import attempt, decide
from app.domain.errors import Invalid, Stale
from app.domain.mandate import check_mandate
from app.domain.roles import Actor
from app.domain.specimen import Specimen
from app.domain.terms import Reason
from app.domain.verdict import Verdict, judge
from app.imaging.ink import FoundSignature, Reading
from app.matching import strokes
from app.services.bank import Bank
from app.services.reading import Placed, read_file
from app.services.replay import find_original, twin_arrived
from app.services.retries import OnCommit, nothing_more, until_fresh
from app.services.standing import Standing, read_standing
from app.services.validations import Result, Validation, read_validation
from app.storage.images import image_row
from app.storage.profile_store import Enrolled
from app.storage.tables import accounts, images, new_id, results, reviews, samples, signatories, validations

MOST_SIGNATURES = 10
_RECENT, _OFTEN = 20, 8  # A profile is flagged when this many of its last 20 verdicts were doubtful.

_INSERT = {table: insert(table) for table in (validations, results, images, reviews)}
_UPDATE = {table: update(table).where(table.c.id == bindparam("row")) for table in (accounts, signatories)}
_USEFUL = update(samples).where(samples.c.id == bindparam("row")).values(usefulness=samples.c.usefulness + 1)


@dataclass(frozen=True)
class Presentation:
    account_id: str
    files: Sequence[bytes]
    reading: Reading = Reading()  # noqa: RUF009 (frozen)
    transaction_id: str | None = None
    amount: Decimal | None = None
    currency: str | None = None
    batch_id: str | None = None


@dataclass(frozen=True)
class _Signature:
    image: int
    found: FoundSignature
    specimen: Specimen


@dataclass(frozen=True)
class _Judged:
    signature: _Signature
    enrolled: Enrolled
    verdict: Verdict
    original_id: str | None


def validate(
    bank: Bank, actor: Actor, presentation: Presentation, on_commit: OnCommit[Validation] = nothing_more
) -> Validation:
    signatures: list[_Signature] | None = None
    digests = [hashlib.sha256(data).hexdigest() for data in presentation.files]

    def try_once() -> Validation:
        nonlocal signatures
        with bank.database.read() as connection:
            seen = read_standing(bank, connection, presentation.account_id)
        signatures = _read(presentation) if signatures is None else signatures
        judged = [_judge(bank, presentation, seen, signatures[:n], one) for n, one in enumerate(signatures)]
        with bank.database.write() as connection:
            standing = read_standing(bank, connection, presentation.account_id, lock=True)
            _check_unchanged(connection, seen, standing, judged)
            validation = _conclude(bank, actor, presentation, standing, judged, digests)
            _store(bank, connection, actor, standing, validation, judged)
            on_commit(connection, validation)
        return validation

    return until_fresh(try_once)


def _read(presentation: Presentation) -> list[_Signature]:
    several = len(presentation.files) > 1
    found = [
        (index, signature)
        for index, data in enumerate(presentation.files)
        for signature in read_file(data, presentation.reading, f"image[{index}]" if several else "image").signatures
    ]
    if len(found) > MOST_SIGNATURES:
        raise Invalid("too_many_signatures", f"{len(found)} were found; the most is {MOST_SIGNATURES}.", "image")
    return [_Signature(index, signature, Specimen.of(signature.ink)) for index, signature in found]


def _judge(
    bank: Bank, presentation: Presentation, standing: Standing, before: Sequence[_Signature], signature: _Signature
) -> _Judged:
    """The signature goes to the signatory whom it is most like, so one hand cannot count as two people."""
    rate = standing.policy.false_accept_rate(
        presentation.amount, presentation.currency, bank.calibration.false_accept_rate
    )
    rate /= len(standing.people)  # A forgery gets a chance against each of them.
    specimen, findings = signature.specimen, signature.found.findings
    candidates = []
    for name, row in standing.people.items():
        enrolled = bank.profiles.get(name, row.profile_version)
        candidates.append(
            (enrolled, judge(specimen, enrolled.profile, standing.method, bank.calibration, rate, findings))
        )
    enrolled, verdict = max(candidates, key=lambda pair: (pair[1].has("known_forgery"), pair[1].score))

    # Look harder where money would leave, and hardest on a cheque, whose print can cost a copy some strokes.
    at_least = 0 if verdict.decision != "accept" else 3 if presentation.reading.document == "cheque" else 1
    original_id = find_original(bank, enrolled, standing.people[enrolled.id].presented, specimen, at_least)
    if original_id and _same_cheque(bank, presentation, original_id):
        message = f"The same cheque was presented before, as {original_id}."
        verdict = verdict.held("accept", Reason(code="re_presented", message=message, subject_id=original_id))
    elif original_id:
        source = "a signature presented before" if original_id.startswith("val_") else "a reference signature"
        message = f"This is a copy of {source} ({original_id}). Nobody signs twice exactly alike."
        verdict = verdict.held("review", Reason(code="replay", message=message, subject_id=original_id))
    elif before and (twin := specimen.original_among([other.specimen for other in before])) is not None:
        verdict = verdict.held("review", Reason(code="replay", message=f"This is a copy of signature {twin + 1}."))
    return _Judged(signature, enrolled, verdict, original_id)


def _same_cheque(bank: Bank, now: Presentation, original_id: str) -> bool:
    if not original_id.startswith("val_") or now.transaction_id is None or now.amount is None:
        return False
    then = read_validation(bank, original_id)
    same_currency = len({then.currency, now.currency} - {None}) <= 1
    return same_currency and (then.account_id, then.transaction_id, then.amount) == (
        now.account_id,
        now.transaction_id,
        now.amount,
    )


def _check_unchanged(connection: Connection, seen: Standing, now: Standing, judged: Sequence[_Judged]) -> None:
    if seen.footing != now.footing:
        raise Stale
    for one in judged:
        searched, person = seen.people[one.enrolled.id].presented, now.people[one.enrolled.id]
        if one.enrolled.version != person.profile_version:
            raise Stale
        others_came = person.presented > searched and not one.original_id
        if others_came and twin_arrived(connection, one.enrolled, searched, one.signature.specimen):
            raise Stale


def _conclude(
    bank: Bank,
    actor: Actor,
    presentation: Presentation,
    standing: Standing,
    judged: Sequence[_Judged],
    digests: list[str],
) -> Validation:
    """Under the account's lock, so that requests sent at once cannot outrun the lockout."""
    now, money = bank.now(), (presentation.amount, presentation.currency)
    accepted, doubtful = (
        {one.enrolled.id for one in judged if one.verdict.decision == d} for d in ("accept", "review")
    )
    mandate = check_mandate(standing.mandates, now.date(), accepted, doubtful, *money)
    locked_until = standing.lockout.until if standing.lockout.holds(now, bank.lockout_rule) else None
    verdicts = [one.verdict for one in judged]
    decision, reasons = decide(verdicts, mandate, standing.policy.needs_person(*money), locked_until)
    weakest = min(verdicts, key=lambda verdict: verdict.score, default=None)
    return Validation(
        id=new_id("val"),
        account_id=presentation.account_id,
        decision=decision,
        score=weakest and weakest.score,
        manhattan_distance=weakest and weakest.manhattan_distance,
        reasons=reasons,
        results=[_result(one) for one in judged],
        mandate=mandate,
        re_presented=next((one.original_id for one in judged if one.verdict.has("re_presented")), None),
        document=presentation.reading.document,
        transaction_id=presentation.transaction_id,
        amount=presentation.amount,
        currency=presentation.currency,
        batch_id=presentation.batch_id,
        file_digests=digests,
        method=standing.method,
        method_version=f"{strokes.VERSION}/{bank.calibration.version}",
        policy_version=standing.policy_version,
        validated_by=actor.person,
        created_at=now,
    )


def _result(one: _Judged) -> Result:
    return Result(
        **dict(one.verdict),
        **dict(Placed.of(one.signature.found)),
        id=new_id("res"),
        image=one.signature.image,
        signatory_id=one.enrolled.id,
        profile_version=one.enrolled.version,
        learnable=not any(finding.needs_review for finding in one.signature.found.findings),
    )


def _store(
    bank: Bank,
    connection: Connection,
    actor: Actor,
    standing: Standing,
    validation: Validation,
    judged: Sequence[_Judged],
) -> None:
    now, names = validation.created_at, {"id": validation.id, "account_id": validation.account_id}
    detail = validation.model_dump_json(exclude={"results"})
    connection.execute(
        _INSERT[validations], {**names, "created_at": now, "decision": validation.decision, "detail": detail}
    )

    history = {name: (row.presented, row.recent_reviews) for name, row in standing.people.items()}
    for position, (one, result) in enumerate(zip(judged, validation.results, strict=True)):
        name, (presented, recent) = result.signatory_id, history[result.signatory_id]
        presented, recent = history[name] = presented + 1, (recent << 1 | result.has("doubtful")) % (1 << _RECENT)
        original_id = one.original_id or validation.id
        image = image_row(one.enrolled.cipher, result.id, name, one.signature.specimen, original_id, presented)
        connection.execute(_INSERT[images], image)
        row = {"id": result.id, "validation_id": validation.id, "signatory_id": name, "position": position}
        connection.execute(_INSERT[results], {**row, "detail": result.model_dump_json()})
        counts = {"presented": presented, "recent_reviews": recent, "often_in_review": recent.bit_count() >= _OFTEN}
        connection.execute(_UPDATE[signatories], {"row": name, **counts})
        if result.decision == "accept" and not one.original_id:
            connection.execute(_USEFUL, {"row": result.nearest_sample_id, "last_useful_at": now})

    if validation.decision == "review":
        review = {"batch_id": validation.batch_id, "reason": validation.reasons[0].code, "status": "open"}
        deadline = now + timedelta(hours=standing.policy.review_hours)
        connection.execute(_INSERT[reviews], {**names, **review, "deadline": deadline})
    bank.record(
        connection,
        actor,
        "validation.decided",
        validation.account_id,
        validation.id,
        decision=validation.decision,
        tally=validation.decision,
        reasons=[reason.code for reason in validation.reasons],
        transaction_id=validation.transaction_id,
        batch_id=validation.batch_id,
    )

    outcome = attempt(validation.results)
    lockout = standing.lockout.after(outcome, now, bank.lockout_rule) if outcome else standing.lockout
    if lockout != standing.lockout:
        connection.execute(
            _UPDATE[accounts], {"row": validation.account_id, "lockout": lockout.model_dump(mode="json")}
        )
        if lockout.holds(now, bank.lockout_rule) and not standing.lockout.holds(now, bank.lockout_rule):
            bank.record(connection, actor, "lockout.started", validation.account_id, until=str(lockout.until))
