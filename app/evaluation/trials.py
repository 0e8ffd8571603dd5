"""Open a profile for each writer and present signatures to it, as the service does."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from app.domain.profiles.profile import Profile, Sample, derive
from app.domain.terms import Decision, Method
from app.domain.validations.verdict import judge
from app.evaluation.writers import Signature, Writer
from app.matching.calibration import Calibration

Kind = Literal["genuine", "skilled", "random"]
STRANGERS = 8  # Other people's signatures presented to each profile: the random forgeries.
UNUSABLE_SCORE = -1e9


class Trial(NamedTuple):
    set: str
    writer: str
    kind: Kind
    score: float
    decision: Decision


def open_profile(writer: Writer, references: int, forgeries: int, calibration: Calibration) -> Profile:
    genuine = [
        Sample(f"g{i}", "genuine", "witnessed", s.specimen, on_card=True)
        for i, s in enumerate(writer.genuine[:references])
    ]
    forged = [Sample(f"f{i}", "forged", "clerk_forgery", s.specimen) for i, s in enumerate(writer.forged[:forgeries])]
    return derive(genuine + forged, calibration)


def can_try(writer: Writer, references: int, forgeries: int) -> bool:
    return len(writer.genuine) > references and len(writer.forged) >= forgeries


def try_writer(
    writer: Writer, peers: Sequence[Writer], references: int, forgeries: int, method: Method, calibration: Calibration
) -> Iterator[Trial]:
    profile = open_profile(writer, references, forgeries, calibration)
    presented: dict[Kind, Sequence[Signature]] = {
        "genuine": writer.genuine[references:],
        "skilled": writer.forged[forgeries:],
        "random": strangers(writer, peers),
    }
    for kind, signatures in presented.items():
        for specimen, findings in signatures:
            verdict = judge(specimen, profile, method, calibration, findings=findings)
            yield Trial(writer.set, writer.name, kind, verdict.score, verdict.decision)
    # A customer whose signature cannot be read is turned away, so it counts against the service.
    for file in writer.unusable:
        yield Trial(
            writer.set, writer.name, "genuine" if file.label == "genuine" else "skilled", UNUSABLE_SCORE, "reject"
        )


def strangers(writer: Writer, peers: Sequence[Writer]) -> list[Signature]:
    """One signature from each of the next writers in the same set."""
    place = peers.index(writer)
    return [other.genuine[-1] for other in [*peers[place + 1 :], *peers[:place]] if other.genuine][:STRANGERS]
