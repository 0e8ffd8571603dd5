"""Whatever takes a second person: contests, and changes of every other kind."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from app.domain.accounts.arrangements import Limit
from app.domain.accounts.mandate import Mandate
from app.domain.paging import Paging
from app.domain.policy import Policy
from app.domain.reasons import Reason
from app.domain.roles import Actor, Permission
from app.domain.terms import Identifier, Label, Note, Strict

Status = Literal["pending", "approved", "declined", "reversed"]
ChangeKind = Literal[
    "add_reference",
    "confirm_reference",
    "retire_reference",
    "reverse_contest",
    "mandate",
    "policy",
    "facsimile",
    "remotely_created",
]
Family = Literal["contest", "change"]
Error = Literal["false_accept", "false_reject"]


class Remark(Strict):
    note: Note | None = None


class ProposalFilter(Paging):
    status: Status | None = None
    account_id: Identifier | None = None
    signatory_id: Identifier | None = None
    validation_id: Identifier | None = None


class _Proposed(BaseModel):
    id: str
    status: Status
    account_id: str | None
    signatory_id: str | None
    note: str | None
    proposed_by: str
    proposed_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    decision_note: str | None


class Contest(_Proposed):
    validation_id: str
    result_id: str | None
    actual: Label
    error: Error | None = Field(description="The mistake that this reports; a `review` is never one.")
    teaches: bool = Field(description="False for a copy that is forged, and where there is no clean ink to learn from.")


class Change(_Proposed):
    kind: ChangeKind
    sample_id: str | None = Field(None, description="The sample to confirm or retire.")
    contest_id: str | None = Field(None, description="The contest to reverse.")
    mandate: Mandate | None = None
    policy: Policy | None = Field(None, description="Shown only to those who may read the policy.")
    limit: Limit | None = Field(None, description="For a facsimile, or remotely created cheques. Null holds them all.")
    replaces: int | None = Field(None, description="The version of the mandate or policy that the proposer saw.")
    warnings: list[Reason] = Field([], description="What its approver should know.")

    def shown_to(self, actor: Actor) -> Change:
        return self if actor.may(Permission.oversee) else self.model_copy(update={"policy": None})


class Proposal(_Proposed):
    """Either, as it is stored. `content` has the fields that are its kind's own."""

    kind: ChangeKind | Literal["contest"]
    validation_id: str | None
    content: dict[str, Any]

    @property
    def family(self) -> Family:
        return "contest" if self.kind == "contest" else "change"

    def as_contest(self) -> Contest:
        return Contest(**dict(self), **self.content)

    def as_change(self) -> Change:
        return Change(**dict(self), **self.content)
