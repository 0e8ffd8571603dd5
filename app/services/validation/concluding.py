"""From the judged signatures, the mandate, the policy and the lockout to the validation."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from app.domain.accounts.lockout import LockoutRule, locked_until
from app.domain.accounts.mandate import check_mandate
from app.domain.policy import Policy
from app.domain.reasons import Why
from app.domain.roles import Actor
from app.domain.validations.decision import decide, who_signed
from app.domain.validations.presentations import Presented, with_history
from app.domain.validations.validation import Result, Validation
from app.matching import strokes
from app.matching.calibration import Calibration
from app.services.images.reading import place_of
from app.services.validation.judging import Judged, Presentation
from app.storage.ids import new_id
from app.storage.queries.snapshots import Snapshot


def conclude(
    calibration: Calibration,
    rule: LockoutRule,
    policy: Policy,
    snapshot: Snapshot,
    actor: Actor,
    presented: Presentation,
    judged: Sequence[Judged],
    unclear: bool,
    earlier: Sequence[Presented],
    now: datetime,
) -> Validation:
    results = [
        Result(
            **dict(with_history(one.verdict, one.original_id, earlier, in_batch=bool(presented.batch_id))),
            **dict(place_of(one.found)),
            id=new_id("res"),
            image=one.image,
            signatory_id=one.enrolled.id,
            profile_version=one.enrolled.version,
            learnable=not any(finding.excuses for finding in one.found.findings),
        )
        for one in judged
    ]
    account, signed = snapshot.account, {result.signatory_id for result in results}
    version = account.version_on(now.date())
    mandate, if_genuine = (
        check_mandate(account.mandate(version), version, now.date(), sure, maybe, *presented.money)
        for sure, maybe in (who_signed(results), (signed, set()))
    )
    locked = locked_until([account.lockout, *(snapshot.signatories[one].lockout for one in signed)], now, rule)
    needs_person = policy.needs_person(*presented.money)
    decision, reasons = decide(results, mandate, if_genuine.decision == "accept", needs_person, locked, unclear)
    weakest = min(results, key=lambda result: result.score, default=None)
    return Validation(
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
    )
