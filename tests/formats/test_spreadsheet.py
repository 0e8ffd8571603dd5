import csv
import io

from hypothesis import example, given
from hypothesis import strategies as st

from app.formats.spreadsheet import csv_lines


@given(st.text('=+-@;,|\t\r\n "x1', max_size=12), st.sampled_from(",;\t|"))
@example("x;=1+1;", ";")
def test_no_cell_is_a_formula_whichever_mark_the_spreadsheet_splits_at(text, delimiter):
    written = "".join(csv_lines(["a", "b", "c"], [{"a": 1, "b": text, "c": "z"}])).removeprefix("\ufeff")
    cells = [cell for row in csv.reader(io.StringIO(written, newline=""), delimiter=delimiter) for cell in row]
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)


def test_plain_text_and_negative_numbers_are_left_alone():
    assert "".join(csv_lines(["a", "b"], [{"a": -1.5, "b": "A-1; b=2"}])).endswith('-1.5,"A-1; b=2"\r\n')
