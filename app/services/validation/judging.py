"""The image work of a validation: read each signature, find whose it is, and look for an original."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from app.domain.errors import Invalid
from app.domain.profiles.specimen import Specimen
from app.domain.terms import Reason
from app.domain.validations.verdict import Verdict, judge
from app.imaging.ink import FoundSignature, Reading
from app.services.images.reading import read_file
from app.services.installation.bank import Bank
from app.services.profiles.originals import find_original
from app.storage.profiles.store import Enrolled
from app.storage.queries.validating import Standing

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
    candidates = [
        (one, judge(specimen, one.profile, standing.method, bank.calibration, rate, findings)) for one in people
    ]
    candidates.sort(key=lambda pair: (pair[1].has("known_forgery"), pair[1].score), reverse=True)
    (enrolled, verdict), others = candidates[0], candidates[1:]
    # From 0 up, a score says that the signature is more likely this person's than a forgery of theirs.
    for other in (one.id for one, theirs in others if theirs.score >= 0):
        message = f"It passes for both {enrolled.id} and {other}. They may be one person."
        verdict = verdict.held("review", Reason(code="passes_for_two", message=message, subject_id=other))

    with bank.database.read() as connection:
        original_id = find_original(bank, connection, enrolled, standing.look_alikes, specimen)
    references = [reference.specimen for reference in enrolled.profile.references]
    if not original_id and (twin := specimen.original_among([one.specimen for one in before], references)) is not None:
        verdict = verdict.held("review", Reason(code="replay", message=f"This is a copy of signature {twin + 1}."))
    return Judged(signature, enrolled, verdict, original_id)
