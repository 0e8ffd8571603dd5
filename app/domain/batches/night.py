"""Which of a batch's items people look at under a budget, and the loss to expect from paying the rest."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from app.domain.validations.risk import Attention

Chosen = NDArray[np.bool_]


class AtStake(NamedTuple):
    position: int
    accepted: bool
    attention: Attention
    exposure: float
    risk: float


class Outlook(BaseModel):
    budget: int = Field(description="In items.")
    items_held: int = Field(description="More than the budget where that many must be seen whatever it is.")
    money_held: float
    expected_loss: float = Field(description="The risk of all that is then paid with nobody looking.")


@dataclass(frozen=True, eq=False)
class Night:
    position: NDArray[np.int64]
    accepted: Chosen
    doubtful: Chosen  # Merely so.
    must_be_seen: Chosen
    exposure: NDArray[np.float64]
    risk: NDArray[np.float64]

    @classmethod
    def of(cls, items: Iterable[AtStake]) -> Night:
        kinds = np.int64, np.bool_, "U13", np.float64, np.float64
        table = np.fromiter(map(tuple, items), list(zip(AtStake._fields, kinds, strict=True)))
        doubtful, must = (table["attention"] == attention for attention in ("within_budget", "always"))
        return cls(table["position"], table["accepted"], doubtful, must, table["exposure"], table["risk"])

    def paid_within(self, budget: int) -> Chosen:
        """What must be seen uses the budget first, and the riskiest of the merely doubtful have what is left."""
        paid = np.zeros(len(self.risk), bool)
        paid[self._riskiest_doubtful[max(0, budget - int(self.must_be_seen.sum())) :]] = True
        return paid

    def outlook(self, budget: int) -> Outlook:
        paid = self.paid_within(budget)
        held = self.must_be_seen | (self.doubtful & ~paid)
        return Outlook(
            budget=budget,
            items_held=int(held.sum()),
            money_held=round(float(self.exposure[held].sum()), 4),
            expected_loss=float(self.risk[paid | self.accepted].sum()),
        )

    @cached_property
    def _riskiest_doubtful(self) -> NDArray[np.intp]:
        doubtful = np.flatnonzero(self.doubtful)
        return doubtful[np.lexsort((self.position[doubtful], -self.risk[doubtful]))]
