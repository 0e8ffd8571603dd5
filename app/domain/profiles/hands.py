"""Whether the signatures on a card are all in one hand."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations

from app.domain.profiles.specimen import Specimen
from app.matching import dynamics
from app.matching.calibration import Calibration
from app.matching.channels import pad_score
from app.matching.strokes import Siblings
from app.matching.strokes.cues import measure


class Hands:
    def __init__(self, specimens: Sequence[Specimen], siblings: Siblings, calibration: Calibration) -> None:
        self._specimens, self._siblings, self._calibration = specimens, siblings, calibration
        self._template, self._motions = cache(siblings.template), cache(self._motions_of)
        self._unlikeness = cache(self._unlikeness_of)

    def odd(self, card: Sequence[int], confirmed: Collection[int], share: float = 1.0) -> list[int]:
        """Those that the card's main hand would reject. All of them, if no hand signed more of it than another did.

        With a `share` of the reject threshold, it finds those that come near being rejected.
        """
        hands, left = [], list(card)
        while left:
            nearest = min(
                combinations(left, 2), key=lambda pair: self._siblings.comparison(*pair).distance, default=left
            )
            hands.append(self._gathered((nearest[0],), left, share))
            left = [index for index in left if index not in hands[-1]]
        sizes = [(len(hand), sum(index in confirmed for index in hand)) for hand in hands]
        is_clear = sizes and sizes.count(max(sizes)) == 1
        main = self._gathered(hands[sizes.index(max(sizes))], card, share) if is_clear else ()
        return [index for index in card if index not in main and index not in confirmed]

    def _gathered(self, hand: tuple[int, ...], others: Sequence[int], share: float) -> tuple[int, ...]:
        """From the most alike outwards, as one stranger among the judges would let another in."""
        while others := [index for index in others if index not in hand]:
            unlikeness, likest = min((self._unlikeness(index, hand), index) for index in others)
            if unlikeness > share:
                break
            hand = (*hand, likest)
        return hand

    def _unlikeness_of(self, index: int, hand: tuple[int, ...]) -> float:
        """Its score, as a share of the reject threshold."""
        template, tier = self._template(hand), self._calibration.tier(len(hand))
        measures = measure(self._siblings.references[index], [self._siblings.comparison(index, own) for own in hand])
        score = float(tier.fusion.parts(measures, template.usual, template.complexity).score)
        if any(self._specimens[one].drawn for one in (index, *hand)):
            score, tier = pad_score(
                self._calibration, score, template, self._specimens[index].motion, self._motions(hand)
            )
        return score / min(tier.reject, -1e-6)

    def _motions_of(self, hand: tuple[int, ...]) -> dynamics.Template | None:
        motions = [motion for one in hand if (motion := self._specimens[one].motion)]
        return dynamics.build_template(motions, []) if motions else None
