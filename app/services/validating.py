"""Validate a document's signatures: the one path that the API and batches share."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import Connection

from app.domain.decision import decide
from app.domain.errors import Stale
from app.domain.lockout import locked_until
from app.domain.mandate import check_mandate
from app.domain.roles import Actor
from app.matching import strokes
from app.services.bank import Bank
from app.services.judging import Judged, Presentation, Signature, judge_signature, read_signatures
from app.services.reading import Placed
from app.services.recording import record_validation
from app.services.replay import twin_arrived
from app.services.retries import OnCommit, nothing_more, until_fresh
from app.services.standing import Standing, read_standing
from app.services.validations import Result, Validation
from app.storage.tables import new_id


def validate(
    bank: Bank, actor: Actor, presentation: Presentation, on_commit: OnCommit[Validation] = nothing_more
) -> Validation:
    signatures: list[Signature] | None = None
    digests = [hashlib.sha256(data).hexdigest() for data in presentation.files]

    def try_once() -> Validation:
        nonlocal signatures
        with bank.database.read() as connection:
            seen = read_standing(bank, connection, presentation.account_id)
        signatures = read_signatures(presentation) if signatures is None else signatures
        judged = [judge_signature(bank, presentation, seen, signatures[:n], one) for n, one in enumerate(signatures)]
        with bank.database.write() as connection:
            standing = read_standing(bank, connection, presentation.account_id, lock=True)
            _check_unchanged(connection, seen, standing, judged)
            validation = _conclude(bank, actor, presentation, standing, judged, digests)
            record_validation(bank, connection, actor, standing, validation, judged)
            on_commit(connection, validation)
        return validation

    return until_fresh(try_once)


def _check_unchanged(connection: Connection, seen: Standing, now: Standing, judged: Sequence[Judged]) -> None:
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
    judged: Sequence[Judged],
    digests: list[str],
) -> Validation:
    """Under the account's lock, so that requests sent at once cannot outrun the lockout."""
    now, money = bank.now(), (presentation.amount, presentation.currency)
    accepted, doubtful = (
        {one.enrolled.id for one in judged if one.verdict.decision == d} for d in ("accept", "review")
    )
    mandate = check_mandate(standing.mandates, now.date(), accepted, doubtful, *money)
    lockouts = [standing.lockout, *(standing.lockout_of(one.enrolled.id) for one in judged)]
    verdicts = [one.verdict for one in judged]
    locked = locked_until(lockouts, now, bank.lockout_rule)
    decision, reasons = decide(verdicts, mandate, standing.policy.needs_person(*money), locked)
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


def _result(one: Judged) -> Result:
    return Result(
        **dict(one.verdict),
        **dict(Placed.of(one.signature.found)),
        id=new_id("res"),
        image=one.signature.image,
        signatory_id=one.enrolled.id,
        profile_version=one.enrolled.version,
        learnable=not one.signature.specimen.mixed_with_print,
    )
