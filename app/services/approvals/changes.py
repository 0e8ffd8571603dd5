"""What approving each kind of change does."""

from collections.abc import Callable

from app.domain.proposals import Change, ChangeKind, Proposal
from app.domain.roles import Actor
from app.services.approvals import arrangements, contests, four_eyes, mandates, policies, references
from app.services.examiner import Examiner
from app.storage.ledger import Effect, Ledger

_APPROVING: dict[ChangeKind, Callable[[Ledger, Examiner, Actor, Proposal], Effect]] = {
    "add_reference": references.adding,
    "confirm_reference": references.confirming,
    "retire_reference": references.retiring,
    "reverse_contest": contests.reversing,
    "mandate": mandates.replacing,
    "policy": policies.adopting,
    "facsimile": arrangements.authorising,
    "remotely_created": arrangements.setting_remote_rule,
}


def approve_change(ledger: Ledger, examiner: Examiner, actor: Actor, change_id: str) -> Change:
    def prepare(change: Proposal) -> Effect:
        return _APPROVING[change.as_change().kind](ledger, examiner, actor, change)

    return four_eyes.approve(ledger, actor, "change", change_id, prepare).as_change()
