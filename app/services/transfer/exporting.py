"""Write every open account's mandates and labelled samples, in the form that `import` reads."""

from collections.abc import Callable, Iterator

from app.domain.accounts.account import Account
from app.domain.accounts.arrangements import Facsimile
from app.domain.paging import Page, Paging, every_item
from app.domain.roles import Actor
from app.formats.cards import AccountCard, CardFacsimile, CardHolder, CardImage, Provenance
from app.imaging.files.pad import write_strokes
from app.imaging.files.png import to_png
from app.storage.ledger import Ledger
from app.storage.queries import accounts, images, samples, signatories

Write = Callable[[str, bytes], None]


def export_cards(ledger: Ledger, actor: Actor, write_image: Write) -> Iterator[AccountCard]:
    def open_accounts(paging: Paging) -> Page[Account]:
        with ledger.read() as connection:
            return accounts.page(connection, paging, only_open=True)

    with ledger.write() as connection:
        ledger.record(connection, actor, "profiles.exported")
    for account in every_item(open_accounts):
        mandates = account.mandates_from(ledger.now().date())
        people = dict.fromkeys(one for mandate in mandates for one in mandate.signatories)
        holders = [_holder(ledger, signatory_id, write_image) for signatory_id in people]
        stamps = [one for one in account.arrangements.facsimiles if one.signatory_id in people]
        yield AccountCard(
            account_id=account.id,
            method=account.method,
            mandates=mandates,
            signatories=holders,
            facsimiles=[_facsimile(ledger, one, write_image) for one in stamps],
            remotely_created=account.arrangements.remotely_created,
        )


def _facsimile(ledger: Ledger, stamp: Facsimile, write_image: Write) -> CardFacsimile:
    with ledger.read() as connection:
        ink, path = images.read_ink(connection, ledger.vault, stamp.id), f"images/{stamp.id}.png"
    write_image(path, to_png(ink.pixels, ink.dpi))
    provenance = Provenance(
        **{key: value for key, value in vars(ink).items() if key in Provenance.model_fields},
        origin="witnessed",
        vouched_by=stamp.proposed_by,
        approved_by=stamp.approved_by,
        made_by=None,
        added_at=stamp.approved_at,
        rival_distance=None,
    )
    return CardFacsimile(signatory_id=stamp.signatory_id, limit=stamp.limit, image=path, provenance=provenance)


def _holder(ledger: Ledger, signatory_id: str, write_image: Write) -> CardHolder:
    written = []
    with ledger.read() as connection:
        person = signatories.find(connection, signatory_id)
        # An ex-customer's ink stays where it can be erased.
        for sample in (one for one in samples.in_use(connection, signatory_id) if one.origin != "ex_customer"):
            ink, path = images.read_ink(connection, ledger.vault, sample.id), f"images/{sample.id}.png"
            write_image(path, to_png(ink.pixels, ink.dpi))
            trace = None
            if ink.trace:
                write_image(trace := f"images/{sample.id}.json", write_strokes(ink.trace))
            facts = {key: value for key, value in (dict(sample) | vars(ink)).items() if key in Provenance.model_fields}
            written.append(CardImage(image=path, label=sample.label, provenance=Provenance(**facts), trace=trace))
    return CardHolder(id=person.id, name=person.name, legal_hold=person.legal_hold, samples=written)
