"""A facsimile's image."""

from app.domain.profiles.specimen import Specimen
from app.storage.ledger import Effect, Ledger
from app.storage.profiles.store import Enrolled
from app.storage.queries import images


def storing_stamp(ledger: Ledger, enrolled: Enrolled, image_id: str, stamp: Specimen) -> Effect:
    """It is remembered like a reference, so that it is a `replay` wherever it is not authorised."""
    owner, image = (
        images.Owner(enrolled.id, enrolled.cipher, ledger.cipher),
        images.NewImage(image_id, stamp, image_id, "reference"),
    )
    return lambda connection: images.add(connection, owner, image)
