"""Store again what an older method or calibration derived. Until then, it is derived each time that it is read."""

from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Select, select, update

from app.domain.errors import Stale
from app.domain.roles import SCHEDULER
from app.services.installation.bank import Bank
from app.services.profiles.revision import revise
from app.storage.queries.images import RECIPE, recoded
from app.storage.tables import images, profiles, signatories

_IMAGES_AT_ONCE = 200


def with_old_profiles(bank: Bank, connection: Connection) -> Select[Any]:
    return select(signatories.c.id).join(profiles).where(profiles.c.recipe != bank.profiles.recipe)


def with_old_images(bank: Bank, connection: Connection) -> Select[Any]:
    return select(signatories.c.id).filter_by(erased_at=None).where(signatories.c.image_recipe != RECIPE)


def refresh_profile(bank: Bank, signatory_id: str) -> None:
    with bank.database.read() as connection:
        if not connection.scalar(with_old_profiles(bank, connection).where(signatories.c.id == signatory_id)):
            return
    with suppress(Stale):  # Whoever changed it meanwhile has stored it afresh.
        _, effect = revise(bank, SCHEDULER, bank.profiles.get(signatory_id), "new_version")
        with bank.database.write() as connection:
            effect(connection)


def refresh_images(bank: Bank, signatory_id: str) -> None:
    old = select(images).filter_by(signatory_id=signatory_id).where(images.c.recipe != RECIPE)
    with bank.database.read() as connection:
        cipher, rows = bank.vault.find(connection, signatory_id), connection.execute(old.limit(_IMAGES_AT_ONCE)).all()
    news = {row.id: recoded(bank.cipher, cipher, row) for row in rows if cipher}
    with bank.database.write() as connection:
        # The person first, as everywhere.
        done = {"image_recipe": RECIPE if len(rows) < _IMAGES_AT_ONCE else ""}
        connection.execute(update(signatories).filter_by(id=signatory_id), done)
        for image_id, values in news.items():
            connection.execute(update(images).filter_by(id=image_id), values)
        if len(rows) == _IMAGES_AT_ONCE:
            bank.jobs.enqueue(connection, "chore", rule="images", signatory_id=signatory_id)
