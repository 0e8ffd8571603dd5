"""Nights of cheques: the forged money that each review budget stops, and whether the forecast comes true."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import process_cpu_count

import numpy as np
from pydantic import BaseModel, Field

from app.domain.batches.night import AtStake, Night
from app.domain.errors import Invalid
from app.domain.policy import Policy, share_of
from app.evaluation.clearing import Cleared, cheques_of, clear
from app.evaluation.progress import Track, silently
from app.evaluation.trials import can_try, open_profile
from app.evaluation.writers import Writer
from app.matching.calibration import Calibration

NIGHTS, ITEMS = 100, 20_000
AMOUNTS = 50, 5000  # Any ratio between them is as likely as any other.
SHARES = 0, 0.005, 0.01, 0.015, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2


class AtBudget(BaseModel):
    share: float
    held: float = Field(description="The share of items that people look at: more, where that many must be seen.")
    stopped: float = Field(description="The share of forged money among them.")
    stopped_by_risk: float = Field(description="The same if people took the riskiest of all items, accepted or not.")
    expected_loss: float = Field(description="The forecast, for one night.")
    loss: float = Field(description="The forged money that was paid.")


class Nights(BaseModel):
    references: int
    genuine: int
    forged: int
    genuine_accepted: float
    genuine_rejected: float
    forged_accepted: float
    budgets: list[AtBudget]


def measure_nights(
    writers: Sequence[Writer], counts: Sequence[int], calibration: Calibration, track: Track = silently
) -> list[Nights]:
    """The same cheques are presented to profiles of each size."""
    policy, most = Policy(), max(counts)

    def cleared(writer: Writer) -> list[list[Cleared]]:
        cheques = cheques_of(writer, most)
        return [clear(cheques, open_profile(writer, count, 0, calibration), calibration, policy) for count in counts]

    if not any(can_try(writer, most, 1) for writer in writers):
        raise Invalid("too_little_data", f"No writer has a forgery and more than {most} usable genuine signatures.")
    with ThreadPoolExecutor(process_cpu_count()) as pool:
        jobs = [pool.submit(cleared, writer) for writer in writers if can_try(writer, most, 0)]
        by_count = zip(*(job.result() for job in track(jobs, description="Clearing cheques")), strict=True)
    return [
        nights_of([one for own in items for one in own], count, policy.risk.forged_share)
        for count, items in zip(counts, by_count, strict=True)
    ]


def nights_of(cleared: Sequence[Cleared], references: int, forged_share: float) -> Nights:
    """Each night draws its items from these, and their amounts anew."""
    rng, forged = np.random.default_rng(0), np.array([one.forged for one in cleared])
    decisions = np.array([one.decision for one in cleared])
    pool = Night.of(AtStake(0, one.decision == "accept", one.stake.attention, 1, one.stake.risk) for one in cleared)
    chances = np.where(forged, forged_share / forged.sum(), (1 - forged_share) / (~forged).sum())
    least, most = np.log(AMOUNTS)
    sums, forged_money = np.zeros((len(SHARES), 4)), 0.0
    for _ in range(NIGHTS):
        drawn, amounts = rng.choice(len(forged), ITEMS, p=chances), np.exp(rng.uniform(least, most, ITEMS))
        kinds = pool.accepted[drawn], pool.doubtful[drawn], pool.must_be_seen[drawn]
        night, at_stake = Night(np.arange(ITEMS), *kinds, amounts, amounts * pool.risk[drawn]), amounts * forged[drawn]
        forged_money += at_stake.sum()
        for row, share in enumerate(SHARES):
            outlook = night.outlook(budget := share_of(ITEMS, share))
            riskiest = night.risk > np.quantile(night.risk[~forged[drawn]], 1 - share)
            paid = night.accepted | night.paid_within(budget)
            sums[row] += outlook.items_held, at_stake[riskiest].sum(), outlook.expected_loss, at_stake[paid].sum()
    return Nights(
        references=references,
        genuine=int((~forged).sum()),
        forged=int(forged.sum()),
        genuine_accepted=np.mean(decisions[~forged] == "accept"),
        genuine_rejected=np.mean(decisions[~forged] == "reject"),
        forged_accepted=np.mean(decisions[forged] == "accept"),
        budgets=[
            AtBudget(
                share=share,
                held=held / NIGHTS / ITEMS,
                stopped=1 - loss / forged_money,
                stopped_by_risk=by_risk / forged_money,
                expected_loss=expected / NIGHTS,
                loss=loss / NIGHTS,
            )
            for share, (held, by_risk, expected, loss) in zip(SHARES, sums.tolist(), strict=True)
        ],
    )
