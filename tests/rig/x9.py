"""Write X9.100-187 cash letters. Positions count from 1, as in the standard."""

from typing import NamedTuple


class Cheque(NamedTuple):
    on_us: str
    cents: int
    front: bytes | None
    auxiliary: str = ""
    back: bytes = b"the back"
    processing_code: str = " "


def record(kind, fields, length=80):
    text = list(kind.ljust(length))
    for position, value in fields.items():
        text[position - 1 : position - 1 + len(value)] = value
    return "".join(text)


def view(image, back):
    key, signature = "KEY", "SIGNED"
    data = record("52", {}, 101) + f"{len(key):04}{key}{len(signature):05}{signature}{len(image):07}"
    return [(record("50", {32: str(int(back))}), b""), (data, image)]


def records(cheques, test=False):
    """Each as its text and the image bytes that follow, which are never transcoded."""
    yield record("01", {5: "T" if test else "P"}), b""
    yield from ((record(kind, {}), b"") for kind in ("10", "20"))
    count = cents = 0
    for count, cheque in enumerate(cheques, 1):
        cents += cheque.cents
        fields = {
            3: cheque.auxiliary.rjust(15),
            18: cheque.processing_code,
            19: "123456780",
            28: cheque.on_us.rjust(20),
        }
        yield record("25", fields | {48: f"{cheque.cents:010}", 58: f"{count:015}"}), b""
        yield from view(cheque.back, back=True)
        yield from view(cheque.front, back=False) if cheque.front else ()
    yield record("70", {3: f"{count % 10_000:04}", 7: f"{cents:012}"}), b""
    yield record("90", {9: f"{count:08}", 17: f"{cents:014}"}), b""
    yield record("99", {17: f"{count:08}", 25: f"{cents:016}"}), b""


def framed(parts, encoding="ascii"):
    for text, image in parts:
        yield (len(text) + len(image)).to_bytes(4) + text.encode(encoding) + image


def cash_letter(cheques, encoding="ascii", test=False):
    return b"".join(framed(records(cheques, test), encoding))
