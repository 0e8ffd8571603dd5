"""Add a newly witnessed reference, confirm an odd one, or retire a sample."""

from collections.abc import Iterator

from app.domain.errors import Conflict, Invalid
from app.domain.profiles.evidence import weigh
from app.domain.profiles.specimen import Specimen
from app.domain.proposals import Change, Proposal, Remark
from app.domain.reasons import Reason, Why
from app.domain.roles import Actor
from app.imaging.ink import Reading
from app.services.accounts.authority import check_enough_references
from app.services.approvals.four_eyes import propose, propose_change
from app.services.examiner import Examiner
from app.services.images.reading import read_sample
from app.services.profiles.look_alikes import find_look_alikes
from app.services.profiles.originals import find_original
from app.services.profiles.revision import NewSample, revise
from app.services.retries import OnCommit, nothing_more
from app.storage.database import Connection
from app.storage.ledger import Effect, Ledger
from app.storage.profiles.store import Enrolled
from app.storage.queries import accounts, images, proposals, samples, signatories

_MOST_PENDING = 12  # Each warning tells how close a signature came, so tries must not be free.


def propose_reference(
    ledger: Ledger,
    examiner: Examiner,
    actor: Actor,
    signatory_id: str,
    data: bytes,
    reading: Reading,
    note: str | None,
    on_commit: OnCommit[str] = nothing_more,
) -> Change:
    """The same signature proposed again, or a copy of it, gives the proposal that is already waiting."""
    enrolled, specimen = examiner.profiles.get(signatory_id), read_sample(data, reading, "image")
    if specimen.mixed_with_print:
        raise Invalid("print_remains", "It could not be separated from print. Take it again on plain paper.", "image")
    known = enrolled.profile.samples
    if (index := specimen.original_among([sample.specimen for sample in known])) is not None:
        message = f"This is a copy of sample {known[index].id}, which is on record as {known[index].label}."
        raise Conflict("duplicate_sample", message, "image")
    alike = find_look_alikes(examiner, [specimen], signatory_id, wait=True)
    warnings = list(_warnings(examiner, enrolled, specimen, alike))
    with ledger.write() as connection:
        # Under the person's lock, so that of two sent at once the second finds the first.
        if signatories.find(connection, signatory_id, lock=True).erased_at:
            raise Conflict("signatory_erased", f"The signatures of {signatory_id} have been erased.")
        others = {*alike, *signatories.look_alikes_of(connection, signatory_id)}
        original_id, _ = find_original(ledger, examiner, connection, enrolled, others, specimen)
        if original_id and (waiting := proposals.pending_with_ink(connection, signatory_id, original_id)):
            change = waiting[0]
        else:
            check_few_waiting(connection, signatory_id)
            if original_id:
                message = f"This is a copy of a signature that is already on file ({original_id})."
                warnings.append(Why.replay.because(message, original_id))
            content = {"warnings": [warning.model_dump() for warning in warnings]}
            change = propose(ledger, connection, actor, "add_reference", content, signatory_id=signatory_id, note=note)
            image = images.NewImage(change.id, specimen, original_id or change.id, "reference")
            images.add(connection, images.Owner(signatory_id, enrolled.cipher, ledger.cipher), image)
        on_commit(connection, change.id)
    return change.as_change()


def check_few_waiting(connection: Connection, signatory_id: str) -> None:
    if len(proposals.pending_for(connection, signatory_id)) >= _MOST_PENDING:
        message = f"{_MOST_PENDING} proposals about {signatory_id} are waiting. Have them decided first."
        raise Conflict("too_many_proposals", message)


def propose_confirmation(ledger: Ledger, examiner: Examiner, actor: Actor, sample_id: str, remark: Remark) -> Change:
    with ledger.read() as connection:
        signatory_id = samples.find(connection, sample_id).signatory_id
    _check_odd(examiner.profiles.get(signatory_id), sample_id)
    about = {"signatory_id": signatory_id, "exclusive": f"confirm {sample_id}", "note": remark.note}
    return propose_change(ledger, actor, "confirm_reference", {"sample_id": sample_id}, **about)


def propose_retirement(ledger: Ledger, examiner: Examiner, actor: Actor, sample_id: str, remark: Remark) -> Change:
    with ledger.read() as connection:
        sample = samples.find(connection, sample_id)
    if sample.label == "forged" and sample.origin == "contest" and sample.source_id:  # An import has no contests.
        raise Conflict("reverse_the_contest", f"This forgery came from contest {sample.source_id}. Reverse that.")
    _retiring(ledger, examiner, actor, sample.signatory_id, sample_id, sample_id)  # Refuse what could not be approved.
    about = {"signatory_id": sample.signatory_id, "exclusive": sample_id, "note": remark.note}
    return propose_change(ledger, actor, "retire_reference", {"sample_id": sample_id}, **about)


def adding(ledger: Ledger, examiner: Examiner, actor: Actor, change: Proposal) -> Effect:
    with ledger.read() as connection:
        ink = images.read_ink(connection, ledger.vault, change.id)
    sample = NewSample(Specimen.of(ink), "genuine", "witnessed", change.proposed_by, actor.person, source_id=change.id)
    return revise(ledger, examiner, actor, examiner.profiles.get(change.signatory_id or ""), change.id, [sample])[1]


def confirming(ledger: Ledger, examiner: Examiner, actor: Actor, change: Proposal) -> Effect:
    _check_odd(before := examiner.profiles.get(change.signatory_id or ""), change.content["sample_id"])
    return revise(ledger, examiner, actor, before, change.id, confirm=change.content["sample_id"])[1]


def retiring(ledger: Ledger, examiner: Examiner, actor: Actor, change: Proposal) -> Effect:
    return _retiring(ledger, examiner, actor, change.signatory_id or "", change.content["sample_id"], change.id)


def _retiring(
    ledger: Ledger, examiner: Examiner, actor: Actor, signatory_id: str, sample_id: str, cause: str
) -> Effect:
    before = examiner.profiles.get(signatory_id)
    if all(sample.id != sample_id for sample in before.profile.samples):
        raise Conflict("already_retired", f"The sample {sample_id} is already retired.")
    after, effect = revise(ledger, examiner, actor, before, cause, retire=[sample_id])
    with ledger.read() as connection:
        for method in accounts.methods_of(connection, signatory_id, ledger.now()):
            try:
                check_enough_references(after, method, "sample_id")
            except Invalid as error:
                raise Conflict(error.code, f"{error.message} Add a reference first.") from None
    return effect


def _check_odd(enrolled: Enrolled, sample_id: str) -> None:
    if all(enrolled.profile.references[index].id != sample_id for index in enrolled.profile.odd):
        raise Conflict("nothing_to_confirm", f"The sample {sample_id} is not a reference that is set aside as odd.")


def _warnings(examiner: Examiner, enrolled: Enrolled, specimen: Specimen, alike: dict[str, bool]) -> Iterator[Reason]:
    if weigh(specimen, enrolled.profile, examiner.calibration).score < 0:
        message = "It is more like a forgery than like this person's references. Check that it is their signature."
        yield Reason(code="inconsistent_reference", message=message)
    for other_id in filter(alike.get, alike):
        message = f"It matches the signature of another customer, {other_id}."
        yield Reason(code="resembles_another", message=message, subject_id=other_id)
