"""Fit the score that an identification needs, so that a stranger is seldom taken for a customer."""

from collections.abc import Sequence

import numpy as np

from app.evaluation.progress import Track
from app.evaluation.writers import Writer
from app.matching import strokes
from app.matching.calibration import Calibration, Matching
from app.matching.search.sketch import squared_distances, stacked

_REFERENCES, _TRIES, _COMPARED = 4, 4, 8
_STRANGERS_MATCHED = 0.005
_TAIL = 0.1  # The share of strangers' best scores that shows how fast they fall off.


def fit_matching(writers: Sequence[Writer], calibration: Calibration, track: Track) -> Matching:
    """Each writer in turn is a stranger to all the others."""
    cards = [[one.specimen for one in writer.genuine[:_REFERENCES]] for writer in writers if writer.genuine]
    templates = [strokes.build_template([specimen.strokes for specimen in card], []) for card in cards]
    owners = np.repeat(range(len(cards)), [len(card) for card in cards])
    sketches, best_two = stacked([specimen.sketch for card in cards for specimen in card]), []
    for stranger in track(range(len(cards)), description="Identifying"):
        for specimen in cards[stranger][:_TRIES]:
            ranked = dict.fromkeys(owners[np.argsort(squared_distances(specimen.sketch, sketches))].tolist())
            nearest = [owner for owner in ranked if owner != stranger][:_COMPARED]
            best_two.append(sorted(calibration.weigh(specimen.strokes, templates[o]).score for o in nearest)[-2:])
    runner_up, best = np.array(best_two).T
    knee, shape = np.quantile(best, 1 - _TAIL), Matching()
    growth = float((best[best >= knee] - knee).mean())
    # The highest `least` at which each would still be matched.
    matched_up_to = np.where(best >= runner_up + shape.lead, best, best - shape.room)
    least = float(np.quantile(matched_up_to, 1 - _STRANGERS_MATCHED, method="higher"))
    at_this_size = Matching(least=0, growth=growth).threshold(len(cards), None)
    return Matching(least=round(least - at_this_size, 2), growth=round(growth, 2), lead=shape.lead, room=shape.room)
