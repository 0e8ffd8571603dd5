import io
import zipfile
from decimal import Decimal

import pytest

from app.domain.errors import Invalid, TooLarge
from app.formats import archive
from app.formats.manifest import Manifest, amount_of
from app.formats.zip_batch import ZipBatch
from tests.rig.signatures import zipped

CLEAN = "account,image,amount,currency,transaction_id\n007,a.png,1250.50,EUR,01\n008,scans/b.png,3,EUR,02\n"
IMAGES = {"a.png": b"A", "scans/b.png": b"B"}


def read(manifest, files=IMAGES):
    items = ZipBatch(io.BytesIO(zipped({"manifest.csv": manifest, **files})), "signature")
    return [i.fault.code if i.fault else (i.account_id, i.image, i.amount, i.currency, i.transaction_id) for i in items]


@pytest.mark.parametrize(
    "manifest",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("1250.50", "1.250,50"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("1250.50", '"1,250.50"').replace("007", '="007"').replace("EUR", " eur "),
        CLEAN.replace("account,image", "Account Number, IMAGE ").replace("transaction_id", "Transaction ID"),
        "Clearing, 3 May\n\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("scans/b.png", ".\\Scans\\B.PNG"),
    ],
    ids=["bom", "semicolons", "tabs", "quoted", "headings", "title", "sep", "windows path"],
)
def test_a_manifest_as_people_save_it_gives_the_same_items(manifest):
    assert read(CLEAN)[0] == ("007", b"A", Decimal("1250.50"), "EUR", "01")
    assert read(manifest) == read(CLEAN)


def test_a_zipped_folder_with_a_macs_clutter_gives_the_same_items():
    files = {f"May/{name}": data for name, data in {"list.csv": CLEAN, **IMAGES}.items()}
    batch = ZipBatch(io.BytesIO(zipped(files | {"__MACOSX/May/._list.csv": b"\0"})), "signature")
    assert [item.image for item in batch] == [b"A", b"B"]


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ("1,../a.png,1,EUR,", "bad_path"),
        ("1,/etc/hostname,1,EUR,", "bad_path"),
        ("1,c.png,1,EUR,", "image_missing"),
        ("1.23457E+11,a.png,1,EUR,", "bad_account"),
        ("1,a.png,1.250,EUR,", "ambiguous_amount"),
        ("1,a.png,12,50,EUR,9", "bad_row"),
        ("1,a.png,-5,EUR,", "bad_amount"),
        ("1,a.png,£5,EUR,", "bad_amount"),
    ],
)
def test_a_bad_row_fails_alone_with_its_cause(row, code):
    assert read(CLEAN + row, IMAGES | {"../a.png": b"outside"}) == [*read(CLEAN), code]


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.partition("\n")[2], "header row"),
        (CLEAN.replace("amount", "account"), "two columns"),
        (CLEAN.replace("a.png", '"a.png'), "quote"),
    ],
    ids=["utf-16", "no header", "column twice", "open quote"],
)
def test_a_manifest_that_cannot_be_read_is_refused_with_the_cause(manifest, words):
    with pytest.raises(Invalid, match=words):
        read(manifest)


@pytest.mark.parametrize(
    ("text", "amount"), [("1 250,5", "1250.5"), ("1'250.00", "1250"), ("€0.125", "0.125"), ("1,25,000.00", "125000")]
)
def test_amounts_are_exact(text, amount):
    assert amount_of(text, "EUR") == Decimal(amount)


def test_a_zip_past_its_limits_is_refused(monkeypatch):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("a.png", bytes(1 << 20))
    monkeypatch.setattr(archive, "_FREE_EXPANSION", 1 << 16)
    with pytest.raises(TooLarge, match="limit for its size"):
        ZipBatch(buffer, "signature")
    with pytest.raises(TooLarge, match="limit for its size"):
        read("account,image\n" + "1,a.png\n" * 400, {"a.png": bytes(10_000)})
    monkeypatch.setattr(archive, "MOST_ENTRIES", 2)
    with pytest.raises(TooLarge, match="entries"):
        read(CLEAN)


def test_a_link_out_of_a_folder_is_not_followed(tmp_path):
    (tmp_path / "secret").write_text("x")
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards" / "link.png").symlink_to(tmp_path / "secret")
    assert archive.Folder(tmp_path / "cards").names == []


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_name_is_found_in_either_encoding_that_zip_programs_use_without_saying(encoding):
    name = "Müller.png".encode(encoding)
    stand_in = "x" * len(name)
    data = zipped({"manifest.csv": "account,image\n1,Müller.png", stand_in: b"M"}).replace(stand_in.encode(), name)
    assert [item.image for item in ZipBatch(io.BytesIO(data), "signature")] == [b"M"]


def test_folders_written_with_backslashes_are_not_taken_for_files():
    data = zipped({"cards\\": b"", "cards\\1\\": b"", "cards\\1\\a.png": b"A"})
    assert archive.Zip(io.BytesIO(data)).names == ["cards/1/a.png"]


@pytest.mark.parametrize(
    "manifest",
    [
        "account,image" + "," * 200_000,
        "account,image" + "," * 20_000,
        CLEAN + '"\n",' * 20_000,
        CLEAN + "\n" * 5_000_001,
    ],
    ids=["bytes", "headings", "cells", "lines"],
)
def test_a_manifest_past_its_limits_is_refused(manifest):
    with pytest.raises(TooLarge, match="more than"):
        read(manifest)


def test_a_sheet_saved_with_all_its_empty_columns_is_read():
    assert read(CLEAN.replace("\n", "," * 16_379 + "\n")) == read(CLEAN)


@pytest.mark.parametrize("row", ["\n" * 25, "account,image\n"], ids=["empty", "headers"])
def test_rows_that_are_passed_over_have_a_limit_too(row):
    with pytest.raises(TooLarge, match="empty rows or repeated headers"):
        list(Manifest("m.csv", f"account,image\n{row * 70_000}".encode(), ()))
