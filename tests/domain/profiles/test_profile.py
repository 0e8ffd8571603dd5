from contextlib import suppress
from functools import cache
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from app.domain.errors import Conflict
from app.domain.profiles.balls import fit_balls, sibling_radii
from app.domain.profiles.profile import Sample, derive, fix
from app.domain.profiles.specimen import Specimen
from app.domain.validations.verdict import judge
from app.imaging.ink import Ink
from app.matching.calibration import load_calibration
from app.synthetic.signatures import DPI, Signer

CALIBRATION = load_calibration()
IMAGES = 12
images, ids = st.integers(0, IMAGES - 1), count()


@cache
def specimen(number):
    """Any of them may be given either label."""
    pixels = Signer(1).genuine(number) if number < 8 else Signer(1).forgery(number, error=(number - 7) / 2)
    return Specimen.of(Ink(pixels, DPI))


def sample(number, label, origin):
    return Sample(f"s{next(ids)}", label, origin, specimen(number))


def decision(one, profile, method="hausdorff"):
    return judge(one, profile, method, CALIBRATION).decision


class Events(RuleBasedStateMachine):
    """Contests, reversals, new references and retirements, in any order."""

    @initialize(references=st.lists(st.integers(0, 7), min_size=2, max_size=4), clerks=st.sets(st.integers(8, 11)))
    def open(self, references, clerks):
        self.samples = []
        card = [sample(n, "genuine", "witnessed") for n in references]
        self.apply(card + [sample(n, "forged", "clerk_forgery") for n in sorted(clerks)])

    def apply(self, added, retired=()):
        with suppress(Conflict):
            self.samples = fix(self.samples, added, retired)
            self.profile = derive(self.samples, CALIBRATION)

    @rule(number=images, origin=st.sampled_from(["contest", "witnessed", "learned"]))
    def confirm_genuine(self, number, origin):
        self.apply([sample(number, "genuine", origin)])

    @rule(number=images)
    def confirm_forged(self, number):
        before = self.profile
        self.apply([sample(number, "forged", "contest")])
        radii = {r.id: ball.radius for r, ball in zip(before.references, before.balls, strict=True)}
        assert all(b.radius <= radii[r.id] for r, b in zip(self.profile.references, self.profile.balls, strict=True))

    @rule(place=st.integers(0, 100))
    def retire_or_reverse(self, place):
        self.apply([], [self.samples[place % len(self.samples)].id])

    @invariant()
    def genuine_samples_are_inside_and_forgeries_outside(self):
        for known in self.samples:
            assert decision(known.specimen, self.profile) == ("accept" if known.label == "genuine" else "reject")

    @invariant()
    def strokes_rejects_the_latest_forgery_and_not_the_latest_reference(self):
        assert all(decision(f.specimen, self.profile, "strokes") == "reject" for f in self.profile.forgeries[-1:])
        assert decision(self.profile.references[-1].specimen, self.profile, "strokes") != "reject"

    @invariant()
    def radii_are_finite_and_not_negative(self):
        assert all(0 <= ball.radius < 2000 for ball in self.profile.balls)

    @invariant()
    def no_image_has_both_labels(self):
        genuine, forged = (
            {s.specimen.digest for s in side} for side in (self.profile.references, self.profile.forgeries)
        )
        assert genuine
        assert not genuine & forged


TestEvents = Events.TestCase
TestEvents.settings = settings(max_examples=25, stateful_step_count=10)


def test_a_duplicate_counts_once_and_leaves_the_radii_as_they_were():
    card = [sample(number, "genuine", "witnessed") for number in range(3)]
    plain, doubled = (derive(samples, CALIBRATION) for samples in (card, [*card, sample(0, "genuine", "witnessed")]))
    assert doubled.balls[:3] == plain.balls
    assert doubled.counted == (0, 1, 2)


def test_the_forgery_bound_applies_after_the_factor_and_a_contained_ball_is_marked_but_kept():
    between = [[0, 10, 40], [10, 0, 35], [40, 35, 0]]
    assert sibling_radii(between, [0, 1, 2]) == [10, 10, 35]
    assert sibling_radii(between, [0, 1]) == [10, 10, 10]  # An added reference does not earn its own.
    balls = fit_balls(between, [10, 10, 35], 2.0, [[99], [6], [99]], [None, None, 41])
    assert balls == [(20, False), (5, True), (20, False)]
