"""The image work of a validation: read each signature, and find whose it is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from app.domain.accounts.arrangements import Facsimile
from app.domain.accounts.mandate import Mandate
from app.domain.errors import Invalid, Stale
from app.domain.policy import Policy
from app.domain.profiles.specimen import Specimen
from app.domain.reasons import Why
from app.domain.validations.unsigned import as_facsimile
from app.domain.validations.verdict import Verdict, judge
from app.domain.validations.weighing import Novelty
from app.imaging.ink import FoundSignature, Reading
from app.services.examiner import Examiner
from app.services.images.reading import read_file
from app.storage.profiles.store import Enrolled
from app.storage.queries.snapshots import Snapshot

MOST_SIGNATURES = 10
Found = tuple[int, FoundSignature]  # With the number of the file that it is in.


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


class Read(NamedTuple):
    signatures: list[Found]
    unclear: bool  # Whether one may have been missed.


def read_signatures(presented: Presentation) -> Read:
    if presented.remotely_created:
        return Read([], False)
    several = len(presented.files) > 1
    pages = [
        read_file(data, presented.reading, f"image[{index}]" if several else "image")
        for index, data in enumerate(presented.files)
    ]
    found = [(index, signature) for index, page in enumerate(pages) for signature in page.signatures]
    if len(found) > MOST_SIGNATURES:
        raise Invalid("too_many_signatures", f"{len(found)} were found; the most is {MOST_SIGNATURES}.", "image")
    return Read(found, any(page.unclear for page in pages))


def judge_signatures(
    examiner: Examiner,
    seen: Snapshot,
    mandate: Mandate,
    policy: Policy,
    presented: Presentation,
    signatures: Sequence[Found],
    stamps: Mapping[Facsimile, Specimen],
) -> list[Judged]:
    """Each goes to the signatory whom it is most like, so one hand cannot count as two people."""
    calibration = examiner.calibration
    people = [
        examiner.profiles.get(one, state.profile_version) for one, state in seen.signatories.items() if signatures
    ]
    if any(one.version != seen.signatories[one.id].profile_version for one in people):
        raise Stale
    # A forgery gets a chance against each person whom it could stand for.
    rate = policy.false_accept_rate(*presented.money, calibration.false_accept_rate) / mandate.chances(*presented.money)
    histories = {one: state.history if policy.learning.own_scale else () for one, state in seen.signatories.items()}
    judged: list[Judged] = []
    for image, found in signatures:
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
