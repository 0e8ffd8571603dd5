"""Validate a document's signatures: the one path that the API and batches share."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from app.domain.accounts.lockout import locked_until
from app.domain.accounts.mandate import check_mandate
from app.domain.errors import Stale
from app.domain.roles import Actor
from app.domain.validations.decision import decide, who_signed
from app.domain.validations.presentations import Presented, seen_before
from app.matching import strokes
from app.services.images.reading import Placed
from app.services.installation.bank import Bank
from app.services.profiles.originals import find_original
from app.services.retries import OnCommit, nothing_more, until_fresh
from app.services.validation.history import ResultRecord, ValidationRecord
from app.services.validation.judging import Judged, Presentation, Signature, judge_signature, read_signatures
from app.services.validation.recording import record_validation
from app.storage.queries.presentations import presentations_of
from app.storage.queries.validating import Standing, read_standing
from app.storage.tables import new_id


def validate(
    bank: Bank, actor: Actor, presentation: Presentation, on_commit: OnCommit[ValidationRecord] = nothing_more
) -> ValidationRecord:
    signatures: list[Signature] | None = None
    digests = [hashlib.sha256(data).hexdigest() for data in presentation.files]
    cheque = presentation.account_id, presentation.transaction_id, presentation.amount, presentation.currency

    def try_once() -> ValidationRecord:
        nonlocal signatures
        with bank.database.read() as connection:
            seen = read_standing(bank, connection, presentation.account_id)
        signatures = read_signatures(presentation) if signatures is None else signatures
        judged = [judge_signature(bank, presentation, seen, signatures[:n], one) for n, one in enumerate(signatures)]
        with bank.database.write() as connection:
            standing = read_standing(bank, connection, presentation.account_id, lock=True)
            current = _brought_up_to_date(bank, connection, seen, standing, judged)
            earlier = presentations_of(connection, *cheque)
            validation = _conclude(bank, actor, presentation, standing, current, earlier, digests)
            record_validation(bank, connection, actor, standing, validation, current)
            on_commit(connection, validation)
        return validation

    return until_fresh(try_once)


def _brought_up_to_date(
    bank: Bank, connection: Connection, seen: Standing, now: Standing, judged: Sequence[Judged]
) -> list[Judged]:
    """A changed profile needs a new verdict, and a signature that was stored meanwhile a new search for copies."""
    if seen.footing != now.footing or any(
        j.enrolled.version != now.people[j.enrolled.id].profile_version for j in judged
    ):
        raise Stale
    return [
        one
        if one.original_id or seen.shown_by(one.enrolled.id) == now.shown_by(one.enrolled.id)
        else replace(
            one, original_id=find_original(bank, connection, one.enrolled, now.look_alikes, one.signature.specimen)
        )
        for one in judged
    ]


def _conclude(
    bank: Bank,
    actor: Actor,
    presentation: Presentation,
    standing: Standing,
    judged: Sequence[Judged],
    earlier: Sequence[Presented],
    digests: list[str],
) -> ValidationRecord:
    """Under the account's lock, so that requests sent at once cannot outrun the lockout or clear a cheque twice."""
    now, money = bank.now(), (presentation.amount, presentation.currency)
    results = [_result(one, earlier, presentation.batch_id is not None) for one in judged]
    sure, maybe = who_signed([(result.signatory_id, result) for result in results])
    mandate = check_mandate(standing.mandates, now.date(), sure, maybe, *money)
    if_genuine = check_mandate(standing.mandates, now.date(), {r.signatory_id for r in results}, (), *money)
    lockouts = [standing.lockout, *(standing.lockout_of(result.signatory_id) for result in results)]
    locked = locked_until(lockouts, now, bank.lockout_rule)
    needs_person = standing.policy.needs_person(*money)
    decision, reasons = decide(results, mandate, if_genuine.decision == "accept", needs_person, locked)
    weakest = min(results, key=lambda result: result.score, default=None)
    return ValidationRecord(
        id=new_id("val"),
        account_id=presentation.account_id,
        decision=decision,
        score=weakest and weakest.score,
        manhattan_distance=weakest and weakest.manhattan_distance,
        reasons=reasons,
        results=results,
        mandate=mandate,
        re_presented=next((r.subject_id for r in reasons if r.code in ("re_presented", "duplicate")), None),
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


def _result(one: Judged, earlier: Sequence[Presented], in_batch: bool) -> ResultRecord:
    verdict = one.verdict
    for hold in seen_before(one.original_id, earlier, in_batch):
        verdict = verdict.held(*hold)
    return ResultRecord(
        **dict(verdict),
        **dict(Placed.of(one.signature.found)),
        id=new_id("res"),
        image=one.signature.image,
        signatory_id=one.enrolled.id,
        profile_version=one.enrolled.version,
        learnable=not one.signature.specimen.mixed_with_print,
    )
