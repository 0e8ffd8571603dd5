"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

_CHUNK = 1 << 16
# A spreadsheet that splits at another mark than the comma misses our quotes, and starts a cell at each of those marks.
_FORMULA = re.compile(r"""(?:^|(?<=[;|\t\r\n]))(?=(?:[^\S\t\r\n]|")*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Without it, Excel takes UTF-8 for the local code page.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for cells in chain([list(map(_inert, columns))], ([_inert(row[column]) for column in columns] for row in rows)):
        writer.writerow(cells)
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _inert(value: object) -> object:
    """Text that would run as a formula gets an apostrophe. Numbers keep their sign."""
    return _FORMULA.sub("'", value) if isinstance(value, str) else value
