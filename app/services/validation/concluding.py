"""From the judged signatures, the mandate, the policy and the lockout to the validation."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from app.domain.accounts.lockout import LockoutRule, locked_until
from app.domain.accounts.mandate import MandateOutcome, check_mandate
from app.domain.reasons import Why
from app.domain.roles import Actor
from app.domain.validations.decision import decide, decide_unsigned, who_signed
from app.domain.validations.disposition import Disposed, Handling, dispose
from app.domain.validations.presentations import Presented, by_history, with_history
from app.domain.validations.risk import Findings, stake_of
from app.domain.validations.unsigned import remotely_created
from app.domain.validations.validation import Result, Validation
from app.matching import strokes
from app.matching.calibration import Calibration
from app.services.images.reading import place_of
from app.services.validation.examining import Examined
from app.services.validation.judging import Judged
from app.storage.ids import new_id
from app.storage.queries.snapshots import Snapshot


def conclude(
    calibration: Calibration,
    rule: LockoutRule,
    snapshot: Snapshot,
    actor: Actor,
    examined: Examined,
    earlier: Sequence[Presented],
    now: datetime,
) -> Validation:
    presented, policy, judged, unclear = examined
    in_batch, account = bool(presented.batch_id), snapshot.account
    results = [_result(one, earlier, in_batch) for one in judged]
    signed, version = {result.signatory_id for result in results}, account.version_on(now.date())
    mandate, if_genuine = (
        check_mandate(account.mandate(version), version, now.date(), sure, maybe, *presented.money)
        for sure, maybe in (who_signed(results), (signed, set()))
    )
    locked = locked_until([account.lockout, *(snapshot.signatories[one].lockout for one in signed)], now, rule)
    needs_person, payable = policy.needs_person(*presented.money), if_genuine.decision == "accept"
    inks = [_first_showing(one, earlier) for one in judged] or [_first_showing(None, earlier)]
    history = [hold for ink in inks if (hold := by_history(ink, earlier, in_batch))]
    if results:
        decision, reasons = decide(results, mandate, payable, needs_person, locked, unclear)
    else:
        agreed = None
        if presented.remotely_created:
            agreed = remotely_created(
                account.arrangements.remotely_created, *presented.money, bool(presented.transaction_id)
            )
            mandate = MandateOutcome(version=version, decision=agreed[0], rule=None, message=agreed[1].message)
            payable = agreed[0] == "accept"
        decision, reasons = decide_unsigned(agreed, next(iter(history), None), needs_person, locked, unclear)
    payable &= all(at_best == "accept" for at_best, _ in history)
    found = Findings(decision, reasons, results, account.method, payable, mandate.decision == "accept", in_batch)
    stake = stake_of(found, policy.risk.exposure(*presented.money), policy)
    weakest = min(results, key=lambda result: result.score, default=None)
    validation = Validation(
        id=new_id("val"),
        account_id=account.id,
        decision=decision,
        score=weakest and weakest.score,
        manhattan_distance=weakest and weakest.manhattan_distance,
        reasons=reasons,
        results=results,
        mandate=mandate,
        re_presented=next((r.subject_id for r in reasons if r.code in (Why.re_presented, Why.duplicate)), None),
        document=presented.reading.document,
        transaction_id=presented.transaction_id,
        amount=presented.amount,
        currency=presented.currency,
        batch_id=presented.batch_id,
        file_digests=[hashlib.sha256(data).hexdigest() for data in presented.files],
        method=account.method,
        method_version=f"{strokes.VERSION}/{calibration.version}",
        policy_version=snapshot.policy_version,
        validated_by=actor.person,
        created_at=now,
        stake=stake,
        disposed=Disposed(disposition="held"),
    )
    validation.disposed = dispose(
        decision, validation.return_reason, None if stake.attention == "never" else Handling()
    )
    return validation


def _first_showing(one: Judged | None, earlier: Sequence[Presented]) -> str | None:
    """A stamp, or no signature at all, is the same on every presentation of a cheque."""
    return one.original_id if one and not one.stamp_id else next((other.id for other in earlier), None)


def _result(one: Judged, earlier: Sequence[Presented], in_batch: bool) -> Result:
    return Result(
        **dict(with_history(one.verdict, _first_showing(one, earlier), earlier, in_batch)),
        **dict(place_of(one.found)),
        id=new_id("res"),
        image=one.image,
        signatory_id=one.enrolled.id,
        profile_version=one.enrolled.version,
        learnable=not (one.stamp_id or any(finding.excuses for finding in one.found.findings)),
    )
