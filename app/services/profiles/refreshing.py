"""Store again what an older method or calibration derived. Until then, it is derived each time that it is read."""

from contextlib import suppress

from app.domain.errors import Stale
from app.domain.roles import SCHEDULER
from app.services.examiner import Examiner
from app.services.profiles.revision import revise
from app.storage.ledger import Ledger
from app.storage.queries import due, images, signatories

_IMAGES_AT_ONCE = 200


def refresh_profile(ledger: Ledger, examiner: Examiner, signatory_id: str) -> None:
    with ledger.read() as connection:
        if not due.old_profiles(examiner.profiles.recipe).includes(connection, signatory_id):
            return
    after, effect = revise(ledger, examiner, SCHEDULER, examiner.profiles.get(signatory_id), "new_version")
    with suppress(Stale), ledger.write() as connection:  # Whoever changed it meanwhile has stored it afresh.
        effect(connection)
        # Newer rules may find look-alikes and odd references that the older did not.
        ledger.jobs.enqueue(connection, "screen", signatory_id=signatory_id)
        if odd := [after.profile.references[index].id for index in after.profile.odd]:
            ledger.record(connection, SCHEDULER, "signatory.flagged", None, signatory_id, odd_references=odd)


def refresh_images(ledger: Ledger, signatory_id: str) -> None:
    with ledger.read() as connection:
        cipher = ledger.vault.find(connection, signatory_id)
        news = (
            images.recoded(connection, images.Owner(signatory_id, cipher, ledger.cipher), _IMAGES_AT_ONCE)
            if cipher
            else []
        )
    with ledger.write() as connection:
        more = len(news) == _IMAGES_AT_ONCE
        signatories.change(connection, signatory_id, image_recipe="" if more else images.RECIPE)
        images.store_recoded(connection, news)
        if more:
            ledger.jobs.enqueue(connection, "chore", rule="images", signatory_id=signatory_id)
