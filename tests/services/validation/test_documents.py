"""Cards at enrolment, and what doubt about an image does to a decision."""

import io
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

from app.imaging import pipeline
from app.imaging.ink import Extraction, Reading
from app.imaging.pipeline import extract
from app.synthetic.cards import card as specimen_card
from tests.imaging.specimens import saved
from tests.imaging.test_card import one_above_another, specimens
from tests.rig.caller import codes, ok, refused
from tests.rig.signatures import card, clearing_cheque, forgery, genuine

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


def overprinted(data):
    page = Image.new("L", (1000, 420), 255)
    page.paste(Image.open(io.BytesIO(data)), (90, 90))
    ImageDraw.Draw(page).text((130, 150), "FOR EXAMPLE HOLDINGS", 0, font_size=44)
    return saved(page.point(lambda level: 255 * (level > 127)))


def open_with(teller, files, **fields):
    return teller.upload("/accounts", {"references": files}, account_id="A", **fields)


def test_one_card_enrols_all_its_specimens(branch):
    ok(open_with(branch.teller, [saved(specimen_card(specimens(4, 1))[0], "JPEG")], document="card"))
    answer = branch.teller.validate("A", genuine(1, 10))
    assert (answer["decision"], len(answer["results"][0]["references"])) == ("accept", 4)


def test_a_card_with_two_people_lets_neither_in_as_the_other(branch):
    sheet = saved(specimen_card(specimens(2, 1) + specimens(2, 2))[0], "JPEG")
    assert "inconsistent_reference" in codes(ok(open_with(branch.teller, [sheet], document="card")), "warnings")
    assert "accept" not in {branch.teller.validate("A", genuine(signer, 10))["decision"] for signer in (1, 2)}


def test_an_empty_card_too_many_specimens_and_several_sent_as_one_are_refused(branch):
    empty, full = (saved(specimen_card(specimens(count))[0], "JPEG") for count in (0, 5))
    assert refused(open_with(branch.teller, [empty], document="card")) == (422, "no_specimens")
    assert refused(open_with(branch.teller, [full] * 3, document="card")) == (422, "too_many_samples")
    assert refused(open_with(branch.teller, [saved(one_above_another(specimens(3)))])) == (422, "one_signature_needed")


def test_a_mismatch_under_print_goes_to_a_person_and_still_counts_towards_a_lockout(branch, monkeypatch):
    monkeypatch.setattr("app.imaging.finish.quality.SOME_UNSURE", 0)
    branch.teller.open("A", 1)
    for stranger in range(2, 7):
        answer = branch.teller.validate("A", overprinted(genuine(stranger, 0)))
        assert answer["decision"] == "review"
        assert answer["score"] < answer["results"][0]["thresholds"]["reject"]
    assert "lockout" in codes(branch.teller.validate("A", genuine(1, 10)))


def test_a_cheque_that_may_be_signed_goes_to_a_reviewer_who_can_pay_it(branch, monkeypatch):
    branch.teller.open("A", 1)
    assert codes(branch.teller.validate("A", clearing_cheque(), document="cheque")) == ["signature_missing"]
    unsure = lambda *given: replace(pipeline.extract(*given), unclear=True)  # noqa: E731
    monkeypatch.setattr("app.services.images.reading.extract", unsure)
    answer = branch.teller.validate("A", clearing_cheque(), document="cheque")
    assert (answer["decision"], codes(answer)) == ("review", ["signature_unclear"])
    resolved = ok(
        branch.supervisor.post(
            f"/reviews/{answer['id']}/resolution", {"resolution": "accept", "note": "Faint, but hers."}
        )
    )
    assert resolved["resolution"] == "accept"


def test_print_that_cleaning_misses_counts_for_nothing_once_two_references_share_it(branch, monkeypatch):
    monkeypatch.setattr("app.imaging.pen.crops.FOREIGN_CELLS", 10**6)  # As if the locator were blind to it.
    opened = ok(open_with(branch.teller, [overprinted(data) for data in card(1)], signatory_id="S"))
    assert codes(opened, "warnings").count("shared_print") == 4
    branch.bank.examiner.profiles.forget("S")  # So that it is read as stored.
    with_print, without = (
        branch.teller.validate("A", wrap(forgery(1, number, 1.0))) for number, wrap in enumerate((overprinted, bytes))
    )
    assert with_print["decision"] != "accept"
    assert with_print["score"] < without["score"] + 1
    assert branch.teller.validate("A", overprinted(genuine(1, 10)))["decision"] != "reject"


def test_the_references_decide_whether_two_words_on_a_cheque_are_one_name_or_two_signatures(branch, monkeypatch):
    def read_as(parts, whole):
        found = [extract(data, Reading()).signatures[0] for data in (*parts, whole)]
        page = Extraction(1, 1, tuple(found[:-1]), as_one=found[-1])
        monkeypatch.setattr("app.services.validation.judging.read_file", lambda *_: page)
        return [result["decision"] for result in branch.teller.validate("one", b"cheque")["results"]]

    branch.teller.open("one", 8)
    assert read_as([genuine(5, 0), genuine(6, 0)], genuine(8, 10)) == ["accept"]
    assert read_as([genuine(8, 11), genuine(6, 1)], genuine(5, 1)) == ["accept", "reject"]
