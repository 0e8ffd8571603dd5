"""Give people authority over an account, and take it away."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from app.domain.accounts.mandate import MOST_SIGNATORIES, Mandate
from app.domain.errors import Invalid, NotFound, Stale
from app.domain.profiles.profile import FEWEST_REFERENCES
from app.domain.roles import Actor
from app.domain.terms import Method
from app.storage.database import Connection
from app.storage.ledger import Effect, Ledger
from app.storage.profiles.store import Enrolled, ProfileStore
from app.storage.queries import accounts, samples, signatories

_FOR_EVER = date(9000, 1, 1)  # Banks write 9999-12-31 for no end, which overflows in time zones east of UTC.


def check_enough_references(enrolled: Enrolled, method: Method, field: str) -> None:
    """Radii come from the witnessed references, so `hausdorff` counts only those."""
    have = len(enrolled.profile.witnessed if method == "hausdorff" else enrolled.profile.counted)
    if have < FEWEST_REFERENCES[method]:
        message = f"{method} needs {FEWEST_REFERENCES[method]} different witnessed references; {enrolled.id} would have"
        raise Invalid("too_few_references", f"{message} {have}. Copies count once.", field)


def authorising(
    ledger: Ledger,
    profiles: ProfileStore,
    account_id: str,
    method: Method,
    mandate: Mandate,
    new: Sequence[Enrolled] = (),
) -> Effect:
    """Check the mandate. The effect links its people to the account, and ends everybody else's authority."""
    if len(mandate.signatories) > MOST_SIGNATORIES:
        raise Invalid("bad_mandate", f"An account has at most {MOST_SIGNATORIES} signatories.", "mandate")
    if fault := mandate.fault():
        raise Invalid("bad_mandate", fault, "mandate")
    known = {enrolled.id: enrolled for enrolled in new}
    try:
        people = [known.get(signatory_id) or profiles.get(signatory_id) for signatory_id in mandate.signatories]
    except NotFound as error:
        raise Invalid(error.code, f"{error.message} Enrol them first.", "mandate") from None
    for enrolled in people:
        check_enough_references(enrolled, method, "mandate")
    versions = {enrolled.id: enrolled.version for enrolled in people if enrolled.id not in known}

    def effect(connection: Connection) -> None:
        now = ledger.now()
        if versions:  # The lock keeps an erasure from slipping in between.
            if {
                s.id: s.profile_version for s in signatories.among(connection, versions, lock=True).values()
            } != versions:
                raise Stale
            # A returning customer stops serving as an impostor in other people's profiles.
            for holder_id in samples.holders_of(connection, list(versions)):
                ledger.jobs.enqueue(connection, "screen", signatory_id=holder_id)
        begins = datetime.combine(mandate.valid_from, time(), UTC) if mandate.valid_from else now
        accounts.end_authorities(connection, account_id, max(begins, now))
        last_day = mandate.valid_until if mandate.valid_until and mandate.valid_until < _FOR_EVER else None
        ends_at = max(datetime.combine(last_day, time.max, UTC), now) if last_day else None
        accounts.authorise(connection, account_id, mandate.signatories, ends_at)

    return effect


def close_account(ledger: Ledger, actor: Actor, account_id: str) -> None:
    """The retention period starts for whoever this leaves with no account."""
    with ledger.write() as connection:
        if not (account := accounts.find(connection, account_id, lock=True)).closed_at:
            accounts.close(connection, account_id, ledger.now())
            for signatory_id in {one for mandate in account.mandates for one in mandate.signatories}:
                ledger.jobs.enqueue(connection, "screen", signatory_id=signatory_id)
            ledger.record(connection, actor, "account.closed", account_id)
