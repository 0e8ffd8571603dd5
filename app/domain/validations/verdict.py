"""One signature against one profile. The API, batches and evaluations all decide here."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from app.domain.profiles.balls import ball_score
from app.domain.profiles.evidence import Weighed, weigh
from app.domain.profiles.profile import Profile
from app.domain.profiles.specimen import Specimen
from app.domain.reasons import Explained, Reason, Why
from app.domain.terms import Decision, Method, strictest
from app.imaging.ink import Finding
from app.matching.calibration import Calibration, Channel
from app.matching.manhattan import distance

_BY_STROKES: dict[Decision, Reason] = {
    "accept": Why.match.because("The strokes agree with the references."),
    "review": Why.doubtful.because("The strokes agree only in part. A person should look."),
    "reject": Why.mismatch.because("The strokes differ more than this signatory's own ever should."),
}
_EXCUSED = Why.doubtful.because("The strokes differ, but print or a poor image may be the cause. A person should look.")


class Cue(BaseModel):
    name: str
    value: float
    usual: float | None = Field(description="The same cue among the references themselves.")
    contribution: float = Field(description="Its part of the score; negative speaks against the signature.")
    message: str


class ReferenceDistance(BaseModel):
    sample_id: str
    manhattan_distance: int = Field(description="Exact D, in pixels at 300 dpi.")
    radius: int
    stroke_distance: float | None


class Thresholds(BaseModel):
    accept: float = Field(description="A score from here up is accepted.")
    reject: float = Field(description="A score below this is rejected.")


class Verdict(Explained):
    decision: Decision
    score: float
    channel: Channel = "paper"
    manhattan_distance: int
    thresholds: Thresholds
    nearest_sample_id: str
    references: list[ReferenceDistance]
    cues: list[Cue]

    @property
    def mismatches(self) -> bool:
        """By its score, whether or not doubt about the image has spared it a rejection."""
        return self.score < self.thresholds.reject

    def held(self, reason: Reason, at_best: Decision | None = None) -> Verdict:
        """With one more finding, which can harden the decision and never changes the score."""
        decision = strictest(self.decision, at_best := at_best or Why[reason.code].at_best)
        # A finding that would give this decision by itself is said first.
        reasons = [reason, *self.reasons] if at_best == decision != "accept" else [*self.reasons, reason]
        return self.model_copy(update={"decision": decision, "reasons": reasons})

    def with_findings(self, findings: Sequence[Finding]) -> Verdict:
        verdict = self
        for finding in findings:
            at_best: Decision = "review" if finding.needs_review else "accept"
            verdict = verdict.held(Reason(code=finding.code, message=finding.message), at_best)
        return verdict


def judge(
    questioned: Specimen,
    profile: Profile,
    method: Method,
    calibration: Calibration,
    false_accept_rate: float | None = None,
    findings: Sequence[Finding] = (),
    history: Sequence[float] = (),
) -> Verdict:
    """The verdict from the profile alone. For whether it is a replay, see `presentations`."""
    references = [
        ReferenceDistance(
            sample_id=reference.id,
            manhattan_distance=distance(questioned.pattern, reference.specimen.pattern),
            radius=ball.radius,
            stroke_distance=None,
        )
        for reference, ball in zip(profile.references, profile.balls, strict=True)
    ]
    if method == "strokes":
        verdict = _by_strokes(weigh(questioned, profile, calibration, false_accept_rate, history), references)
    else:
        verdict = _by_balls(references, questioned)
    nearest = next(reference for reference in profile.references if reference.id == verdict.nearest_sample_id)
    printed = nearest.specimen.mixed_with_print
    if verdict.decision == "reject" and (printed or profile.without_print or any(f.excuses for f in findings)):
        verdict = verdict.model_copy(update={"decision": "review", "reasons": [_EXCUSED, *verdict.reasons[1:]]})
    verdict = verdict.with_findings(findings)
    if printed:
        message = "The nearest reference has print in it, so a likeness proves little. Add a clean reference."
        verdict = verdict.held(Why.print_in_reference.because(message, nearest.id))
    if profile.references.index(nearest) in profile.odd:
        message = "The nearest reference may be another person's. Confirm it, or retire it."
        verdict = verdict.held(Why.unconfirmed_reference.because(message, nearest.id))
    known = [forgery for forgery in profile.forgeries if forgery.origin != "ex_customer"]
    index = questioned.original_among([one.specimen for one in known], [one.specimen for one in profile.references])
    if index is not None:
        message = f"This is the known forgery {known[index].id}, or a copy of it."
        verdict = verdict.held(Why.known_forgery.because(message, known[index].id))
    return verdict


def _by_strokes(weighed: Weighed, references: list[ReferenceDistance]) -> Verdict:
    for index, stroke_distance in weighed.distances.items():
        references[index].stroke_distance = stroke_distance
    decision = weighed.thresholds.decide(weighed.score)
    return Verdict(
        decision=decision,
        score=weighed.score,
        channel=weighed.channel,
        manhattan_distance=min(reference.manhattan_distance for reference in references),
        thresholds=Thresholds(**weighed.thresholds._asdict()),
        nearest_sample_id=references[weighed.nearest].sample_id,
        references=references,
        cues=[Cue.model_validate(cue, from_attributes=True) for cue in weighed.cues],
        reasons=[_BY_STROKES[decision]],
    )


def _by_balls(references: list[ReferenceDistance], questioned: Specimen) -> Verdict:
    best = max(references, key=lambda reference: ball_score(reference.manhattan_distance, reference.radius))
    inside = best.manhattan_distance <= best.radius
    measured = f"differs from it by {best.manhattan_distance} pixels at most, and {best.radius} are allowed"
    message = f"{'It matches a reference: it' if inside else 'It matches no reference. At best it'} {measured}."
    reasons = [(Why.match if inside else Why.mismatch).because(message, best.sample_id)]
    ink = questioned.ink
    if ink.dpi_assumed:
        message = f"The file gives no believable resolution, so {ink.dpi:.0f} dpi was assumed. Send `dpi` if known."
        reasons.append(Why.dpi_assumed.because(message))
    return Verdict(
        decision="accept" if inside else "reject",
        score=ball_score(best.manhattan_distance, best.radius),
        manhattan_distance=min(reference.manhattan_distance for reference in references),
        thresholds=Thresholds(accept=0, reject=0),
        nearest_sample_id=best.sample_id,
        references=references,
        cues=[],
        reasons=reasons,
    )
