"""Show signature images and a dispute's whole evidence. Every view is audited before it is shown."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache

import jinja2

from app.domain.errors import Conflict, Forbidden, NotFound, Refusal
from app.domain.proposals import ProposalFilter
from app.domain.roles import Actor
from app.domain.validations.review import Side
from app.domain.validations.validation import Result
from app.imaging.files.png import to_png
from app.imaging.ink import Ink
from app.matching import dynamics
from app.matching.dynamics.chart import speed_chart
from app.matching.overlay import overlay
from app.services.audit.events import AuditFilter, checkpoint, every_event
from app.services.images.reading import data_url, show_page
from app.storage.ledger import Ledger
from app.storage.queries import cheques, images, proposals, reviews, samples, validations
from app.storage.queries.cheques import Sides


def show_image(ledger: Ledger, actor: Actor, image_id: str) -> bytes:
    """The cleaned ink of a sample, a validation's result or a proposed reference, as PNG."""
    with ledger.write() as connection:
        ink = images.read_ink(connection, ledger.vault, image_id)
        ledger.record(connection, actor, "image.viewed", validations.account_of_result(connection, image_id), image_id)
    return to_png(ink.pixels, ink.dpi)


def show_overlay(ledger: Ledger, actor: Actor, result_id: str) -> bytes:
    with ledger.write() as connection:
        if (validation := validations.with_result(connection, result_id)).is_withheld_from(actor):
            raise Forbidden("lockout", "During a lockout, only a reviewer sees where the strokes differ.")
        [nearest] = (result.nearest_sample_id for result in validation.results if result.id == result_id)
        questioned, reference = (images.read_ink(connection, ledger.vault, one) for one in (result_id, nearest))
        ledger.record(connection, actor, "image.viewed", validation.account_id, result_id, over=nearest)
    return overlay(questioned.pixels, reference.pixels)


def show_speed(ledger: Ledger, actor: Actor, result_id: str) -> bytes:
    with ledger.write() as connection:
        if (validation := validations.with_result(connection, result_id)).is_withheld_from(actor):
            raise Forbidden("lockout", "During a lockout, only a reviewer sees how the pen's speed differs.")
        [result] = (result for result in validation.results if result.id == result_id)
        inks = images.inks_of(connection, ledger.vault, [result_id, *(one.sample_id for one in result.references)])
        if not (motions := _motions(result, inks)):
            raise Conflict(
                "no_timing", "This signature and its references were not both timed by a pad, or are erased."
            )
        ledger.record(connection, actor, "image.viewed", validation.account_id, result_id, speed=True)
    return speed_chart(motions[0], motions[1:])


def show_cheque(ledger: Ledger, actor: Actor, review_id: str, side: Side) -> bytes:
    """As JPEG."""
    with ledger.write() as connection:
        review, sides = (
            reviews.find(connection, review_id, ledger.now()),
            cheques.read(connection, ledger.vault, review_id),
        )
        if not getattr(sides, side):
            raise NotFound("image", f"{side} of {review_id}")
        ledger.record(connection, actor, "image.viewed", review.account_id, review_id, side=side)
    return _picture(sides, side)


def dispute_page(ledger: Ledger, actor: Actor, validation_id: str) -> str:
    """One self-contained page, to print or to file."""
    about_it = ProposalFilter(validation_id=validation_id, limit=500)
    with ledger.write() as connection:
        validation = validations.find(connection, validation_id)
        references = [reference.sample_id for result in validation.results for reference in result.references]
        shown = images.inks_of(connection, ledger.vault, {*references, *(result.id for result in validation.results)})
        inks = {image_id: ink.pixels for image_id, ink in shown.items()}  # The page says which have been erased.
        provenance = samples.among(connection, references)
        contests = [one.as_contest() for one in proposals.page(connection, "contest", about_it).items]
        changes = [one.as_change() for one in proposals.page(connection, "change", about_it).items]
        review = reviews.get(connection, validation_id, ledger.now())
        sides = cheques.read(connection, ledger.vault, validation_id)
        ledger.record(connection, actor, "dispute.exported", validation.account_id, validation_id, images=sorted(inks))
    subjects = [validation_id, *(result.id for result in validation.results), *(contest.id for contest in contests)]
    events = [event for subject in subjects for event in every_event(ledger, AuditFilter(subject_id=subject))]
    whole = {}
    for side in review.sides if review else ():
        with suppress(Refusal):  # A back that no viewer can show.
            whole[side] = data_url(_picture(sides, side), "image/jpeg")
    return _template().render(
        whole=whole,
        validation=validation,
        images={image_id: data_url(to_png(pixels)) for image_id, pixels in inks.items()},
        overlays={
            r.id: data_url(overlay(inks[r.id], inks[r.nearest_sample_id])) for r in validation.results if r.id in inks
        },
        speeds={r.id: data_url(speed_chart(m[0], m[1:])) for r in validation.results if (m := _motions(r, shown))},
        provenance=provenance,
        review=review,
        contests=contests,
        reversals={change.contest_id: change for change in changes if change.status == "approved"},
        events=sorted(events, key=lambda event: event.sequence),
        checkpoint=checkpoint(ledger),
    )


def _picture(sides: Sides, side: Side) -> bytes:
    return show_page(getattr(sides, side) or b"", sides.page if side == "front" else None, side)


def _motions(result: Result, inks: Mapping[str, Ink]) -> list[dynamics.Motion]:
    """Its own, and then those of the references that it was timed against. Empty unless there are both."""
    compared = [one.sample_id for one in result.references if one.stroke_distance is not None]
    own, *theirs = (
        dynamics.describe(ink.trace) if (ink := inks.get(one)) and ink.trace else None for one in (result.id, *compared)
    )
    return [own, *filter(None, theirs)] if own and any(theirs) else []


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("app.services.audit", "."), autoescape=True)
    environment.filters["utc"] = lambda moment: f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return environment.get_template("dispute.html")
