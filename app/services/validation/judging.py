"""The image work of a validation: read each signature, and find whose it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from app.domain.accounts.arrangements import Facsimile
from app.domain.accounts.mandate import Mandate
from app.domain.errors import Invalid, Stale
from app.domain.policy import Policy
from app.domain.profiles.specimen import Specimen
from app.domain.reasons import Why
from app.domain.validations.readings import likelier_reading
from app.domain.validations.unsigned import as_facsimile
from app.domain.validations.verdict import Verdict, judge
from app.domain.validations.weighing import Novelty
from app.imaging.ink import Extraction, FoundSignature, Reading
from app.services.examiner import Examiner
from app.services.images.reading import read_file
from app.storage.profiles.store import Enrolled
from app.storage.queries.snapshots import Snapshot

MOST_SIGNATURES = 10


@dataclass
class Presentation:
    account_id: str
    files: Sequence[bytes]
    reading: Reading = field(default_factory=Reading)
    transaction_id: str | None = None
    amount: Decimal | None = None
    currency: str | None = None
    batch_id: str | None = None
    position: int | None = None  # In the batch.
    back: bytes | None = None
    remotely_created: bool = False

    @property
    def money(self) -> tuple[Decimal | None, str | None]:
        return self.amount, self.currency


@dataclass
class Judged:
    image: int
    found: FoundSignature
    specimen: Specimen
    enrolled: Enrolled
    verdict: Verdict
    original_id: str | None = None
    novelty: Novelty = "new"
    stamp_id: str | None = None  # The facsimile that it is.


def read_pages(presented: Presentation) -> list[Extraction]:
    several, files = len(presented.files) > 1, () if presented.remotely_created else presented.files
    pages = [read_file(data, presented.reading, f"image[{n}]" if several else "image") for n, data in enumerate(files)]
    if (count := sum(len(page.signatures) for page in pages)) > MOST_SIGNATURES:
        raise Invalid("too_many_signatures", f"{count} were found; the most is {MOST_SIGNATURES}.", "image")
    return pages


def judge_signatures(
    examiner: Examiner,
    seen: Snapshot,
    mandate: Mandate,
    policy: Policy,
    presented: Presentation,
    pages: Sequence[Extraction],
    stamps: Mapping[Facsimile, Specimen],
) -> list[Judged]:
    """Each goes to the signatory whom it is most like, so one hand cannot count as two people."""
    calibration = examiner.calibration
    people = [
        examiner.profiles.get(one, state.profile_version)
        for one, state in seen.signatories.items()
        if any(page.signatures or page.as_one for page in pages)
    ]
    if any(one.version != seen.signatories[one.id].profile_version for one in people):
        raise Stale
    # A forgery gets a chance against each person whom it could stand for.
    rate = policy.false_accept_rate(*presented.money, calibration.false_accept_rate) / mandate.chances(*presented.money)
    histories = {one: state.history if policy.learning.own_scale else () for one, state in seen.signatories.items()}
    judged: list[Judged] = []
    profiles = [one.profile for one in people]
    for image, found in (
        (n, one) for n, page in enumerate(pages) for one in likelier_reading(page, profiles, calibration)
    ):
        specimen = Specimen.of(found.ink)
        verdicts = [
            (
                one,
                judge(specimen, one.profile, seen.account.method, calibration, rate, found.findings, histories[one.id]),
            )
            for one in people
        ]
        verdicts.sort(key=lambda pair: (pair[1].has(Why.known_forgery), pair[1].score), reverse=True)
        (enrolled, verdict), *others = verdicts
        stamp = None
        if (index := specimen.original_among(list(stamps.values()))) is not None and not verdict.has(Why.known_forgery):
            stamp, others = list(stamps)[index], []
            enrolled, verdict = next(pair for pair in verdicts if pair[0].id == stamp.signatory_id)
            verdict = as_facsimile(verdict, stamp, found.findings, *presented.money)
        # From 0 up, a score says that the signature is more likely this person's than a forgery of theirs.
        for other_id in (other.id for other, theirs in others if theirs.score >= 0):
            message = f"It passes for both {enrolled.id} and {other_id}. They may be one person."
            verdict = verdict.held(Why.passes_for_two.because(message, other_id))
        references = [reference.specimen for reference in enrolled.profile.references]
        if (twin := specimen.original_among([one.specimen for one in judged], references)) is not None:
            verdict = verdict.held(Why.replay.because(f"This is a copy of signature {twin + 1}."))
        judged.append(Judged(image, found, specimen, enrolled, verdict, stamp_id=stamp.id if stamp else None))
    return judged
