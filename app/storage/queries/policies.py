"""The policy's versions. Version 0 is the built-in default."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import Connection, func, insert, select

from app.domain.policy import Policy
from app.storage.records import POLICY
from app.storage.rows import POLICY_LOCK, take_turn
from app.storage.tables import policies

LATEST = select(func.coalesce(func.max(policies.c.version), 0))


class PolicyVersion(BaseModel):
    version: int
    policy: Policy


class Policies:
    def __init__(self) -> None:
        self._known = {0: Policy()}  # A version never changes.

    def at(self, connection: Connection, version: int) -> Policy:
        if version not in self._known:
            content = connection.execute(select(policies.c.content).filter_by(version=version)).scalar_one()
            self._known[version] = POLICY.read(content)
        return self._known[version]

    def current(self, connection: Connection, lock: bool = False) -> PolicyVersion:
        if lock:
            take_turn(connection, POLICY_LOCK)
        version = connection.execute(LATEST).scalar_one()
        return PolicyVersion(version=version, policy=self.at(connection, version))

    def add(self, connection: Connection, version: int, policy: Policy, now: datetime) -> None:
        connection.execute(
            insert(policies), {"version": version, "content": POLICY.as_text(policy), "approved_at": now}
        )
