"""Weigh each validation against its account and its signatories, and forgive what a person finds genuine."""

from collections.abc import Mapping

from sqlalchemy import Connection, Table, bindparam, select, update

from app.domain.accounts.lockout import Lockout, follows_the_person, weight_of
from app.domain.roles import Actor
from app.services.installation.bank import Bank
from app.services.validation.history import ValidationRecord
from app.storage.queries.validating import Standing
from app.storage.tables import accounts, signatories

_UPDATE = {table: update(table).where(table.c.id == bindparam("row")) for table in (accounts, signatories)}
Lockouts = Mapping[tuple[Table, str], Lockout]


def weigh(bank: Bank, connection: Connection, actor: Actor, standing: Standing, validation: ValidationRecord) -> None:
    now, rule, account = validation.created_at, bank.lockout_rule, (accounts, validation.account_id)
    before = {account: standing.lockout} | {(signatories, name): standing.lockout_of(name) for name in standing.people}
    after = dict(before)
    weights = [
        (
            weight_of(result, sum(r.stroke_distance is not None for r in result.references), bool(validation.batch_id)),
            result,
        )
        for result in validation.results
    ]
    for weight, result in sorted(weights, key=lambda pair: pair[0]):  # No signature pays for another beside it.
        for holder in (account, (signatories, result.signatory_id)) if follows_the_person(result) else (account,):
            after[holder] = after[holder].after(weight, validation.id, now, rule)
    _store(connection, before, after)
    if started := [new.until for key, new in after.items() if new.holds(now, rule) > before[key].holds(now, rule)]:
        bank.record(connection, actor, "lockout.started", validation.account_id, until=str(started[0]))


def forgive(bank: Bank, connection: Connection, actor: Actor, validation: ValidationRecord) -> None:
    holders = [(accounts, validation.account_id)]
    holders += [(signatories, name) for name in sorted({result.signatory_id for result in validation.results})]
    locked = (select(table.c.lockout).filter_by(id=name).with_for_update(key_share=True) for table, name in holders)
    before = {
        holder: Lockout.model_validate(connection.scalar(query)) for holder, query in zip(holders, locked, strict=True)
    }
    now, rule = bank.now(), bank.lockout_rule
    after = {holder: lockout.forgiving(validation.id, rule) for holder, lockout in before.items()}
    _store(connection, before, after)
    if any(one.holds(now, rule) for one in before.values()) and not any(one.holds(now, rule) for one in after.values()):
        bank.record(connection, actor, "lockout.lifted", validation.account_id, validation_id=validation.id)


def _store(connection: Connection, before: Lockouts, after: Lockouts) -> None:
    for (table, name), lockout in after.items():
        if lockout != before[table, name]:
            connection.execute(_UPDATE[table], {"row": name, "lockout": lockout.model_dump(mode="json")})
