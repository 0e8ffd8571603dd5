"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

_CHUNK = 1 << 16


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Without it, Excel takes UTF-8 for the local code page.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)  # Quoted, in case it is split at semicolons.
    for cells in chain([columns], ([_inert(row[column]) for column in columns] for row in rows)):
        writer.writerow(cells)
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _inert(value: object) -> object:
    """Text that would run as a formula gets an apostrophe. Numbers keep their sign."""
    runs = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@", "\uff1d"))
    return f"'{value}" if runs else value
