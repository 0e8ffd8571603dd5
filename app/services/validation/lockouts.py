"""Weigh each validation against its account and its signatories, forgive what a person finds genuine, and lift."""

from app.domain.accounts.account import Account
from app.domain.accounts.lockout import Lockout, LockoutRule, locked_until
from app.domain.reasons import Why
from app.domain.roles import Actor
from app.domain.validations.validation import Validation
from app.domain.validations.weighing import Novelty, follows_the_person, weight_of
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import accounts, signatories
from app.storage.queries.snapshots import Snapshot

Lockouts = dict[str | None, Lockout]  # By signatory, and the account's own under None.


def weigh(
    ledger: Ledger,
    connection: Connection,
    rule: LockoutRule,
    actor: Actor,
    snapshot: Snapshot,
    validation: Validation,
    novelties: list[Novelty],
) -> None:
    now = validation.created_at
    before: Lockouts = {None: snapshot.account.lockout, **{k: v.lockout for k, v in snapshot.signatories.items()}}
    after = dict(before)
    # During a lockout only rejections count, or the time that it ends would reveal the score.
    weighed = [
        (weight_of(result, novelty, bool(validation.batch_id)), result)
        for result, novelty in zip(validation.results, novelties, strict=True)
        if result.decision == "reject" or not validation.has(Why.lockout)
    ]
    # Credits first, so that they cannot cancel the strikes of this same document.
    for weight, result in sorted(weighed, key=lambda pair: pair[0]):
        for holder in (None, result.signatory_id) if follows_the_person(result) else (None,):
            after[holder] = after[holder].after(weight, validation.id, now, rule)
    _store(connection, validation.account_id, before, after)
    if started := [new.until for key, new in after.items() if new.holds(now, rule) > before[key].holds(now, rule)]:
        ledger.record(connection, actor, "lockout.started", validation.account_id, until=str(started[0]))


def forgive(
    ledger: Ledger, connection: Connection, rule: LockoutRule, actor: Actor, account: Account, validation: Validation
) -> None:
    """The account must have been read under its lock."""
    people = signatories.among(connection, {result.signatory_id for result in validation.results}, lock=True)
    before: Lockouts = {None: account.lockout, **{person.id: person.lockout for person in people.values()}}
    after = {holder: lockout.forgiving(validation.id, rule) for holder, lockout in before.items()}
    _store(connection, account.id, before, after)
    if locked_until(before.values(), ledger.now(), rule) and not locked_until(after.values(), ledger.now(), rule):
        ledger.record(connection, actor, "lockout.lifted", account.id, validation_id=validation.id)


def lift_lockout(ledger: Ledger, actor: Actor, account_id: str) -> None:
    with ledger.write() as connection:
        account = accounts.find(connection, account_id, lock=True)
        accounts.set_lockout(connection, account_id, Lockout())
        for signatory_id in sorted(account.signatories_on(ledger.now().date())):
            signatories.set_lockout(connection, signatory_id, Lockout())
        ledger.record(connection, actor, "lockout.lifted", account_id)


def _store(connection: Connection, account_id: str, before: Lockouts, after: Lockouts) -> None:
    for signatory_id, lockout in after.items():
        if lockout != before[signatory_id]:
            (signatories if signatory_id else accounts).set_lockout(connection, signatory_id or account_id, lockout)
