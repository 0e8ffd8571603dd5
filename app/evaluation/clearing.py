"""Labelled signatures written on generated cheques, sent as clearing images, and judged as a batch's items are."""

import zlib
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import cv2
import numpy as np

from app.domain.accounts.mandate import Mandate, check_mandate
from app.domain.policy import Policy
from app.domain.profiles.profile import Profile
from app.domain.profiles.specimen import Specimen
from app.domain.terms import Decision
from app.domain.validations.decision import decide, decide_unsigned
from app.domain.validations.readings import likelier_reading
from app.domain.validations.risk import Findings, Stake, stake_of
from app.domain.validations.verdict import judge
from app.evaluation.writers import Signature, Writer
from app.imaging.ink import Extraction, Reading, UnusableImage
from app.imaging.pipeline import extract
from app.matching.calibration import Calibration
from app.synthetic.cheques import DPI, cheque, clearing_image

GENUINE, FORGED = 8, 4  # Cheques of each writer.
_SIGNER = "signer"


class Cheque(NamedTuple):
    forged: bool
    page: Extraction | None  # None if the image was refused.


class Cleared(NamedTuple):
    forged: bool
    decision: Decision | None  # None if it failed.
    stake: Stake  # For an amount of 1.


def cheques_of(writer: Writer, references: int) -> list[Cheque]:
    """Signed with what follows the references."""
    labelled = [(False, one) for one in writer.genuine[references:][:GENUINE]] + [
        (True, one) for one in writer.forged[:FORGED]
    ]
    seed = zlib.crc32(f"{writer.set}/{writer.name}".encode())
    return [_read(forged, signature, seed + number) for number, (forged, signature) in enumerate(labelled)]


def clear(cheques: Sequence[Cheque], profile: Profile, calibration: Calibration, policy: Policy) -> list[Cleared]:
    return [_cleared(one, profile, calibration, policy) for one in cheques]


def _read(forged: bool, signature: Signature, seed: int) -> Cheque:
    ink = signature.specimen.ink
    grey = cv2.resize(
        ink.pixels.astype(np.float32), None, fx=DPI / ink.dpi, fy=DPI / ink.dpi, interpolation=cv2.INTER_AREA
    )
    try:
        read = extract(clearing_image(cheque([grey > 0.4], seed)), Reading("cheque"))
    except UnusableImage:
        return Cheque(forged, None)
    return Cheque(forged, read)


def _cleared(one: Cheque, profile: Profile, calibration: Calibration, policy: Policy) -> Cleared:
    if one.page is None:
        return Cleared(one.forged, None, Stake.whole(1))
    verdicts = [
        judge(Specimen.of(found.ink), profile, "strokes", calibration, findings=found.findings)
        for found in likelier_reading(one.page, [profile], calibration)
    ]
    sure, maybe = ([_SIGNER] * any(v.decision == wanted for v in verdicts) for wanted in ("accept", "review"))
    mandate = check_mandate(Mandate.any_one(_SIGNER), 1, date.min, sure, maybe, None, None)
    decision, reasons = (
        decide(verdicts, mandate, True, False, None, one.page.unclear)
        if verdicts
        else decide_unsigned(None, None, False, None, one.page.unclear)
    )
    found = Findings(decision, reasons, verdicts, "strokes", bool(verdicts), mandate.decision == "accept")
    return Cleared(one.forged, decision, stake_of(found, 1, policy))
