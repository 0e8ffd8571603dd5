"""The `hausdorff` method's trials as tables of distances, so that many radii can be tried on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from app.domain.profiles.balls import fit_balls, sibling_radii
from app.evaluation.writers import Signature, Writer
from app.matching.manhattan import distance

Table = NDArray[np.int64]  # (references, others)
FACTORS = tuple(step / 20 for step in range(10, 61))  # The values tried for α and κ: 0.5 to 3.


@dataclass(frozen=True, eq=False)
class Account:
    """D from each of a writer's references to the references, the clerk's forgeries, and the signatures presented."""

    between: Table
    to_clerks: Table
    to_genuine: Table
    to_forged: Table

    @classmethod
    def of(cls, writer: Writer, references: int, forgeries: int) -> Account:
        enrolled = writer.genuine[:references]
        genuine, forged = distances(enrolled, writer.genuine), distances(enrolled, writer.forged)
        return cls(genuine[:, :references], forged[:, :forgeries], genuine[:, references:], forged[:, forgeries:])

    @property
    def siblings(self) -> list[int]:
        return sibling_radii(self.between.tolist(), range(len(self.between)))

    def radii(self, factor: float, rivals: Sequence[int | None] | None = None) -> list[int]:
        """By the service's rules."""
        rivals = rivals or [None] * len(self.between)
        balls = fit_balls(self.between.tolist(), self.siblings, factor, self.to_clerks.tolist(), rivals)
        return [ball.radius for ball in balls]

    def inside(self, radii: Sequence[int]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which genuine signatures, and which forgeries, some ball holds."""
        reach = np.array(radii)[:, None]
        genuine, forged = (np.logical_or.reduce(table <= reach) for table in (self.to_genuine, self.to_forged))
        return genuine, forged


def distances(references: Sequence[Signature], others: Sequence[Signature]) -> Table:
    rows = [[distance(r.specimen.pattern, other.specimen.pattern) for other in others] for r in references]
    return np.array(rows, np.int64)


def best_factor(error: Callable[[float], float], least: float = 0) -> float:
    """The most cautious of the factors that err least."""
    return min((factor for factor in FACTORS if factor >= least), key=error)


def fit_factor(accounts: Sequence[Account], least: float = 0) -> float:
    """α, or κ where the accounts have clerk forgeries: the lowest sum of the two error rates."""

    def error(factor: float) -> float:
        genuine, forged = zip(*(account.inside(account.radii(factor)) for account in accounts), strict=True)
        return 1 - fmean(np.concatenate(genuine)) + fmean(np.concatenate(forged))

    return best_factor(error, least) if accounts else least
