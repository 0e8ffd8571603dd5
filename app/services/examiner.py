"""What a use case is handed if it compares signatures."""

from dataclasses import dataclass

from app.matching.calibration import Calibration
from app.storage.profiles.gallery import Gallery
from app.storage.profiles.store import ProfileStore


@dataclass(frozen=True)
class Examiner:
    calibration: Calibration
    profiles: ProfileStore
    gallery: Gallery
    compares_customers: bool  # Whether copies and look-alikes are sought among other people's signatures.
