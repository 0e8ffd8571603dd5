"""Write every open account's mandates and labelled samples, in the form that `import` reads."""

from collections.abc import Callable, Iterator

from sqlalchemy import Connection, select

from app.domain.accounts.mandate import in_force, to_come
from app.domain.roles import Actor
from app.formats.cards import AccountCard, CardHolder, CardImage, Provenance
from app.imaging.files.png import to_png
from app.services.accounts.signatories import signatory_row
from app.services.accounts.viewing import mandates_of
from app.services.installation.bank import Bank
from app.storage.database import AnyRow
from app.storage.paging import page_of
from app.storage.queries.images import read_ink
from app.storage.tables import accounts, samples

Write = Callable[[str, bytes], None]


def export_cards(bank: Bank, actor: Actor, write_image: Write) -> Iterator[AccountCard]:
    with bank.database.write() as connection:
        bank.record(connection, actor, "profiles.exported")
    cursor: str | None = ""
    while cursor is not None:
        with bank.database.read() as connection:
            rows, cursor = page_of(connection, select(accounts).filter_by(closed_at=None), accounts.c.id, cursor, 100)
        for row in rows:
            mandates = mandates_of(row)
            today = bank.now().date()
            mandates = [mandates[version - 1] for version in (in_force(mandates, today), *to_come(mandates, today))]
            with bank.database.read() as connection:
                people = dict.fromkeys(name for mandate in mandates for name in mandate.signatories)
                holders = [_holder(bank, connection, signatory_row(connection, name), write_image) for name in people]
            yield AccountCard(account_id=row.id, method=row.method, mandates=mandates, signatories=holders)


def _holder(bank: Bank, connection: Connection, person: AnyRow, write_image: Write) -> CardHolder:
    # An ex-customer's ink stays where it can be erased.
    own = select(samples).filter_by(signatory_id=person.id, retired_at=None).where(samples.c.origin != "ex_customer")
    images = []
    for sample in connection.execute(own.order_by(samples.c.id)).all():
        ink, name = read_ink(connection, bank.vault, sample.id), f"images/{sample.id}.png"
        write_image(name, to_png(ink.pixels, ink.dpi))
        facts = {
            field: value for field, value in (sample._asdict() | vars(ink)).items() if field in Provenance.model_fields
        }
        images.append(CardImage(image=name, label=sample.label, provenance=Provenance(**facts)))
    return CardHolder(id=person.id, name=person.name, legal_hold=person.legal_hold, samples=images)
