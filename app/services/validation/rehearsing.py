"""What a validation would decide, with nothing written."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from app.domain.accounts.lockout import LockoutRule
from app.domain.policy import Policy
from app.domain.roles import Actor
from app.domain.validations.presentations import Presented
from app.domain.validations.validation import Validation
from app.matching.calibration import Calibration
from app.services.examiner import Examiner
from app.services.retries import until_fresh
from app.services.validation.concluding import conclude
from app.services.validation.examining import examine, open_snapshot
from app.services.validation.judging import Presentation, read_pages
from app.storage.ledger import Ledger
from app.storage.queries import validations


class Rules(NamedTuple):
    """None stands for the one in force."""

    policy: Policy | None = None
    calibration: Calibration | None = None


class Supposed(NamedTuple):
    """How the past is to differ from what is stored."""

    earlier: Sequence[Presented] = ()
    original_id: str | None = None
    without_batch: str | None = None  # The same file's live batch, and this item's validation in it.
    without_validation: str | None = None


@until_fresh
def rehearse(
    ledger: Ledger,
    examiner: Examiner,
    rule: LockoutRule,
    actor: Actor,
    presented: Presentation,
    supposed: Supposed,
    tried: Sequence[Rules],
) -> list[Validation]:
    """One for each set of rules. The image is read once."""
    seen, in_force = open_snapshot(ledger, presented.account_id)
    pages, made = read_pages(presented), []
    with ledger.read() as connection:
        stored = validations.presentations(connection, presented.account_id, presented.transaction_id, *presented.money)
    earlier = [
        *(one for one in stored if not one.batch_id or one.batch_id != supposed.without_batch),
        *supposed.earlier,
    ]
    for policy, calibration in tried:
        own = replace(examiner, calibration=calibration or examiner.calibration)
        examined = examine(ledger, own, seen, policy or in_force, presented, pages)
        for one in examined.judged:
            if not one.stamp_id and one.original_id in (None, supposed.without_validation):
                one.original_id = supposed.original_id
        made.append(conclude(own.calibration, rule, seen, actor, examined, earlier, ledger.now()))
    return made
