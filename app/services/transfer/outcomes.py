"""The signatures that the bank's own people have labelled, for `countersign calibrate --outcomes`."""

from collections.abc import Iterator

from app.domain.paging import Page, Paging, every_item
from app.domain.reasons import Why
from app.imaging.ink import Ink
from app.storage.ledger import Ledger
from app.storage.queries import images, samples, signatories, validations

_MOST = 24  # Of each label for one person, so that a busy account does not outweigh the rest.
_VOUCHED = ("witnessed", "imported", "contest", "clerk_forgery")  # What the service assumed by itself is no evidence.


def confirmed_outcomes(ledger: Ledger) -> Iterator[tuple[str, list[Ink], list[Ink]]]:
    """Each signatory's genuine signatures, the references first, and their forgeries."""

    def people(paging: Paging) -> Page[signatories.StoredSignatory]:
        with ledger.read() as connection:
            return signatories.page(connection, paging)

    for person in (one for one in every_item(people) if not one.erased_at):
        with ledger.read() as connection:
            labels = {s.id: s.label for s in samples.in_use(connection, person.id) if s.origin in _VOUCHED}
            # A reviewer's word counts where it was about the hand itself.
            for result, resolution in validations.reviewed_alone(connection, person.id, 2 * _MOST):
                if result.has(Why.doubtful):
                    labels[result.id] = "genuine" if resolution == "accept" else "forged"
            inks = images.inks_of(connection, ledger.vault, labels)
        clean = [(labels[one], inks[one]) for one in labels if one in inks and not inks[one].mixed_with_print]
        genuine, forged = ([ink for label, ink in clean if label == wanted] for wanted in ("genuine", "forged"))
        yield person.id, genuine[:_MOST], forged[:_MOST]
