import base64
import io
import math

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageOps

from app.synthetic.cheques import cheque
from app.synthetic.signatures import Signer
from tests.rig.caller import codes, ok, refused
from tests.rig.retouching import EDITS, retouched
from tests.rig.signatures import card, clearing_cheque, forgery, genuine


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def rescanned(data):
    image = Image.open(io.BytesIO(data)).convert("L").rotate(1.5, Image.Resampling.BILINEAR, True, fillcolor=255)
    return saved(image.resize((image.width * 4 // 5, image.height * 4 // 5)), "JPEG", quality=60)


def stamped(data):
    """In the pen's own colour, so that the separator cannot be sure of every pixel."""
    page = ImageOps.expand(Image.open(io.BytesIO(data)).convert("L"), 110, 255)
    stamp, (x, y) = Image.new("L", page.size, 255), (page.width // 2, page.height // 2)
    ImageDraw.Draw(stamp).rectangle((x - 150, y - 110, x + 150, y + 110), outline=0, width=4)
    ImageDraw.Draw(stamp).text((x, y), "RECEIVED", 0, anchor="mm", font_size=48)
    return saved(ImageChops.darker(page, stamp), "PNG")


@pytest.fixture
def teller(branch):
    branch.teller.open("A", 1)
    return branch.teller


def test_the_customer_is_accepted_and_a_forger_and_a_stranger_are_rejected(teller):
    own, forged, other = (teller.validate("A", image) for image in (genuine(1, 10), forgery(1), genuine(2, 0)))
    assert [answer["decision"] for answer in (own, forged, other)] == ["accept", "reject", "reject"]
    assert (codes(own), codes(forged)) == (["match"], ["mismatch"])
    assert teller.read(f"/validations/{own['id']}") == own
    assert list(teller.every("/accounts/A/validations", limit=2)) == [other, forged, own]
    assert teller.read("/accounts/A/validations", decision="accept")["items"] == [own]


def test_a_validation_explains_itself_with_cues_distances_and_an_overlay(teller):
    validation = teller.validate("A", genuine(1, 10))
    [result] = validation["results"]
    assert math.isfinite(validation["score"])
    assert result["thresholds"]["reject"] < result["thresholds"]["accept"] <= validation["score"]
    assert result["cues"]
    assert all(cue["message"] for cue in result["cues"])
    assert validation["manhattan_distance"] == min(r["manhattan_distance"] for r in result["references"]) > 0
    assert len(result["references"]) == 4
    assert Image.open(io.BytesIO(teller.get(f"/images/{result['id']}/overlay").content)).format == "PNG"


def test_hausdorff_accepts_inside_any_ball_and_scores_by_the_papers_radius(branch):
    branch.supervisor.open("A", 1, method="hausdorff", references=6)
    answers = [branch.teller.validate("A", image) for image in (*(genuine(1, n) for n in range(10, 14)), genuine(2, 0))]
    for answer in answers:
        balls = [(r["radius"], r["manhattan_distance"]) for r in answer["results"][0]["references"]]
        assert answer["score"] == max((radius - d) / (radius + 1) for radius, d in balls)
        assert answer["decision"] == ("accept" if any(d <= radius for radius, d in balls) else "reject")
    assert {answer["decision"] for answer in answers} == {"accept", "reject"}


def test_hausdorff_says_when_it_assumed_the_resolution(branch):
    branch.supervisor.open("A", 1, method="hausdorff")
    untagged = [saved(Image.fromarray(~Signer(1).genuine(number)), "PNG") for number in (10, 11)]
    assert "dpi_assumed" in codes(branch.teller.validate("A", untagged[0]))
    assert "dpi_assumed" not in codes(branch.teller.validate("A", untagged[1], dpi=300))


@pytest.mark.parametrize("copied", [bytes, rescanned])
def test_a_copy_of_a_reference_or_of_an_earlier_signature_goes_to_review_naming_the_original(teller, copied):
    first = teller.validate("A", genuine(1, 10))
    reference = first["results"][0]["references"][2]["sample_id"]
    for original, image in ((first["id"], genuine(1, 10)), (reference, genuine(1, 2))):
        copy = teller.validate("A", copied(image))
        assert (copy["decision"], codes(copy)[0], copy["reasons"][0]["subject_id"]) == ("review", "replay", original)


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("edit", EDITS)
def test_a_retouched_reference_or_paid_signature_is_a_replay(teller, edit):
    paid = [teller.validate("A", genuine(1, number)) for number in range(10, 14)]
    for original, number in ((paid[1]["id"], 11), (paid[0]["results"][0]["references"][2]["sample_id"], 2)):
        copy = teller.validate("A", retouched(1, number, edit))
        assert copy["decision"] != "accept"
        assert ("replay", original) in [(reason["code"], reason["subject_id"]) for reason in copy["reasons"]]


def test_a_replay_keeps_its_score_and_never_softens_a_reject(teller):
    first, second = (teller.validate("A", forgery(1)) for _ in range(2))
    assert (second["decision"], second["score"]) == ("reject", first["score"])
    assert "replay" in codes(second)


def test_an_exact_copy_is_found_beyond_the_signatures_searched_for_rescans(teller, monkeypatch):
    monkeypatch.setattr("app.storage.queries.images.REMEMBERED", 2)
    first, *_ = (teller.validate("A", genuine(1, number)) for number in range(10, 14))
    assert teller.validate("A", genuine(1, 10))["reasons"][0]["subject_id"] == first["id"]


def test_copies_and_forgeries_do_not_push_a_signature_out_of_the_search_for_rescans(teller, monkeypatch):
    monkeypatch.setattr("app.storage.queries.images.REMEMBERED", 2)
    first = teller.validate("A", genuine(1, 10))
    teller.validate("A", genuine(1, 11))
    teller.validate("A", *[genuine(1, 11)] * 3, *(forgery(1, number) for number in range(3)))
    assert first["id"] in [
        reason["subject_id"] for reason in teller.validate("A", rescanned(genuine(1, 10)))["reasons"]
    ]


def test_a_cheque_that_is_disowned_or_not_yet_cleared_is_not_accepted_by_coming_again(branch, teller):
    def present(number):
        return teller.validate("A", genuine(1, number), transaction_id=str(number), amount="10", currency="USD")

    teller.contest(present(10), "forged")
    branch.adopt(amounts={"USD": {"review_above": "0"}})
    for number, resolution in ((11, "reject"), (12, "accept")):
        ok(
            branch.supervisor.post(
                f"/reviews/{present(number)['id']}/resolution", {"resolution": resolution, "note": "."}
            )
        )
    present(13)
    branch.adopt()
    assert [present(number)["decision"] for number in (10, 11, 12, 13)] == ["review", "review", "accept", "review"]


def test_a_copy_is_found_on_the_signatorys_other_account(teller):
    mandate = {"signatories": ["P1"], "bands": [{"rules": [{"signatories": 1}]}]}
    ok(teller.post("/accounts", {"account_id": "B", "mandate": mandate}))
    cheque = {"transaction_id": "7", "amount": "10", "currency": "USD"}
    teller.validate("A", genuine(1, 10), **cheque)
    assert codes(teller.validate("B", genuine(1, 10), **cheque))[0] == "replay"


def test_one_cheque_at_the_counter_and_again_in_clearing_is_linked_unless_its_amount_changed(teller):
    first = teller.validate("A", genuine(1, 10), transaction_id="7", amount="10.00", currency="USD")
    again = teller.validate("A", rescanned(genuine(1, 10)), transaction_id="7", amount="10", currency="usd")
    assert (again["decision"], again["re_presented"]) == ("accept", first["id"])
    for other in ({"transaction_id": "7", "amount": "1000"}, {"transaction_id": "8", "amount": "10"}, {}):
        assert codes(teller.validate("A", genuine(1, 10), currency="USD", **other))[0] == "replay"


def test_an_idempotent_retry_gets_the_stored_answer_and_is_no_replay(branch, teller):
    first, second = (teller.validate("A", genuine(1, 10), key="once") for _ in range(2))
    assert first == second
    other = teller.upload("/accounts/A/validations", {"image": [genuine(1, 11)]}, "once")
    assert refused(other) == (422, "idempotency_key_reused")
    assert branch.counts()["validations"] == 1
    assert branch.system.validate("A", genuine(1, 11), key="once")["id"] != first["id"]  # Each caller has their own.


def test_a_clerks_forgery_or_a_copy_of_it_is_a_known_forgery(branch):
    skilled = forgery(1, error=0.3)
    branch.teller.open("A", 1, [skilled])
    for image in (skilled, rescanned(skilled)):
        answer = branch.teller.validate("A", image)
        assert answer["decision"] == "reject"
        assert "known_forgery" in codes(answer)


def test_json_with_base64_or_a_data_url_is_read_like_a_file(teller):
    text = base64.b64encode(genuine(1, 10)).decode()
    scores = {teller.validate("A", genuine(1, 10))["score"]}
    for image in (text, f"data:image/png;base64,{text}", [text]):
        scores.add(ok(teller.post("/accounts/A/validations", {"image": image}))["score"])
    assert len(scores) == 1
    assert refused(teller.post("/accounts/A/validations", {"image": "not base64!"})) == (422, "invalid_request")


def test_a_pads_strokes_open_an_account_and_are_validated(branch):
    def strokes(wobble):
        turns = [step / 12 for step in range(400)]
        points = [(40 + 12 * t + 25 * math.cos(t), 90 + (45 + wobble * math.sin(t / 3)) * math.sin(t)) for t in turns]
        return [{"minWidth": 1, "maxWidth": 2, "points": [{"x": x, "y": y, "time": 0} for x, y in points]}]

    ok(branch.teller.post("/accounts", {"account_id": "A", "references": [strokes(10), strokes(-10)]}))
    assert ok(branch.teller.post("/accounts/A/validations", {"image": strokes(10)}))["manhattan_distance"] == 0


def test_a_whole_cheque_is_validated_and_an_unsigned_one_is_rejected_with_no_numbers(teller):
    signed = teller.validate("A", clearing_cheque(1), document="cheque")
    assert signed["decision"] == "accept"
    assert signed["results"][0]["box"]["x"] > 500
    unsigned = teller.validate("A", clearing_cheque(), document="cheque")
    assert (unsigned["decision"], codes(unsigned)) == ("reject", ["signature_missing"])
    assert unsigned["score"] is unsigned["manhattan_distance"] is None


def test_a_whole_cheque_sent_as_a_signature_is_not_accepted_and_the_answer_says_what_to_send(teller):
    reply = teller.upload("/accounts/A/validations", {"image": [clearing_cheque(1)]})
    assert reply.json().get("decision") != "accept"
    assert "document=cheque" in reply.text


def test_ink_mixed_with_print_is_never_accepted_and_as_a_reference_does_not_count(branch, monkeypatch):
    monkeypatch.setattr("app.imaging.finish.quality.TOO_UNSURE", 0)
    teller, marked = branch.teller, [stamped(genuine(1, number)) for number in range(20, 24)]
    for account, references in (("A", [*card(1), marked[0]]), ("B", marked[:3])):
        opened = ok(teller.upload("/accounts", {"references": references}, account_id=account, signatory_id=account))
        assert "print_in_reference" in codes(opened, "warnings")
    [clean] = teller.validate("A", genuine(1, 10))["results"]
    assert (clean["decision"], clean["references"][4]["stroke_distance"]) == ("accept", None)
    for account, image, code in (("A", marked[3], "print_remains"), ("B", genuine(1, 10), "print_in_reference")):
        answer = teller.validate(account, image)
        assert answer["decision"] != "accept"
        assert code in codes(answer)
    assert refused(teller.upload("/signatories/A/references", {"image": [marked[2]]})) == (422, "print_remains")


def test_regions_cut_references_out_of_one_signature_card(branch):
    sheet = Image.new("1", (1000, 1600), 1)
    for row, data in enumerate(card(1)):
        sheet.paste(Image.open(io.BytesIO(data)), (50, 50 + 400 * row))
    regions = [f"0,{400 * row},1000,400" for row in range(4)]
    ok(branch.teller.upload("/accounts", {"references": [saved(sheet, "PNG")]}, account_id="A", region=regions))
    answer = branch.teller.validate("A", genuine(1, 10))
    assert (answer["decision"], len(answer["results"][0]["references"])) == ("accept", 4)


def test_an_unusable_file_or_field_is_refused_by_name_and_nothing_is_stored(branch, teller):
    before = branch.counts()
    blank = saved(Image.new("L", (400, 200), 255), "PNG")
    for image, fields, field in [
        (blank, {}, "image"),
        (b"", {}, "image"),
        (genuine(1, 10)[:200], {}, "image"),
        (genuine(1, 10), {"amount": "0e-3000000"}, "amount"),
        (genuine(1, 10), {"amount": "-1"}, "amount"),
        (genuine(1, 10), {"amount": "1,5"}, "amount"),
        (genuine(1, 10), {"region": "0,0,0,5"}, "region"),
        (genuine(1, 10), {"transaction_id": "a\0b"}, "transaction_id"),
    ]:
        reply = teller.upload("/accounts/A/validations", {"image": [image]}, **fields)
        assert (reply.status_code, reply.json()["errors"][0]["field"]) == (422, field)
    in_url = teller.upload("/accounts/A/validations?amount=9", {"image": [genuine(1, 10)]})
    assert in_url.json()["errors"][0]["field"] == "amount"
    assert refused(teller.upload("/accounts/B/validations", {"image": [blank]})) == (404, "account_not_found")
    assert branch.counts() == before


def test_an_extraction_shows_the_ink_and_its_box_and_stores_nothing(branch):
    caller, before = branch.teller, branch.counts()
    image = saved(cheque([Signer(1).genuine(10)], 2), "JPEG", quality=90)
    extracted = ok(caller.upload("/extractions", {"image": [image]}, document="cheque", preview="true"))
    [signature] = extracted["signatures"]
    ink = Image.open(io.BytesIO(base64.b64decode(signature["image"].partition(",")[2])))
    assert ink.width / ink.height == pytest.approx(signature["box"]["width"] / signature["box"]["height"], rel=0.1)
    assert extracted["preview"].startswith("data:image/jpeg")
    assert branch.counts() == before


def test_a_comparison_gives_both_directions_where_they_are_attained_and_the_odd_one_out(branch):
    answer = ok(branch.teller.upload("/comparisons", {"images": [genuine(1, 0), genuine(2, 0), genuine(1, 1)]}))
    assert (answer["odd_one_out"], len(answer["pairs"])) == (1, 3)
    for pair in answer["pairs"]:
        both = [pair[way]["distance"] for way in ("forward", "backward")]
        assert (pair["maximum"], pair["sum"]) == (max(both), sum(both))
        source, target = pair["forward"]["source"], pair["forward"]["target"]
        assert abs(source["x"] - target["x"]) + abs(source["y"] - target["y"]) == both[0]
    assert refused(branch.teller.upload("/comparisons", {"images": card(1, 1)})) == (422, "invalid_request")
