"""Whether the signatures on a card are all in one hand."""

from collections.abc import Collection, Sequence
from itertools import combinations

from app.matching.calibration import Calibration
from app.matching.strokes import Siblings
from app.matching.strokes.cues import measure


def odd_references(
    siblings: Siblings, card: Sequence[int], confirmed: Collection[int], calibration: Calibration, share: float = 1.0
) -> list[int]:
    """Those that the card's main hand would reject. All of them, if no hand signed more of it than another did.

    A hand is gathered from the most alike outwards, as one stranger among the judges would let another in.
    With a `share` of the reject threshold, it finds those that come near being rejected.
    """

    def gather(hand: list[int], others: Sequence[int]) -> list[int]:
        while others := [index for index in others if index not in hand]:
            template, tier = siblings.template(hand), calibration.tier(len(hand))
            scores = []
            for index in others:
                measures = measure(siblings.references[index], [siblings.comparison(index, own) for own in hand])
                parts = tier.fusion.parts(measures, template.usual, template.complexity)
                scores.append(float(parts.cues.sum() + parts.complexity))
            if max(scores) < share * tier.reject:
                break
            hand = [*hand, others[scores.index(max(scores))]]
        return hand

    hands, left = [], list(card)
    while left:
        nearest = min(combinations(left, 2), key=lambda pair: siblings.comparison(*pair).distance, default=left)
        hands.append(gather([nearest[0]], left))
        left = [index for index in left if index not in hands[-1]]
    sizes = [(len(hand), sum(index in confirmed for index in hand)) for hand in hands]
    main = gather(hands[sizes.index(max(sizes))], card) if sizes and sizes.count(max(sizes)) == 1 else []
    return [index for index in card if index not in main and index not in confirmed]
