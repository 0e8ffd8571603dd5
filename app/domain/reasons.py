"""Why a validation was decided as it was, and what each reason implies."""

from enum import Flag, StrEnum, auto
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from app.domain.terms import Decision

ReturnReason = Annotated[
    Literal["D", "E", "K", "L", "P", "Q", "R", "S", "U", "Y", "Z"],
    Field(
        description="X9.100-188: D closed account, E no such account, K signature missing, L signature irregular, "
        "P outside the limit, Q not authorised, R wrong bank, S refer to maker, U unusable image, Y duplicate, "
        "Z forgery."
    ),
]


class Reason(BaseModel):
    """A finding: a code for programs and a sentence for a teller."""

    model_config = ConfigDict(frozen=True)

    code: str
    message: str
    subject_id: str | None = Field(None, description="The sample, validation or signatory that the message names.")


class Trait(Flag):
    NONE = 0
    SEEN_BEFORE = auto()  # Its subject is where this ink or this cheque first came. It pays off no strikes.
    TELLS = auto()  # It would tell a forger whether a try was good enough, so a lockout hides it.
    LEADS = auto()  # A batch item shows it before any other; of several, the one that stands first here.
    BEYOND_SCORE = auto()  # The score says nothing of this doubt, so the whole amount is at risk.


class Why(StrEnum):
    """Each has its code, the best decision that it allows, its traits, and the reason to return a cheque with."""

    at_best: Decision
    traits: Trait
    return_reason: ReturnReason

    def __new__(cls, code: str, at_best: Decision, traits: Trait = Trait.NONE, returned: ReturnReason = "S") -> Self:
        why = str.__new__(cls, code)
        why._value_, why.at_best, why.traits, why.return_reason = code, at_best, traits, returned
        return why

    # About one signature. Z accuses somebody of forgery, so it is only for one that people have confirmed.
    known_forgery = "known_forgery", "reject", Trait.LEADS | Trait.BEYOND_SCORE, "Z"
    mismatch = "mismatch", "reject", Trait.LEADS, "L"
    doubtful = "doubtful", "review", Trait.TELLS, "L"
    match = "match", "accept", Trait.TELLS
    passes_for_two = "passes_for_two", "review", Trait.TELLS | Trait.BEYOND_SCORE
    print_in_reference = "print_in_reference", "review"
    unconfirmed_reference = "unconfirmed_reference", "review", Trait.BEYOND_SCORE
    dpi_assumed = "dpi_assumed", "accept"
    facsimile = "facsimile", "accept"
    facsimile_over_limit = "facsimile_over_limit", "review", Trait.BEYOND_SCORE, "P"
    # About its history.
    duplicate = "duplicate", "review", Trait.SEEN_BEFORE | Trait.LEADS | Trait.BEYOND_SCORE, "Y"
    replay = "replay", "review", Trait.SEEN_BEFORE | Trait.BEYOND_SCORE, "L"
    re_presented = "re_presented", "accept", Trait.SEEN_BEFORE
    # About the document.
    signature_missing = "signature_missing", "reject", Trait.NONE, "K"
    signature_unclear = "signature_unclear", "review", Trait.BEYOND_SCORE
    remotely_created = "remotely_created", "accept", Trait.NONE, "Q"
    too_few_signatures = "too_few_signatures", "reject", Trait.NONE, "K"
    mandate_not_met = "mandate_not_met", "review", Trait.TELLS
    mandate_met = "mandate_met", "accept", Trait.TELLS
    unmatched_signature = "unmatched_signature", "review", Trait.TELLS
    amount_needs_review = "amount_needs_review", "review"
    lockout = "lockout", "review", Trait.BEYOND_SCORE

    def because(self, message: str, subject_id: str | None = None) -> Reason:
        return Reason(code=self.value, message=message, subject_id=subject_id)

    @classmethod
    def that(cls, trait: Trait) -> list[Why]:
        return [why for why in cls if trait in why.traits]


class Explained(BaseModel):
    reasons: list[Reason]

    def has(self, why: Why) -> bool:
        return any(reason.code == why for reason in self.reasons)

    def subjects(self, *whys: Why) -> list[str]:
        return [reason.subject_id for reason in self.reasons if reason.code in whys and reason.subject_id]
