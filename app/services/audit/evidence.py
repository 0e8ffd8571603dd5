"""Show signature images and a dispute's whole evidence. Every view is audited before it is shown."""

from functools import cache
from typing import Any

import jinja2
from sqlalchemy import select

from app.domain.errors import Forbidden, NotFound
from app.domain.roles import Actor
from app.imaging.files.png import to_png
from app.imaging.ink import Ink
from app.matching.overlay import overlay
from app.services.approvals.changes import list_changes
from app.services.approvals.contests import list_contests
from app.services.approvals.four_eyes import ProposalFilter
from app.services.audit.events import AuditFilter, checkpoint, every_event
from app.services.images.reading import data_url
from app.services.installation.bank import Bank
from app.services.reviews.queue import read_review
from app.services.validation.history import ResultRecord, find_validation, read_validation
from app.storage.queries.images import read_ink
from app.storage.tables import results, samples, validations


def show_image(bank: Bank, actor: Actor, image_id: str) -> bytes:
    """The cleaned ink of a sample, a validation's result or a proposed reference, as PNG."""
    with bank.database.write() as connection:
        ink = read_ink(connection, bank.vault, image_id)
        on_account = select(validations.c.account_id).join(results).where(results.c.id == image_id)
        bank.record(connection, actor, "image.viewed", connection.scalar(on_account), image_id)
    return to_png(ink.pixels, ink.dpi)


def show_overlay(bank: Bank, actor: Actor, result_id: str) -> bytes:
    query = select(results, validations.c.account_id).join(validations).where(results.c.id == result_id)
    with bank.database.write() as connection:
        if (row := connection.execute(query).first()) is None:
            raise NotFound("result", result_id)
        if find_validation(connection, row.validation_id).is_withheld_from(actor):
            raise Forbidden("lockout", "During a lockout, only a reviewer sees where the strokes differ.")
        nearest = ResultRecord.model_validate_json(row.detail).nearest_sample_id
        questioned, reference = (read_ink(connection, bank.vault, name) for name in (result_id, nearest))
        bank.record(connection, actor, "image.viewed", row.account_id, result_id, over=nearest)
    return overlay(questioned.pixels, reference.pixels)


def dispute_page(bank: Bank, actor: Actor, validation_id: str) -> str:
    """One self-contained page, to print or to file."""
    validation = read_validation(bank, validation_id)
    references = [reference.sample_id for result in validation.results for reference in result.references]
    inks: dict[str, Ink] = {}
    with bank.database.write() as connection:
        for name in {*references, *(result.id for result in validation.results)}:
            try:
                inks[name] = read_ink(connection, bank.vault, name)
            except NotFound:  # Erased; the page says so.
                continue
        provenance = {row.id: row for row in connection.execute(select(samples).where(samples.c.id.in_(references)))}
        bank.record(connection, actor, "dispute.exported", validation.account_id, validation_id, images=sorted(inks))
    contests = list_contests(bank, ProposalFilter(validation_id=validation_id, limit=500)).items
    changes = list_changes(bank, actor, ProposalFilter(validation_id=validation_id, limit=500)).items
    subjects = [validation_id, *(result.id for result in validation.results), *(contest.id for contest in contests)]
    events = [event for subject in subjects for event in every_event(bank, AuditFilter(subject_id=subject))]
    facts: dict[str, Any] = {
        "validation": validation,
        "images": {name: data_url(to_png(ink.pixels)) for name, ink in inks.items()},
        "overlays": {
            result.id: data_url(overlay(inks[result.id].pixels, inks[result.nearest_sample_id].pixels))
            for result in validation.results
            if result.id in inks
        },
        "provenance": provenance,
        "review": read_review(bank, validation_id) if validation.decision == "review" else None,
        "contests": contests,
        "reversals": {change.contest_id: change for change in changes if change.status == "approved"},
        "events": sorted(events, key=lambda event: event.sequence),
        "checkpoint": checkpoint(bank),
    }
    return _template().render(facts)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("app.services.audit", "."), autoescape=True)
    environment.filters["utc"] = lambda moment: f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return environment.get_template("dispute.html")
