"""Tables 1 and 2 of Wojcik and Comte (9.5), rebuilt by their literal rules and by the service's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from pydantic import BaseModel, Field

from app.domain.errors import Invalid
from app.evaluation.balls import Account, best_factor, distances
from app.evaluation.progress import Track, silently
from app.evaluation.writers import Writer, by_set

TRAINING_WRITERS = 5
_REFERENCES, _CLERKS = 4, 2  # The most that an account is opened with.
_GENUINE_TRIALS, _FORGED_TRIALS = 4, 2  # For each customer. The published shares are all multiples of 1/96.

# P(T1), P(T2) and reliability, by references and forgeries. Table 2 misprints 0.52083 as 0.52803.
_PUBLISHED = {
    (2, 0): ((0.13542, 0.11458, 0.75000), (0.52083, 0.0, 0.47917)),
    (2, 2): ((0.14583, 0.03125, 0.82292), (0.48958, 0.0, 0.51042)),
    (3, 0): ((0.12500, 0.10417, 0.77083), (0.52083, 0.0, 0.47917)),
    (3, 2): ((0.12500, 0.04167, 0.83333), (0.47917, 0.0, 0.52083)),
    (4, 0): ((0.13542, 0.10417, 0.76042), (0.48958, 0.0, 0.51042)),
    (4, 2): ((0.08333, 0.05208, 0.86458), (0.48958, 0.0, 0.51042)),
}

Rule = Callable[[Account, float, Sequence[int] | None], list[int]]


class Outcome(BaseModel):
    """As in the paper, both errors are shares of all trials, genuine and forged together."""

    type_1: float = Field(description="Genuine signatures refused.")
    type_2: float = Field(description="Forgeries accepted.")
    reliability: float
    factors: dict[str, float] = Field({}, description="α, or κ, as fitted for each set.")


class Row(BaseModel):
    references: int
    forgeries: int
    published: Outcome
    literal: Outcome
    ours: Outcome


class PaperTables(BaseModel):
    customers: int
    trials: int
    one_at_a_time: list[Row]
    all_at_once: list[Row]


def paper_tables(writers: Sequence[Writer], track: Track = silently) -> PaperTables:
    """Each set is one bank: five of its writers fit α, and the others are its customers."""
    genuine, forged = _REFERENCES + _GENUINE_TRIALS, _CLERKS + _FORGED_TRIALS
    complete = (
        replace(writer, genuine=writer.genuine[:genuine], forged=writer.forged[:forged])
        for writer in writers
        if len(writer.genuine) >= genuine and len(writer.forged) >= forged
    )
    sets = [(name, members) for name, members in by_set(complete).items() if len(members) > TRAINING_WRITERS]
    if not sets:
        needed = f"{TRAINING_WRITERS + 1} writers who each have {genuine} genuine signatures and {forged} forgeries"
        raise Invalid("too_little_data", f"The paper's protocol needs a set of at least {needed}.")
    banks = {name: _Bank(members) for name, members in track(sets, description="Measuring D")}
    tables: tuple[list[Row], list[Row]] = [], []
    for (references, forgeries), published in _PUBLISHED.items():
        for exclusive, (table, (type_1, type_2, reliability)) in enumerate(zip(tables, published, strict=True)):
            literal, ours = (
                _outcome(banks, rule, references, forgeries, bool(exclusive)) for rule in (_literal, _ours)
            )
            printed = Outcome(type_1=type_1, type_2=type_2, reliability=reliability, factors={})
            table.append(Row(references=references, forgeries=forgeries, published=printed, literal=literal, ours=ours))
    customers = sum(len(bank.customers) for bank in banks.values())
    trials = customers * (_GENUINE_TRIALS + _FORGED_TRIALS)
    return PaperTables(customers=customers, trials=trials, one_at_a_time=tables[0], all_at_once=tables[1])


class _Bank:
    def __init__(self, writers: Sequence[Writer]) -> None:
        order = np.random.default_rng(0).permutation(len(writers)).tolist()
        self.training, self.customers = order[:TRAINING_WRITERS], order[TRAINING_WRITERS:]
        self._accounts = [Account.of(writer, _REFERENCES, _CLERKS) for writer in writers]
        # (writer, reference, rank): D to the nearest of other people's first, second... references.
        self._rivals = np.full((len(writers), _REFERENCES, _REFERENCES), np.iinfo(np.int64).max)
        for i, j in combinations(range(len(writers)), 2):
            table = distances(writers[i].genuine[:_REFERENCES], writers[j].genuine[:_REFERENCES])
            self._rivals[i], self._rivals[j] = np.minimum(self._rivals[i], table), np.minimum(self._rivals[j], table.T)

    def errors(
        self, writers: Sequence[int], rule: Rule, factor: float, references: int, forgeries: int, exclusive: bool
    ) -> tuple[int, int]:
        """Genuine signatures refused, and forgeries accepted. Every row of a table is tried on the same ones."""
        refused = accepted = 0
        for writer in writers:
            between, to_clerks, *presented = (table[:references] for table in vars(self._accounts[writer]).values())
            account = Account(between[:, :references], to_clerks[:, :forgeries], *presented)
            rivals = self._rivals[writer, :references, :references].min(axis=1).tolist() if exclusive else None
            genuine, forged = account.inside(rule(account, factor, rivals))
            refused, accepted = refused + int((~genuine).sum()), accepted + int(forged.sum())
        return refused, accepted

    def fit(self, rule: Rule, references: int, forgeries: int) -> float:
        # The service never lets κ fall below α.
        least = self.fit(rule, references, 0) if forgeries and rule is _ours else 0
        return best_factor(lambda f: sum(self.errors(self.training, rule, f, references, forgeries, False)), least)


def _outcome(banks: dict[str, _Bank], rule: Rule, references: int, forgeries: int, exclusive: bool) -> Outcome:
    factors = {name: bank.fit(rule, references, forgeries) for name, bank in banks.items()}
    errors = [b.errors(b.customers, rule, factors[name], references, forgeries, exclusive) for name, b in banks.items()]
    trials = sum(len(bank.customers) for bank in banks.values()) * (_GENUINE_TRIALS + _FORGED_TRIALS)
    type_1, type_2 = np.sum(errors, axis=0) / trials
    return Outcome(type_1=type_1, type_2=type_2, reliability=1 - type_1 - type_2, factors=factors)


def _literal(account: Account, alpha: float, rivals: Sequence[int] | None) -> list[int]:
    """Formula 9.1, or 9.5 where there are forgeries, times α. The paper gives no formula for exclusive balls."""
    own = (account.to_clerks.min(axis=1) - 1).tolist() if account.to_clerks.size else account.siblings
    radii = [int(alpha * radius) for radius in own]
    return [min(radius, (rival - 1) // 2) for radius, rival in zip(radii, rivals, strict=True)] if rivals else radii


def _ours(account: Account, factor: float, rivals: Sequence[int] | None) -> list[int]:
    return account.radii(factor, rivals)
