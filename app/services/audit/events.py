"""Read the sealed audit log: whole for auditors, and as a feed of outcomes for bank systems."""

import json
from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, Field

from app.domain.paging import Limit
from app.domain.reasons import Trait, Why
from app.domain.roles import Actor, Permission
from app.domain.terms import Identifier, Line, Strict
from app.formats.spreadsheet import csv_lines
from app.storage.ledger import Ledger
from app.storage.profiles.gallery import ERASED, PROFILE_CHANGED
from app.storage.queries import events
from app.storage.queries.events import Event

FEED = (
    *("validation.decided", "review.resolved", "account.opened", "account.closed", "lockout.started", "lockout.lifted"),
    *(f"{family}.{outcome}" for family in ("contest", "change") for outcome in ("proposed", "approved", "declined")),
    *("contest.reversed", PROFILE_CHANGED, "signatory.flagged", ERASED, "batch.finished"),
    *("disposition.changed", "item.failed", "item.retried", "facsimile.withdrawn"),
)


class Events(BaseModel):
    items: list[Event]
    next_cursor: int = Field(description="Store it, and send it as `cursor` next time, even after an empty page.")


class FeedFilter(Strict):
    cursor: Annotated[int, Field(ge=0, lt=2**63)] = Field(0, description="Events after this one.")
    limit: Limit = 100


class AuditFilter(FeedFilter):
    account_id: Identifier | None = None
    subject_id: Identifier | None = None
    action: Identifier | None = None
    actor: Line | None = None


def read_audit(ledger: Ledger, wanted: FeedFilter, actions: tuple[str, ...] = ()) -> Events:
    ledger.audit_log.seal()
    with ledger.read() as connection:
        head, filters = ledger.audit_log.head(connection).sequence, wanted.model_dump(exclude={"cursor", "limit"})
        items = events.between(connection, wanted.cursor, head, wanted.limit, actions, **filters)
    return Events(
        items=items, next_cursor=items[-1].sequence if len(items) == wanted.limit else max(head, wanted.cursor)
    )


def read_feed(ledger: Ledger, actor: Actor, wanted: FeedFilter) -> Events:
    page = read_audit(ledger, wanted, FEED)
    for detail in (event.detail for event in page.items):
        if detail.get("kind") == "policy":
            del detail["content"]  # The feed's readers may not know the amounts that draw attention.
        if Why.lockout in detail.get("reasons", ()) and not actor.may(Permission.oversee):
            detail["reasons"] = [code for code in detail["reasons"] if code not in Why.that(Trait.TELLS)]
    return page


def every_event(ledger: Ledger, wanted: AuditFilter) -> Iterator[Event]:
    wanted = wanted.model_copy(update={"limit": 500})
    while True:
        yield from (page := read_audit(ledger, wanted)).items
        if len(page.items) < wanted.limit:
            return
        wanted = wanted.model_copy(update={"cursor": page.next_cursor})


def audit_csv(ledger: Ledger, wanted: AuditFilter) -> Iterator[str]:
    rows = ({**one.model_dump(mode="json"), "detail": json.dumps(one.detail)} for one in every_event(ledger, wanted))
    return csv_lines(list(Event.model_fields), rows)


def checkpoint(ledger: Ledger) -> str:
    ledger.audit_log.seal()
    with ledger.read() as connection:
        return str(ledger.audit_log.head(connection))
