"""How one profile stands to other customers': look-alikes, exclusive balls, and ex-customers as impostors."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, select

from app.domain.errors import Conflict, Stale
from app.domain.profiles.profile import Sample
from app.domain.roles import SCHEDULER
from app.matching import strokes
from app.matching.manhattan import distance
from app.services.accounts.authority import lasts_past
from app.services.accounts.signatories import signatory_row
from app.services.approvals.policies import read_policy
from app.services.identification.searches import by_hausdorff
from app.services.installation.bank import Bank
from app.services.profiles.look_alikes import link_look_alikes
from app.services.profiles.revision import NewSample, revise
from app.services.retries import until_fresh
from app.storage.profiles.store import Enrolled
from app.storage.tables import authorities, samples, signatories

_NEIGHBOURS = 20
_MOST_IMPOSTORS = 3


def screen(bank: Bank, signatory_id: str) -> None:
    """Runs after each enrolment, change of references and closing."""
    bank.pool.give_way(0.25)
    policy = read_policy(bank).policy
    with suppress(Conflict):  # Erased meanwhile.
        link_look_alikes(bank, bank.profiles.get(signatory_id), wait=True)
        if policy.exclusive_balls:
            make_exclusive(bank, signatory_id)
            make_room_for(bank, signatory_id)
        if policy.ex_customer_impostors:
            with bank.database.read() as connection:
                has_left = bool(_ex_customers(bank, connection, [signatory_id]))
            for host in _neighbours(bank, bank.profiles.get(signatory_id)) if has_left else [signatory_id]:
                seat_impostors(bank, host)


def everyone(bank: Bank, connection: Connection) -> Select[Any]:
    """For a rule that was just switched."""
    return select(signatories.c.id).filter_by(erased_at=None)


def keep_exclusive(bank: Bank, signatory_id: str) -> None:
    if read_policy(bank).policy.exclusive_balls:
        make_exclusive(bank, signatory_id)


def make_exclusive(bank: Bank, signatory_id: str) -> None:
    """Stop each of this person's balls short of half-way to the nearest other customer's reference."""
    rivals = {}
    for reference in bank.profiles.get(signatory_id).profile.references:
        for hit in by_hausdorff(bank, reference.specimen.pattern, 1, signatory_id, wait=True).hits:
            rivals[reference.id] = int(hit.distance)
    _limit(bank, signatory_id, rivals)


def make_room_for(bank: Bank, signatory_id: str) -> None:
    """Other people's balls that reach past half-way to this person's references shrink too."""
    patterns = [reference.specimen.pattern for reference in bank.profiles.get(signatory_id).profile.references]
    with bank.gallery.current(wait=True) as index:
        reaching = [f.owners[f.floors <= 2 * f.radii.astype(np.int32)] for f in map(index.floors, patterns)]
        names = {name for number in np.unique(np.concatenate(reaching)).tolist() if (name := index.name(number))}
    for other in bank.profiles.each(names - {signatory_id}):
        nearest = {r.id: min(distance(r.specimen.pattern, p) for p in patterns) for r in other.profile.references}
        balls = zip(nearest.items(), other.profile.balls, strict=True)
        _limit(bank, other.id, {name: gap for (name, gap), ball in balls if gap <= 2 * ball.radius})


def _limit(bank: Bank, signatory_id: str, rivals: dict[str, int]) -> None:
    def attempt() -> None:
        before = bank.profiles.get(signatory_id)
        known = {r.id: r.rival_distance for r in before.profile.references}
        nearer = {
            name: gap for name, gap in rivals.items() if name in known and ((old := known[name]) is None or gap < old)
        }
        if nearer:
            _, effect = revise(bank, SCHEDULER, before, "exclusive_balls", rivals=nearer)
            with bank.database.write() as connection:
                effect(connection)

    until_fresh(attempt)


def seat_impostors(bank: Bank, host_id: str) -> None:
    """Make the host's ex-customer samples what the policy asks for now, which may be none."""

    def attempt() -> None:
        host = bank.profiles.get(host_id)
        wanted = _impostors(bank, host) if read_policy(bank).policy.ex_customer_impostors else {}
        seated = select(samples).filter_by(signatory_id=host_id, origin="ex_customer", retired_at=None)
        with bank.database.read() as connection:
            present = {row.source_id: row.id for row in connection.execute(seated)}
        add = [
            NewSample(sample.specimen, "forged", "ex_customer", SCHEDULER.person, source_id=name)
            for name, sample in wanted.items()
            if name not in present
        ]
        retire = [sample_id for name, sample_id in present.items() if name not in wanted]
        if add or retire:
            _, effect = revise(bank, SCHEDULER, host, "ex_customer_impostors", add, retire)
            with bank.database.write() as connection:
                if any(signatory_row(connection, name, lock=True).erased_at for name in sorted(wanted)):
                    raise Stale
                effect(connection)

    until_fresh(attempt)


def _impostors(bank: Bank, host: Enrolled) -> dict[str, Sample]:
    """The nearest reference of each of the nearest ex-customers, leaving out anyone who might be the host."""
    neighbours = _neighbours(bank, host)
    with bank.database.read() as connection:
        gone = _ex_customers(bank, connection, [host.id, *neighbours])
    profile, near = host.profile, []
    vouched = [sample.specimen.strokes for sample in profile.references]
    # Without the impostors already seated, or they would vouch for their own difference.
    template, doubt = strokes.build_template(vouched, []), bank.calibration.thresholds(len(vouched)).reject
    for other in bank.profiles.each(sorted(gone) if host.id not in gone else []):
        theirs = other.profile.references
        if all(strokes.weigh(sample.specimen.strokes, template, bank.calibration).score < doubt for sample in theirs):
            gaps = [min(distance(s.specimen.pattern, r.specimen.pattern) for r in profile.references) for s in theirs]
            near.append((min(gaps), other.id, theirs[gaps.index(min(gaps))]))
    return {name: sample for _, name, sample in sorted(near)[:_MOST_IMPOSTORS]}


def _neighbours(bank: Bank, enrolled: Enrolled) -> list[str]:
    with bank.gallery.current(wait=True) as index:
        names = index.shortlist(enrolled.profile.references[0].specimen.sketch, _NEIGHBOURS + 1)
    return [name for name in names if name != enrolled.id]


def _ex_customers(bank: Bank, connection: Connection, names: Sequence[str]) -> set[str]:
    ever = select(authorities.c.signatory_id).where(authorities.c.signatory_id.in_(names))
    return set(connection.scalars(ever.except_(ever.where(lasts_past(bank.now())))))
