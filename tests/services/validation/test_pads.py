"""The pen's timing, from the request to the stored trace and back."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import select

from app.imaging.files.pad import write_strokes
from app.imaging.ink import Trace
from app.storage.tables import images
from app.synthetic.browsers import throttled
from app.synthetic.pads import signed, traced_over
from app.synthetic.signatures import Signer
from tests.rig.caller import codes, ok, refused
from tests.rig.signatures import card, genuine

HAND = Signer(1)
pytestmark = pytest.mark.parametrize("database", ["sqlite"])


def pad(number):
    return write_strokes(signed(HAND, number))


def without(data, *fields):
    strokes = [
        [{k: v for k, v in point.items() if k not in fields} for point in one["points"]] for one in json.loads(data)
    ]
    return json.dumps(strokes).encode()


def open_account(teller, references, account="A", **files):
    return ok(teller.upload("/accounts", {"references": references, **files}, account_id=account, signatory_id=account))


def cues(answer):
    return {cue["name"]: cue for cue in answer["results"][0]["cues"]}


@pytest.fixture
def teller(branch):
    open_account(branch.teller, [pad(number) for number in range(4)])
    return branch.teller


def test_a_perfect_likeness_made_slowly_is_caught_by_its_timing_and_the_cues_say_so(teller):
    own, forged = teller.validate("A", pad(10)), teller.validate("A", write_strokes(traced_over(HAND, 0)))
    assert (own["decision"], own["results"][0]["channel"], forged["decision"]) == ("accept", "pressure", "reject")
    slow = cues(forged)["writing_time"]
    assert (slow["message"], slow["value"] > 2 * slow["usual"]) == ("It was written more slowly than usual.", True)
    for answer in own, forged:
        assert sum(cue["contribution"] for cue in cues(answer).values()) == pytest.approx(answer["score"])


def test_each_thing_that_a_browser_leaves_out_has_its_own_channel(teller):
    sent = {
        "pressure": write_strokes(throttled(signed(HAND, 10), 260)),
        "timing": without(pad(11), "pressure"),
        "drawing": without(pad(12), "time"),
    }
    for channel, data in sent.items():
        answer = teller.validate("A", data)
        assert answer["results"][0]["channel"] == channel
        assert ("pressure" in cues(answer), "rhythm" in cues(answer)) == (channel == "pressure", channel != "drawing")
        assert answer["decision"] == "accept" or (channel, answer["decision"]) == ("drawing", "review")


def test_paper_is_compared_with_paper_where_there_is_some_and_else_as_a_drawing(branch, teller):
    assert teller.validate("A", genuine(1, 10))["results"][0]["channel"] == "drawing"
    open_account(teller, card(2), "B")
    assert teller.validate("B", write_strokes(signed(Signer(2), 10)))["results"][0]["channel"] == "drawing"
    open_account(teller, [*card(3, 3), write_strokes(signed(Signer(3), 5))], "C")
    branch.bank.examiner.profiles.forget("C")  # So that it is read as stored.
    [paper], [timed] = (
        teller.validate("C", data)["results"] for data in (genuine(3, 10), write_strokes(signed(Signer(3), 11)))
    )
    assert [one["stroke_distance"] is not None for one in paper["references"]] == [True, True, True, False]
    assert (paper["channel"], timed["channel"]) == ("paper", "pressure")


@pytest.mark.parametrize("original", [1, 10])
@pytest.mark.parametrize(
    ("scale", "jitter"), [((1.7, 1.7, 1, 1), 0), ((1, 1, 1.15, 1), 0), ((1.1, 0.9, 0.9, 0.8), 1.0)]
)
def test_a_trace_sent_again_rescaled_retimed_or_jittered_is_a_replay(teller, original, scale, jitter):
    teller.validate("A", pad(10))
    rng = np.random.default_rng(0)
    strokes = [one * scale + rng.normal(0, jitter, one.shape) * (1, 1, 0, 0) for one in signed(HAND, original).strokes]
    answer = teller.validate("A", write_strokes(Trace.of(strokes)))
    assert ("replay" in codes(answer), answer["decision"] != "accept") == (True, True)


def test_a_contest_teaches_the_motion_too(branch, teller):
    first, second = (write_strokes(traced_over(HAND, number)) for number in range(2))
    open_account(teller, [pad(number) for number in range(20, 24)], "B")
    untaught = teller.validate("B", second)
    branch.teach(teller.validate("A", first), "forged")
    assert "forgers_motion" not in cues(untaught)
    assert cues(teller.validate("A", write_strokes(traced_over(HAND, 2))))["forgers_motion"]["contribution"] < 0
    slow = write_strokes(Trace.of([one * (1, 1, 1.9, 1) for one in signed(HAND, 12).strokes]))
    branch.teach(before := teller.validate("A", slow), "genuine")
    assert teller.validate("A", slow)["score"] > before["score"] + 2


def test_a_stranger_on_a_card_of_traces_is_set_aside(branch):
    references = [*(pad(number) for number in range(3)), write_strokes(signed(Signer(2), 0))]
    assert "inconsistent_reference" in codes(open_account(branch.teller, references), "warnings")
    assert branch.teller.validate("A", write_strokes(signed(Signer(2), 1)))["decision"] != "accept"


def test_the_speed_is_drawn_for_a_timed_signature_and_only_for_one(branch, teller):
    timed, drawn = (teller.validate("A", data) for data in (pad(10), without(pad(11), "time")))
    reply = branch.supervisor.request("GET", f"/images/{timed['results'][0]['id']}/speed")
    assert Image.open(io.BytesIO(reply.content)).size == (720, 300)
    assert refused(branch.supervisor.request("GET", f"/images/{drawn['results'][0]['id']}/speed")) == (409, "no_timing")
    pages = [branch.supervisor.request("GET", f"/validations/{one['id']}/dispute").text for one in (timed, drawn)]
    assert ['alt="Speed"' in page for page in pages] == [True, False]


def test_the_trace_is_kept_only_inside_the_encrypted_bitmap(branch, teller):
    [sample, *_] = branch.bank.examiner.profiles.get("A").profile.references
    assert sample.specimen.ink.trace.points == pytest.approx(signed(HAND, 0).points)
    [(sealed,)] = branch.rows(select(images.c.bitmap).filter_by(id=sample.id))
    assert sample.specimen.bitmap[-40:] not in sealed
    assert len(sealed) >= len(sample.specimen.bitmap)
