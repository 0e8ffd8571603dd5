"""The policy in force. Version 0 is the built-in default."""

from pydantic import BaseModel
from sqlalchemy import Connection, func, select

from app.domain.policy import Policy
from app.services.installation.bank import Bank
from app.storage.tables import policies

LATEST = select(func.coalesce(func.max(policies.c.version), 0))


class PolicyVersion(BaseModel):
    version: int
    policy: Policy


def policy_at(bank: Bank, connection: Connection, version: int) -> Policy:
    if version not in bank.policies:
        content = connection.execute(select(policies.c.content).filter_by(version=version)).scalar_one()
        bank.policies[version] = Policy.model_validate_json(content)
    return bank.policies[version]


def current_policy(bank: Bank, connection: Connection) -> PolicyVersion:
    version = connection.execute(LATEST).scalar_one()
    return PolicyVersion(version=version, policy=policy_at(bank, connection, version))


def read_policy(bank: Bank) -> PolicyVersion:
    with bank.database.read() as connection:
        return current_policy(bank, connection)
