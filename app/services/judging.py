"""The image work of a validation: read each signature, find whose it is, and look for an original."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import select

from app.domain.errors import Invalid
from app.domain.specimen import Specimen
from app.domain.terms import Decision, Reason
from app.domain.verdict import Verdict, judge
from app.imaging.ink import FoundSignature, Reading
from app.services.bank import Bank
from app.services.reading import read_file
from app.services.replay import find_original
from app.services.standing import Standing
from app.services.validations import Validation, read_validation
from app.storage.profile_store import Enrolled
from app.storage.tables import proposals, reviews

MOST_SIGNATURES = 10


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
class Signature:
    image: int
    found: FoundSignature
    specimen: Specimen


@dataclass(frozen=True)
class Judged:
    signature: Signature
    enrolled: Enrolled
    verdict: Verdict
    original_id: str | None


def read_signatures(presentation: Presentation) -> list[Signature]:
    several = len(presentation.files) > 1
    found = [
        (index, signature)
        for index, data in enumerate(presentation.files)
        for signature in read_file(data, presentation.reading, f"image[{index}]" if several else "image").signatures
    ]
    if len(found) > MOST_SIGNATURES:
        raise Invalid("too_many_signatures", f"{len(found)} were found; the most is {MOST_SIGNATURES}.", "image")
    return [Signature(index, signature, Specimen.of(signature.ink)) for index, signature in found]


def judge_signature(
    bank: Bank, presentation: Presentation, standing: Standing, before: Sequence[Signature], signature: Signature
) -> Judged:
    """The signature goes to the signatory whom it is most like, so one hand cannot count as two people."""
    rate = standing.policy.false_accept_rate(
        presentation.amount, presentation.currency, bank.calibration.false_accept_rate
    )
    rate /= len(standing.people)  # A forgery gets a chance against each of them.
    specimen, findings = signature.specimen, signature.found.findings
    people = (bank.profiles.get(name, row.profile_version) for name, row in standing.people.items())
    candidates = (
        (one, judge(specimen, one.profile, standing.method, bank.calibration, rate, findings)) for one in people
    )
    enrolled, verdict = max(candidates, key=lambda pair: (pair[1].has("known_forgery"), pair[1].score))

    # Look harder where money would leave, and hardest on a cheque, whose print can cost a copy some strokes.
    at_least = 0 if verdict.decision != "accept" else 3 if presentation.reading.document == "cheque" else 1
    if original_id := find_original(bank, enrolled, specimen, at_least):
        verdict = verdict.held(*_seen_before(bank, presentation, original_id))
    elif before and (twin := specimen.original_among([other.specimen for other in before])) is not None:
        verdict = verdict.held("review", Reason(code="replay", message=f"This is a copy of signature {twin + 1}."))
    return Judged(signature, enrolled, verdict, original_id)


def _seen_before(bank: Bank, presentation: Presentation, original_id: str) -> tuple[Decision, Reason]:
    earlier = read_validation(bank, original_id) if original_id.startswith("val_") else None
    if earlier is None or not _same_cheque(earlier, presentation):
        source = "a signature presented before" if earlier else "a reference signature"
        message = f"This is a copy of {source} ({original_id}). Nobody signs twice exactly alike."
        return "review", Reason(code="replay", message=message, subject_id=original_id)
    cleared = _cleared(bank, earlier)
    message = f"The same cheque was presented before ({original_id}){'' if cleared else ', and is not cleared'}."
    return "accept" if cleared else "review", Reason(code="re_presented", message=message, subject_id=original_id)


def _same_cheque(then: Validation, now: Presentation) -> bool:
    if now.transaction_id is None or now.amount is None or len({then.currency, now.currency} - {None}) > 1:
        return False
    return (then.account_id, then.transaction_id, then.amount) == (now.account_id, now.transaction_id, now.amount)


def _cleared(bank: Bank, validation: Validation) -> bool:
    """Presenting a cheque again must not get round a rejection, a reviewer or a customer who disowns it."""
    contests = select(proposals.c.content).filter_by(validation_id=validation.id, kind="contest")
    with bank.database.read() as connection:
        claims = connection.scalars(contests.where(proposals.c.status.in_(["pending", "approved"]))).all()
        resolution = connection.scalar(select(reviews.c.resolution).filter_by(id=validation.id))
    return "accept" in (validation.decision, resolution) and all(claim["actual"] == "genuine" for claim in claims)
