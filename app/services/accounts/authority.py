"""Give people authority over an account, and take it away."""

from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time

from sqlalchemy import ColumnElement, Connection, or_, select, update

from app.domain.accounts.mandate import MOST_SIGNATORIES, Mandate
from app.domain.errors import Invalid, NotFound, Stale
from app.domain.profiles.profile import FEWEST_REFERENCES
from app.domain.terms import Method
from app.services.installation.bank import Bank
from app.services.profiles.revision import Effect
from app.storage.profiles.store import Enrolled
from app.storage.tables import authorities, samples, signatories

_FOR_EVER = date(9000, 1, 1)  # Banks write 9999-12-31 for no end, which overflows in time zones east of UTC.


def lasts_past(moment: datetime) -> ColumnElement[bool]:
    return or_(authorities.c.ends_at.is_(None), authorities.c.ends_at > moment)


def check_enough_references(enrolled: Enrolled, method: Method, field: str) -> None:
    """Radii come from the witnessed references, so `hausdorff` counts only those."""
    have = len(enrolled.profile.founders if method == "hausdorff" else enrolled.profile.counted)
    if have < FEWEST_REFERENCES[method]:
        message = f"{method} needs {FEWEST_REFERENCES[method]} different witnessed references; {enrolled.id} would have"
        raise Invalid("too_few_references", f"{message} {have}. Copies count once.", field)


def check_not_ended(bank: Bank, mandate: Mandate) -> None:
    if mandate.has_ended(bank.now().date()):
        message = (
            f"It ended on {mandate.valid_until}, so nobody could sign. Correct `valid_until`, or close the account."
        )
        raise Invalid("bad_mandate", message, "mandate")


def authorising(bank: Bank, account_id: str, method: Method, mandate: Mandate, new: Sequence[Enrolled] = ()) -> Effect:
    """Check the mandate. The effect links its people to the account, and ends everybody else's authority."""
    if len(mandate.signatories) > MOST_SIGNATORIES:
        raise Invalid("bad_mandate", f"An account has at most {MOST_SIGNATORIES} signatories.", "mandate")
    if fault := mandate.fault():
        raise Invalid("bad_mandate", fault, "mandate")
    known = {enrolled.id: enrolled for enrolled in new}
    try:
        people = [known.get(name) or bank.profiles.get(name) for name in mandate.signatories]
    except NotFound as error:
        raise Invalid(error.code, f"{error.message} Enrol them first.", "mandate") from None
    for enrolled in people:
        check_enough_references(enrolled, method, "mandate")
    versions = {enrolled.id: enrolled.version for enrolled in people if enrolled.id not in known}

    def effect(connection: Connection) -> None:
        if versions:  # The lock keeps an erasure from slipping in between.
            query = select(signatories.c.id, signatories.c.profile_version).where(signatories.c.id.in_(versions))
            rows = connection.execute(query.order_by(signatories.c.id).with_for_update(key_share=True))
            if {row.id: row.profile_version for row in rows} != versions:
                raise Stale
            _welcome_back(bank, connection, list(versions))
        begins = datetime.combine(mandate.valid_from, time(), UTC) if mandate.valid_from else bank.now()
        end_authorities(connection, account_id, max(begins, bank.now()))
        last_day = mandate.valid_until if mandate.valid_until and mandate.valid_until < _FOR_EVER else None
        ends_at = last_day and max(datetime.combine(last_day, time.max, UTC), bank.now())
        link = bank.database.upsert(authorities).on_conflict_do_update(
            index_elements=["account_id", "signatory_id"], set_={"ends_at": ends_at}
        )
        terms = {"account_id": account_id, "ends_at": ends_at}
        connection.execute(link, [{**terms, "signatory_id": name} for name in mandate.signatories])

    return effect


def end_authorities(connection: Connection, account_id: str, moment: datetime, besides: Collection[str] = ()) -> None:
    others = update(authorities).filter_by(account_id=account_id).where(authorities.c.signatory_id.not_in(besides))
    connection.execute(others.where(lasts_past(moment)), {"ends_at": moment})


def _welcome_back(bank: Bank, connection: Connection, people: list[str]) -> None:
    """A returning customer stops serving as an impostor in other people's profiles."""
    hosts = select(samples.c.signatory_id).where(samples.c.source_id.in_(people), samples.c.retired_at.is_(None))
    for host in connection.scalars(hosts.distinct()).all():
        bank.jobs.enqueue(connection, "screen", signatory_id=host)
