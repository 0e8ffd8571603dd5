"""The record of one document's decision. It never changes, and each field must be readable from all history."""

from datetime import datetime
from decimal import Decimal

from app.domain.accounts.mandate import MandateOutcome
from app.domain.reasons import Explained, Reason, ReturnReason, Trait, Why
from app.domain.roles import Actor, Permission
from app.domain.terms import Amount, Decision, Method, Placed
from app.domain.validations.disposition import Disposed
from app.domain.validations.risk import Stake
from app.domain.validations.verdict import Verdict
from app.imaging.ink import Document

WITHHELD = "During a lockout, only a reviewer sees how closely it matched."


class Result(Verdict, Placed):
    """One signature on the document, against the signatory whom it is most like."""

    id: str
    image: int
    signatory_id: str
    profile_version: int
    learnable: bool


class Validation(Explained):
    id: str
    account_id: str
    decision: Decision
    score: float | None
    manhattan_distance: int | None
    results: list[Result]
    mandate: MandateOutcome
    re_presented: str | None
    document: Document
    transaction_id: str | None
    amount: Amount | None
    currency: str | None
    batch_id: str | None
    file_digests: list[str]
    method: Method
    method_version: str
    policy_version: int
    validated_by: str
    created_at: datetime
    stake: Stake | None = None  # Release 0.1.0 had none.
    disposed: Disposed  # Not part of the record: it is kept beside it, as it changes.

    @property
    def money(self) -> tuple[Decimal | None, str | None]:
        return self.amount, self.currency

    def is_withheld_from(self, actor: Actor) -> bool:
        return self.has(Why.lockout) and not actor.may(Permission.oversee)

    def discreet(self, reasons: list[Reason]) -> list[Reason]:
        """Those that a lockout lets anybody see. A rejection keeps its cause, but not a distance that it quotes."""
        causes = [Why.mandate_not_met] if self.decision == "reject" else []
        return [
            Why.mismatch.because(f"It does not match. {WITHHELD}", r.subject_id) if r.code == Why.mismatch else r
            for r in reasons
            if r.code in causes or r.code not in Why.that(Trait.TELLS)
        ]

    @property
    def leading_reason(self) -> Reason:
        """A bad signature also leaves the mandate unmet, but it is the cause to return the cheque with."""
        reasons = self.discreet(self.reasons) if self.has(Why.lockout) else self.reasons
        return next((r for why in Why.that(Trait.LEADS) for r in reasons if r.code == why), reasons[0])

    @property
    def return_reason(self) -> ReturnReason:
        """L alleges a forgery, so it is only for a doubt about a signature."""
        code = self.leading_reason.code
        if code == Why.mandate_not_met and self.mandate.decision == "reject":
            return "P" if self.mandate.over_limit else "Q"
        codes = code, *(reason.code for reason in self.reasons)
        return next((Why[one].return_reason for one in codes if one in Why and Why[one].return_reason != "S"), "S")
