"""One signature against one profile, in the channel that both sides have: its score, its cues and its thresholds."""

from collections.abc import Sequence
from typing import NamedTuple

from app.domain.profiles.profile import Profile
from app.domain.profiles.scale import own_scale
from app.domain.profiles.specimen import Specimen
from app.matching import dynamics
from app.matching.calibration import PAD_CHANNELS, Calibration, Channel
from app.matching.channels import channel_cues, pad_channel
from app.matching.fusion import Cue
from app.matching.ladder import Thresholds
from app.matching.strokes.edges import smoother

_SMOOTH = "Its strokes have smoother edges than the references', as a slow and careful pen leaves."
_NOT_SMOOTH = "The edges of its strokes show no slower a pen than the references' do."


class Weighed(NamedTuple):
    channel: Channel
    cues: list[Cue]
    thresholds: Thresholds
    distances: dict[int, float]  # By shape, to each reference that was compared.

    @property
    def score(self) -> float:
        return sum(cue.contribution for cue in self.cues)

    @property
    def nearest(self) -> int:
        return min(self.distances, key=self.distances.__getitem__)


def weigh(
    questioned: Specimen,
    profile: Profile,
    calibration: Calibration,
    false_accept_rate: float | None = None,
    history: Sequence[float] = (),
) -> Weighed:
    # People sign otherwise on glass, so paper is compared with paper wherever there is some.
    compared, template = (not questioned.drawn and profile.templates.on_paper) or (profile.counted, profile.template)
    references = [profile.references[index].specimen for index in compared]
    shape = calibration.weigh(questioned.strokes, template)
    motions = profile.templates.motions
    motion = dynamics.Measured.of(questioned.motion, motions) if motions and questioned.motion else None
    channel, cues = _channel(questioned, references, motion), list(shape.cues)
    ladder, count = calibration.ladder(channel), len(motion.template.references if motion else compared)
    tier = ladder.tier(count)
    if ladder is not calibration:
        cues = channel_cues(tier.fusion, shape.cues, template.complexity, motion)
    if (
        tier.fusion.smoothness_weight
        and (by := smoother(questioned.edges, (one.edges for one in references))) is not None
    ):
        penalty = float(tier.fusion.smoothness_penalty(by))
        cues.append(Cue("smoothness", by, None, 0 - penalty, _SMOOTH if penalty else _NOT_SMOOTH))
    if channel not in PAD_CHANNELS and tier.usual_score is not None and (scale := own_scale(history)):
        cues.append(scale)
    thresholds = ladder.thresholds(count, false_accept_rate or calibration.false_accept_rate)
    return Weighed(channel, cues, thresholds, dict(zip(compared, shape.distances, strict=True)))


def _channel(questioned: Specimen, references: Sequence[Specimen], motion: dynamics.Measured | None) -> Channel:
    if questioned.drawn or any(one.drawn for one in references):
        return pad_channel(motion)
    return "coarse" if questioned.scan == "coarse" and all(one.scan != "coarse" for one in references) else "paper"
