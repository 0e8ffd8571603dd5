import io
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.domain.errors import Invalid
from app.formats.cash_letter import CashLetter, PayingBank
from app.formats.x9_records import is_cash_letter
from tests.rig.x9 import Cheque, cash_letter, framed, record, records, view

IMAGE = bytes(range(256))
CHEQUES = [Cheque("00123-456/0042", 12345, IMAGE), Cheque("999/", 5, b"second", auxiliary="000777")]


def read(data, pattern=None, accounts=(), routing_numbers=()):
    letter = CashLetter(io.BytesIO(data), PayingBank("USD", accounts.__contains__, routing_numbers, pattern))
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


SEQUENCE = f"{1:015}"


@pytest.mark.parametrize(
    ("on_us", "parts"),
    [
        ("123456/", ("123456", SEQUENCE)),
        ("12 34-5/0101", ("12345", "101")),
        ("7/123/055", ("123", "55")),
        ("123", ("123", SEQUENCE)),
        ("0101/123456789/", ("123456789", "101")),
        ("0102 123456789/", ("123456789", "102")),
        ("0103/123456789/20", ("123456789", "103")),
        ("123456789/20", ("123456789", SEQUENCE)),
        ("123456789/****", ("123456789", SEQUENCE)),
        ("123456789/01*1", ("123456789", SEQUENCE)),
        ("**** 123456789/", ("123456789", SEQUENCE)),
    ],
)
def test_the_default_on_us_layout(on_us, parts):
    [item], _ = read(cash_letter([Cheque(on_us, 1, IMAGE)]))
    assert (item.account_id, item.transaction_id) == parts


def test_a_space_that_may_end_a_serial_or_group_the_account_is_settled_by_the_accounts_that_exist():
    data = cash_letter([Cheque("0102 123456/", 1, IMAGE)])
    assert read(data, accounts=["0102123456"])[0][0].account_id == "0102123456"
    assert "may mean account 123456 or 0102123456" in read(data, accounts=["0102123456", "123456"])[0][0].fault.message


def test_a_pattern_can_put_the_branch_into_the_account():
    pattern = re.compile(r"\d{4}(?P<routing>\d{4})\d:(?P<account>\d+)/(?P<serial>\d+)")
    [item], _ = read(cash_letter([Cheque("777/0042", 1, IMAGE)]), pattern)
    assert (item.account_id, item.transaction_id) == ("5678777", "42")


def test_another_banks_cheque_is_not_validated_or_else_the_mixture_is_reported():
    data = cash_letter(CHEQUES).replace(b"123456780", b"021000021", 1)
    items, findings = read(data, routing_numbers=["123456780"])
    assert ([item.fault and item.fault.code for item in items], findings[0].code) == (
        ["other_bank", None],
        "other_bank",
    )
    items, findings = read(data)
    assert ([item.fault for item in items], findings[0].code) == ([None, None], "several_routing_numbers")


@pytest.mark.parametrize(
    ("place", "header", "code"),
    [(1, ("10", {3: "00"}), "preliminary"), (2, ("20", {3: "00"}), "preliminary")],
)
def test_nothing_is_validated_from_a_preliminary_letter(place, header, code):
    parts = list(records(CHEQUES))
    parts[place] = record(*header), b""
    items, findings = read(b"".join(framed(parts)))
    assert [item.fault.code for item in items] + [finding.code for finding in findings] == [code] * 3


@pytest.mark.parametrize("other_view", [{3: "1", 32: "006"}, {3: "0", 32: "000"}, {3: "2", 32: "000"}])
def test_the_whole_front_is_taken_and_not_a_snippet_or_a_stand_in(other_view):
    parts = list(records(CHEQUES[:1]))
    parts[4:4] = [(record("50", other_view), b""), view(b"not the front", back=False)[1]]
    assert read(b"".join(framed(parts)))[0][0].image == IMAGE


def test_blank_lengths_and_little_endian_ones_are_read():
    parts = [(text.replace("0003KEY00006SIGNED", " " * 9), image) for text, image in records(CHEQUES)]
    swapped = b"".join(one[3::-1] + one[4:] for one in framed(parts))
    assert is_cash_letter(swapped)
    assert read(swapped) == read(b"".join(framed(parts))) == read(cash_letter(CHEQUES))


@pytest.mark.parametrize(
    ("count", "cents", "codes"),
    [(1, 5, []), (2, 5, []), (3, 5, []), (4, 5, []), (2, 10, ["totals_unchecked"]), (11, 5, ["control_total"])],
    ids=["cheques", "credits", "addenda", "both", "credit's amount", "wrong"],
)
def test_a_bundle_may_count_its_credits_and_addenda_as_items(count, cents, codes):
    parts = list(records(CHEQUES[1:]))
    parts[-3] = record("70", {3: f"{count:04}", 7: f"{cents:012}"}), b""
    parts[3:4] = [(record("61", {}), b""), parts[3], (record("26", {}), b""), (record("28", {}), b"")]
    assert [finding.code for finding in read(b"".join(framed(parts)))[1]] == codes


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
