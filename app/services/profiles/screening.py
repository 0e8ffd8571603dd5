"""How one profile stands to other customers': look-alikes, exclusive balls, and ex-customers as impostors."""

from contextlib import suppress

import numpy as np

from app.domain.errors import Conflict, Stale
from app.domain.profiles.profile import Sample
from app.domain.roles import SCHEDULER
from app.matching import strokes
from app.matching.manhattan import distance
from app.services.examiner import Examiner
from app.services.identification.searches import by_hausdorff
from app.services.profiles.look_alikes import link_look_alikes
from app.services.profiles.revision import NewSample, revise
from app.services.retries import until_fresh
from app.storage.ledger import Ledger
from app.storage.profiles.store import Enrolled
from app.storage.queries import accounts, samples, signatories

_NEIGHBOURS = 20
_MOST_IMPOSTORS = 3


def screen(ledger: Ledger, examiner: Examiner, signatory_id: str) -> None:
    """Runs after each enrolment, change of references and closing."""
    policy = ledger.policy()
    with suppress(Conflict):  # Erased meanwhile.
        link_look_alikes(ledger, examiner, enrolled := examiner.profiles.get(signatory_id), wait=True)
        if policy.exclusive_balls:
            make_exclusive(ledger, examiner, signatory_id)
            shrink_others_balls(ledger, examiner, signatory_id)
        if policy.ex_customer_impostors:
            with ledger.read() as connection:
                has_left = bool(accounts.ex_customers(connection, [signatory_id], ledger.now()))
            for holder_id in _neighbours(examiner, enrolled) if has_left else [signatory_id]:
                choose_impostors(ledger, examiner, holder_id)


def keep_exclusive(ledger: Ledger, examiner: Examiner, signatory_id: str) -> None:
    if ledger.policy().exclusive_balls:
        make_exclusive(ledger, examiner, signatory_id)


def make_exclusive(ledger: Ledger, examiner: Examiner, signatory_id: str) -> None:
    """Stop each of this person's balls short of half-way to the nearest other customer's reference."""
    rivals = {}
    for reference in examiner.profiles.get(signatory_id).profile.references:
        for hit in by_hausdorff(examiner, reference.specimen.pattern, 1, signatory_id, wait=True).hits:
            rivals[reference.id] = int(hit.distance)
    _shrink(ledger, examiner, signatory_id, rivals)


def shrink_others_balls(ledger: Ledger, examiner: Examiner, signatory_id: str) -> None:
    """Other people's balls that reach past half-way to this person's references shrink too."""
    patterns = [reference.specimen.pattern for reference in examiner.profiles.get(signatory_id).profile.references]
    with examiner.gallery.current(wait=True) as index:
        reaching = [f.owners[f.floors <= 2 * f.radii.astype(np.int32)] for f in map(index.floors, patterns)]
        other_ids = {owner for number in np.unique(np.concatenate(reaching)).tolist() if (owner := index.owner(number))}
    for other in examiner.profiles.each(other_ids - {signatory_id}):
        nearest = {r.id: min(distance(r.specimen.pattern, p) for p in patterns) for r in other.profile.references}
        balls = zip(nearest.items(), other.profile.balls, strict=True)
        _shrink(
            ledger, examiner, other.id, {sample_id: gap for (sample_id, gap), ball in balls if gap <= 2 * ball.radius}
        )


@until_fresh
def _shrink(ledger: Ledger, examiner: Examiner, signatory_id: str, rivals: dict[str, int]) -> None:
    before = examiner.profiles.get(signatory_id)
    nearer = {
        r.id: rivals[r.id]
        for r in before.profile.references
        if r.id in rivals and (r.rival_distance is None or rivals[r.id] < r.rival_distance)
    }
    if nearer:
        ledger.apply(revise(ledger, examiner, SCHEDULER, before, "exclusive_balls", rivals=nearer)[1])


@until_fresh
def choose_impostors(ledger: Ledger, examiner: Examiner, holder_id: str) -> None:
    """Make this profile's ex-customer samples what the policy asks for now, which may be none."""
    holder = examiner.profiles.get(holder_id)
    wanted = _impostors(ledger, examiner, holder) if ledger.policy().ex_customer_impostors else {}
    with ledger.read() as connection:
        present = {s.source_id: s.id for s in samples.in_use(connection, holder_id) if s.origin == "ex_customer"}
    add = [
        NewSample(sample.specimen, "forged", "ex_customer", SCHEDULER.person, source_id=source_id)
        for source_id, sample in wanted.items()
        if source_id not in present
    ]
    retire = [sample_id for source_id, sample_id in present.items() if source_id not in wanted]
    if add or retire:
        _, effect = revise(ledger, examiner, SCHEDULER, holder, "ex_customer_impostors", add, retire)
        with ledger.write() as connection:
            if any(one.erased_at for one in signatories.among(connection, [holder_id, *wanted], lock=True).values()):
                raise Stale
            effect(connection)


def _impostors(ledger: Ledger, examiner: Examiner, holder: Enrolled) -> dict[str, Sample]:
    """The nearest reference of each of the nearest ex-customers, leaving out anyone who might be this same person."""
    among = [holder.id, *_neighbours(examiner, holder)]
    with ledger.read() as connection:
        gone = accounts.ex_customers(connection, among, ledger.now())
    own, near, calibration = holder.profile.references, [], examiner.calibration
    # Without the impostors that it has already, or they would vouch for their own difference.
    template, doubt = (
        strokes.build_template([r.specimen.strokes for r in own], []),
        calibration.thresholds(len(own)).reject,
    )
    for other in examiner.profiles.each(sorted(gone) if holder.id not in gone else []):
        theirs = other.profile.references
        if all(calibration.weigh(sample.specimen.strokes, template).score < doubt for sample in theirs):
            gaps = [min(distance(s.specimen.pattern, r.specimen.pattern) for r in own) for s in theirs]
            near.append((min(gaps), other.id, theirs[gaps.index(min(gaps))]))
    return {other_id: sample for _, other_id, sample in sorted(near)[:_MOST_IMPOSTORS]}


def _neighbours(examiner: Examiner, enrolled: Enrolled) -> list[str]:
    with examiner.gallery.current(wait=True) as index:
        shortlist = index.shortlist(enrolled.profile.references[0].specimen.sketch, _NEIGHBOURS + 1)
    return [other_id for other_id in shortlist if other_id != enrolled.id]
