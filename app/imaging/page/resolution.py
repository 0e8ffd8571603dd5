"""How large the signature was on paper. This never changes its pixels."""

from app.imaging.ink import UnusableImage

STANDARD_DPI = 300
POSSIBLE_INCHES = (0.1, 10.0)
USUAL_INCHES = (0.4, 5.0)
TYPICAL_INCHES = 2.0
LOWEST_SCAN_DPI = 97  # Cameras and editors write 72 or 96 whatever the size; the coarsest fax has 98.


def settle_dpi(length: float, given: float | None, tagged: float | None) -> tuple[float, bool]:
    """The file's resolution and whether it is assumed, for a signature `length` pixels of the file long."""
    if given is not None:
        if not _implies(length, given, POSSIBLE_INCHES):
            raise UnusableImage(
                "implausible_dpi",
                f"At {given:g} dpi the signature is under 3 mm or over 25 cm long. Correct `dpi`, or leave it out.",
            )
        return given, False
    if tagged is not None and tagged >= LOWEST_SCAN_DPI and _implies(length, tagged, POSSIBLE_INCHES):
        return round(tagged, 1), False  # PNG and BMP store dots a metre, so 300 comes back as 299.9994.
    return STANDARD_DPI if _implies(length, STANDARD_DPI, USUAL_INCHES) else length / TYPICAL_INCHES, True


def _implies(length: float, dpi: float, inches: tuple[float, float]) -> bool:
    return inches[0] * dpi <= length <= inches[1] * dpi
