"""Propose a newly witnessed reference, with what its approver should know."""

from collections.abc import Iterator

from sqlalchemy import insert, select

from app.domain.errors import Conflict, Invalid
from app.domain.profiles.specimen import Specimen
from app.domain.roles import Actor
from app.domain.terms import Reason
from app.domain.validations.verdict import judge
from app.imaging.ink import Reading
from app.services.accounts.signatories import signatory_row
from app.services.approvals import four_eyes as proposals
from app.services.approvals.changes import Change
from app.services.images.reading import read_sample
from app.services.installation.bank import Bank
from app.services.profiles.look_alikes import find_look_alikes, linked_to
from app.services.profiles.originals import find_original
from app.services.retries import OnCommit, nothing_more
from app.storage import tables
from app.storage.profiles.store import Enrolled
from app.storage.queries.images import image_row


def propose_reference(
    bank: Bank,
    actor: Actor,
    signatory_id: str,
    data: bytes,
    reading: Reading,
    note: str | None,
    on_commit: OnCommit[str] = nothing_more,
) -> Change:
    """The same signature proposed again, or a copy of it, gives the proposal that is already waiting."""
    enrolled, specimen = bank.profiles.get(signatory_id), read_sample(data, reading, "image")
    if specimen.mixed_with_print:
        raise Invalid("print_remains", "It could not be separated from print. Take it again on plain paper.", "image")
    known = enrolled.profile.samples
    if (index := specimen.original_among([sample.specimen for sample in known])) is not None:
        message = f"This is a copy of sample {known[index].id}, which is on record as {known[index].label}."
        raise Conflict("duplicate_sample", message, "image")
    alike = find_look_alikes(bank, [specimen], signatory_id, wait=True)
    warnings = list(_warnings(bank, enrolled, specimen, alike))
    with bank.database.write() as connection:
        # Under the person's lock, so that of two sent at once the second finds the first.
        if signatory_row(connection, signatory_id, lock=True).erased_at:
            raise Conflict("signatory_erased", f"The signatures of {signatory_id} have been erased.")
        others = {*alike, *linked_to(connection, signatory_id)}
        original_id = find_original(bank, connection, enrolled, others, specimen)
        waiting = select(tables.proposals).filter_by(signatory_id=signatory_id, status="pending", kind="add_reference")
        same_ink = select(tables.images.c.id).filter_by(signatory_id=signatory_id, original_id=original_id)
        row = connection.execute(waiting.where(tables.proposals.c.id.in_(same_ink))).first() if original_id else None
        if row is None:
            if original_id:
                message = f"This is a copy of a signature that is already on file ({original_id})."
                warnings.append(Reason(code="replay", message=message, subject_id=original_id))
            content = {"warnings": [warning.model_dump() for warning in warnings]}
            row = proposals.propose(
                bank, connection, actor, "add_reference", content, signatory_id=signatory_id, note=note
            )
            image = image_row(
                bank.cipher, enrolled.cipher, row.id, signatory_id, specimen, original_id or row.id, "reference"
            )
            connection.execute(insert(tables.images), image)
        on_commit(connection, row.id)
    return Change.of(row)


def _warnings(bank: Bank, enrolled: Enrolled, specimen: Specimen, alike: dict[str, bool]) -> Iterator[Reason]:
    if judge(specimen, enrolled.profile, "strokes", bank.calibration).score < 0:
        message = "It is more like a forgery than like this person's references. Check that it is their signature."
        yield Reason(code="inconsistent_reference", message=message)
    for name in filter(alike.get, alike):
        message = f"It matches the signature of another customer, {name}."
        yield Reason(code="resembles_another", message=message, subject_id=name)
