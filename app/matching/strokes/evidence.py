"""One signature against one template: the score, and the cues that it is the sum of."""

from dataclasses import dataclass

import numpy as np

from app.matching.fusion import Cue, Fusion
from app.matching.strokes.cues import CUES, compare, forgers_strokes, measure
from app.matching.strokes.features import Strokes
from app.matching.strokes.template import Template


@dataclass(frozen=True)
class Evidence:
    score: float
    cues: tuple[Cue, ...]
    nearest: int
    distances: tuple[float, ...]  # To each reference.


def weigh(questioned: Strokes, template: Template, fusion: Fusion) -> Evidence:
    comparisons = [compare(questioned, reference) for reference in template.references]
    measures = measure(questioned, comparisons)
    parts = fusion.parts(measures, template.usual, template.complexity)

    values, usual = np.exp(np.reshape([measures, template.usual], (2, len(CUES), -1)).mean(axis=2)).tolist()
    each = parts.measures.reshape(len(CUES), -1).sum(axis=1).tolist()
    cues = [
        Cue(name, value, own if len(comparisons) > 1 else None, part, agrees if part >= 0 else differs)
        for (name, agrees, differs), value, own, part in zip(CUES, values, usual, each, strict=True)
    ]
    plain = template.complexity[0] < fusion.complexity_centre[0]
    length = float(np.exp(template.complexity[0]))
    cues.append(Cue("complexity", length, None, float(parts.complexity), _PLAIN if plain else _ELABORATE))
    if template.forgeries:
        likeness = forgers_strokes(questioned, comparisons, [compare(questioned, one) for one in template.forgeries])
        penalty = float(fusion.penalty(likeness))
        cues.append(Cue("known_forgeries", float(np.exp(likeness)), None, 0 - penalty, _LIKE if penalty else _UNLIKE))

    distances = tuple(comparison.distance for comparison in comparisons)
    return Evidence(sum(cue.contribution for cue in cues), tuple(cues), distances.index(min(distances)), distances)


_PLAIN = "This signatory's signature is fairly plain, so a likeness proves less."
_ELABORATE = "This signatory's signature is elaborate enough for a likeness to count in full."
_LIKE = "Some of its strokes are more like a known forgery's than like the references'."
_UNLIKE = "It takes nothing from the known forgeries."
