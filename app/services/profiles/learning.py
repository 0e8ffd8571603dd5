"""Learn from signatures that nobody disputed, and keep each profile to its working set."""

from contextlib import suppress
from datetime import timedelta

from app.domain.errors import Conflict, NotFound, Stale
from app.domain.policy import Learning
from app.domain.profiles.learning import least_useful
from app.domain.profiles.specimen import Specimen
from app.domain.roles import SCHEDULER
from app.domain.validations.learning import worth_learning
from app.services.examiner import Examiner
from app.services.profiles.revision import NewSample, revise
from app.services.retries import until_fresh
from app.storage.ledger import Ledger
from app.storage.queries import due, images, proposals, samples, signatories

_AT_ONCE = 100


def with_undisputed(ledger: Ledger) -> due.Due | None:
    rules = ledger.policy().learning
    return due.undisputed(ledger.now() - timedelta(days=rules.dispute_days)) if rules.enabled else None


def with_too_many(ledger: Ledger) -> due.Due | None:
    rules = ledger.policy().learning
    return due.more_references_than(max(rules.working_set, rules.keep_witnessed + 1)) if rules.enabled else None


def learn_from_undisputed(ledger: Ledger, examiner: Examiner, signatory_id: str) -> None:
    """Consider this person's signatures that are past the dispute window, in the order presented."""
    rules = ledger.policy().learning
    for _ in range(_AT_ONCE):
        with ledger.read() as connection:
            one = due.next_undisputed(connection, signatory_id, ledger.now() - timedelta(days=rules.dispute_days))
        if not (one and rules.enabled):
            return
        if one.decision == "accept" and one.is_new_ink and one.result.learnable:
            with suppress(Conflict, NotFound):  # Contested, or erased, meanwhile.
                _learn(ledger, examiner, rules, one)
        with ledger.write() as connection:
            signatories.change_if(
                connection, signatory_id, {"learned_through": one.ordinal - 1}, learned_through=one.ordinal
            )
    with ledger.write() as connection:
        ledger.jobs.enqueue(connection, "chore", rule="learning", signatory_id=signatory_id)


@until_fresh
def _learn(ledger: Ledger, examiner: Examiner, rules: Learning, one: due.Unconsidered) -> None:
    before = examiner.profiles.get(one.result.signatory_id)
    with ledger.read() as connection:
        last = samples.last_learned_at(connection, before.id)
        too_soon = last and one.signed_at <= last + timedelta(days=rules.days_between)
        if too_soon or proposals.is_contested(connection, before.id, one.validation_id):
            return
        specimen = Specimen.of(images.read_ink(connection, ledger.vault, one.result.id))
    if worth_learning(specimen, before.profile, examiner.calibration):
        sample = NewSample(
            specimen,
            "genuine",
            "learned",
            SCHEDULER.person,
            source_id=one.result.id,
            original_id=one.validation_id,
            added_at=one.signed_at,
        )
        _, effect = revise(ledger, examiner, SCHEDULER, before, "learning", [sample])
        with ledger.write() as connection:
            effect(connection)
            if proposals.is_contested(connection, before.id, one.validation_id):
                raise Stale
        forget_least_useful(ledger, examiner, before.id)


@until_fresh
def forget_least_useful(ledger: Ledger, examiner: Examiner, signatory_id: str) -> None:
    rules, before = ledger.policy().learning, examiner.profiles.get(signatory_id)
    # A learned reference is dated when it was signed, but could be of no use until it was learned.
    grace = {"learned": timedelta(days=rules.dispute_days)}
    with ledger.read() as connection:
        stored = samples.among(connection, [reference.id for reference in before.profile.references]).values()
    last_useful = {s.id: s.last_useful_at or s.added_at + grace.get(s.origin, timedelta()) for s in stored}
    if (
        rules.enabled
        and len(stored) == len(before.profile.references)
        and (retire := least_useful(before.profile, last_useful, rules))
    ):
        ledger.apply(revise(ledger, examiner, SCHEDULER, before, "forgetting", retire=retire)[1])
