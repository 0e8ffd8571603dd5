"""Profiles: from the cache, else from their stored form, else derived again from the bitmaps."""

import logging
import threading
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cachetools import LRUCache
from cryptography.exceptions import InvalidTag
from sqlalchemy import Connection, bindparam, select, update

from app.domain.errors import Conflict, NotFound
from app.domain.profiles.profile import WITNESSED, Profile, Sample, derive
from app.domain.profiles.specimen import Specimen
from app.matching.calibration import Calibration
from app.matching.search.index import codes_of
from app.storage.database import Database
from app.storage.profiles.codec import decode_profile, encode_profile, recipe
from app.storage.queries.images import open_bitmap
from app.storage.rows import upsert
from app.storage.tables import data_keys, images, profiles, samples, signatories
from app.storage.vault import Cipher, Vault

_log = logging.getLogger(__name__)
_STORED = (
    select(
        signatories.c.profile_version, data_keys.c.wrapped, profiles.c.version, profiles.c.recipe, profiles.c.derived
    )
    .outerjoin_from(signatories, data_keys, data_keys.c.owner == signatories.c.id)
    .outerjoin(profiles, profiles.c.signatory_id == signatories.c.id)
    .where(signatories.c.id == bindparam("id"))
)
_SAMPLES = (
    select(samples, images.c.bitmap, signatories.c.profile_version)
    .join_from(samples, images)
    .join(signatories, signatories.c.id == samples.c.signatory_id)
    .where(samples.c.signatory_id == bindparam("id"), samples.c.retired_at.is_(None))
    .order_by(samples.c.id)
)
_SET_BALL = update(samples).where(samples.c.id == bindparam("sample"))


class Enrolled(NamedTuple):
    """A signatory's profile at one version, with the key to their images."""

    id: str
    version: int
    cipher: Cipher
    profile: Profile


class ProfileStore:
    def __init__(self, database: Database, vault: Vault, calibration: Calibration, cache_bytes: int) -> None:
        self._database, self._vault, self._calibration = database, vault, calibration
        self.recipe = recipe(calibration)
        self._cache = LRUCache[str, Enrolled](cache_bytes, getsizeof=_size)
        self._lock = threading.Lock()

    def get(self, signatory_id: str, version: int | None = None) -> Enrolled:
        """The current profile. The cache is trusted only for a `version` that the caller has just read."""
        if version is None:
            with self._database.read() as connection:
                version = connection.scalar(select(signatories.c.profile_version).filter_by(id=signatory_id))
        with self._lock:
            cached = self._cache.get(signatory_id)
        if cached and cached.version == version:
            return cached
        self.remember(enrolled := self._load(signatory_id))
        return enrolled

    def each(self, signatory_ids: Iterable[str]) -> Iterator[Enrolled]:
        """For a search among customers, which must not fail for one who was just erased or whose record is damaged."""
        for signatory_id in signatory_ids:
            try:
                yield self.get(signatory_id)
            except Conflict:
                continue
            except InvalidTag:
                _log.error("a profile is damaged, and is left out of searches", extra={"signatory_id": signatory_id})

    def remember(self, enrolled: Enrolled) -> None:
        with self._lock:
            if _size(enrolled) <= self._cache.maxsize:
                self._cache[enrolled.id] = enrolled

    def forget(self, signatory_id: str, unless_version: int | None = None) -> None:
        with self._lock:
            if (cached := self._cache.get(signatory_id)) and cached.version != unless_version:
                del self._cache[signatory_id]

    def sealed(self, enrolled: Enrolled) -> dict[str, Any]:
        """The profile's row, made before the transaction that saves it."""
        place = f"{enrolled.id}/{enrolled.version}"
        return {
            "signatory_id": enrolled.id,
            "version": enrolled.version,
            "recipe": self.recipe,
            "codes": enrolled.cipher.seal(f"codes/{place}", profile_codes(enrolled.profile)),
            "derived": enrolled.cipher.seal(f"profile/{place}", encode_profile(enrolled.profile)),
        }

    def save(self, connection: Connection, row: dict[str, Any], profile: Profile) -> None:
        new = upsert(connection, profiles)
        connection.execute(new.on_conflict_do_update(index_elements=["signatory_id"], set_=dict(new.excluded)), row)
        balls = zip(profile.references, profile.balls, strict=True)
        connection.execute(
            _SET_BALL, [{"sample": r.id, "rival_distance": r.rival_distance, **ball._asdict()} for r, ball in balls]
        )

    def _load(self, signatory_id: str) -> Enrolled:
        with self._database.read() as connection:
            row = connection.execute(_STORED, {"id": signatory_id}).first()
            if row is None:
                raise NotFound("signatory", signatory_id)
            current = (row.version, row.recipe) == (row.profile_version, self.recipe)
            truth = [] if current else connection.execute(_SAMPLES, {"id": signatory_id}).all()
        if row.wrapped is None or not (current or truth):
            raise Conflict("signatory_erased", f"The signatures of {signatory_id} have been erased.")
        cipher = self._vault.unwrap(signatory_id, row.wrapped)
        if current:
            derived = cipher.open(f"profile/{signatory_id}/{row.version}", row.derived)
            return Enrolled(signatory_id, row.version, cipher, decode_profile(derived))
        rebuilt = [
            Sample(
                s.id,
                s.label,
                s.origin,
                Specimen.of(open_bitmap(cipher, s.id, s.bitmap)),
                s.rival_distance,
                on_card=s.origin in WITNESSED and s.approved_by is None,
                confirmed=s.confirmed_by is not None,
            )
            for s in truth
        ]
        return Enrolled(signatory_id, truth[0].profile_version, cipher, derive(rebuilt, self._calibration))


def profile_codes(profile: Profile) -> bytes:
    specimens = [reference.specimen for reference in profile.references]
    return codes_of([s.sketch for s in specimens], [s.pattern for s in specimens], [b.radius for b in profile.balls])


def _size(enrolled: Enrolled) -> int:
    specimens = (sample.specimen for sample in enrolled.profile.samples)
    templates = enrolled.profile.template, enrolled.profile.templates.motions
    return sum(one.nbytes for one in templates if one) + sum(
        len(s.bitmap) + s.pattern.words.nbytes + 2000 for s in specimens
    )
