"""Has this very ink been shown before: by this signatory, by one who signs alike, or exactly so by anyone?"""

from collections.abc import Iterable

from app.domain.profiles.specimen import Specimen
from app.domain.validations.weighing import Novelty
from app.matching import copies
from app.services.examiner import Examiner
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.profiles.store import Enrolled
from app.storage.queries import images


def find_original(
    ledger: Ledger, examiner: Examiner, connection: Connection, enrolled: Enrolled, alike: Iterable[str], ink: Specimen
) -> tuple[str | None, Novelty]:
    """The sample, proposal or validation that first showed this ink, however many copies have come between."""
    owner = images.Owner(enrolled.id, enrolled.cipher, ledger.cipher)
    if exact := images.exact_original(connection, owner, ink.digest, anyones=examiner.compares_customers):
        return exact, "exact"
    remembered = list(images.remembered(connection, enrolled.id, enrolled.cipher))
    for other_id in alike if examiner.compares_customers else ():
        if other_id != enrolled.id and (cipher := ledger.vault.find(connection, other_id)):
            remembered += images.remembered(connection, other_id, cipher)
    index = copies.find_original(ink.strokes, ink.ink, [earlier for _, earlier in remembered])
    return (None, "new") if index is None else (remembered[index][0], "retouched")
