import io
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.domain.errors import Invalid
from app.formats.cash_letter import CashLetter, is_cash_letter
from app.formats.on_us import DEFAULT_PATTERN, account_and_serial
from tests.rig.x9 import Cheque, cash_letter, framed, record, records, view

IMAGE = bytes(range(256))
CHEQUES = [Cheque("00123-456/0042", 12345, IMAGE), Cheque("999/", 5, b"second", auxiliary="000777")]


def read(data, pattern=DEFAULT_PATTERN):
    letter = CashLetter(io.BytesIO(data), pattern, "USD")
    return list(letter), letter.findings


@pytest.mark.parametrize("encoding", ["ascii", "cp037"])
@pytest.mark.parametrize("tail", [b"", b"\r\n", bytes(99)])
def test_each_cheque_gives_its_account_serial_amount_and_untouched_front_image(encoding, tail):
    items, findings = read(cash_letter(CHEQUES, encoding) + tail)
    assert [(i.account_id, i.transaction_id, i.amount, i.image, i.fault) for i in items] == [
        ("00123456", "42", Decimal("123.45"), IMAGE, None),
        ("999", "777", Decimal("0.05"), b"second", None),
    ]
    assert findings == []


@pytest.mark.parametrize(
    ("on_us", "parts"),
    [
        ("123456/", ("123456", "")),
        ("12 34-5/0101", ("12345", "0101")),
        ("7/123/55", ("123", "55")),
        ("123", ("123", "")),
    ],
)
def test_the_default_on_us_layout(on_us, parts):
    assert account_and_serial(on_us, DEFAULT_PATTERN) == parts


def test_a_bank_can_set_its_own_on_us_layout():
    [item], _ = read(cash_letter([Cheque("0042/123456/", 1, IMAGE)]), re.compile(r"(?P<serial>\d+)/(?P<account>\d+)/"))
    assert (item.account_id, item.transaction_id) == ("123456", "42")


def test_an_odd_field_or_a_missing_image_fails_that_item_alone_and_names_the_record():
    data = cash_letter([Cheque("12*45/", 1, IMAGE), Cheque("1/", 7777, IMAGE), Cheque("2/", 1, None), CHEQUES[0]])
    items, findings = read(data.replace(b"0000007777", b"00000077?7"))
    assert [item.fault and item.fault.code for item in items] == ["bad_on_us", "bad_field", "no_front_image", None]
    assert "Record 9 (type 25)" in items[1].fault.message
    assert [finding.code for finding in findings] == ["control_total"] * 3


def test_a_credits_image_is_not_taken_for_the_cheque_before_it():
    parts = list(records([Cheque("1/", 1, None)]))
    parts[-3:-3] = [(record("61", {}), b""), *view(b"a deposit slip", back=False)]
    [item], _ = read(b"".join(framed(parts)))
    assert item.image is None


def test_control_totals_that_disagree_are_reported_with_both_figures():
    _, [finding] = read(cash_letter(CHEQUES).replace(b"700002000000012350", b"700003000000099999"))
    assert "3 items for 999.99; it has 2 for 123.50" in finding.message


@settings(max_examples=400)
@given(st.data(), st.sampled_from(["ascii", "cp037"]))
def test_a_mutated_letter_is_read_or_refused_and_never_crashes(data, encoding):
    letter = bytearray(cash_letter(CHEQUES, encoding))
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(6, len(letter) - 1))
        new = data.draw(st.binary(max_size=4))
        letter[start : start + data.draw(st.sampled_from([len(new), len(new), 0, 30]))] = new
    assert is_cash_letter(bytes(letter))
    try:
        items, _ = read(bytes(letter))
    except Invalid as error:
        assert error.code in ("damaged_file", "truncated_file")
    else:
        assert all(item.fault or (item.account_id and item.amount >= 0 and item.image is not None) for item in items)


@given(st.integers(6, len(cash_letter(CHEQUES)) - 1))
def test_a_letter_cut_anywhere_is_refused(length):
    with pytest.raises(Invalid, match="cut"):
        read(cash_letter(CHEQUES)[:length])
