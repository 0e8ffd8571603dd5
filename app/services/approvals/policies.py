"""The policy in force, and a new one."""

from pydantic import Field

from app.domain.policy import Policy
from app.domain.proposals import Change, Proposal, Remark
from app.domain.roles import Actor
from app.matching.calibration import Calibration
from app.services.approvals.four_eyes import check_replaces, propose_change
from app.services.examiner import Examiner
from app.storage.database import Connection
from app.storage.ledger import Effect, Ledger
from app.storage.queries.policies import PolicyVersion


class PolicyProposal(Remark):
    policy: Policy = Field(description="The whole policy. What is left out goes back to its default.")


def read_policy(ledger: Ledger) -> PolicyVersion:
    with ledger.read() as connection:
        return ledger.policies.current(connection)


def propose_policy(ledger: Ledger, calibration: Calibration, actor: Actor, request: PolicyProposal) -> Change:
    request.policy.check_stricter_than(calibration.false_accept_rate)
    content = {"policy": request.policy, "replaces": read_policy(ledger).version}
    return propose_change(ledger, actor, "policy", content, note=request.note)


def adopting(ledger: Ledger, examiner: Examiner, actor: Actor, change: Proposal) -> Effect:
    policy: Policy = change.content["policy"]
    policy.check_stricter_than(examiner.calibration.false_accept_rate)

    def effect(connection: Connection) -> None:
        old = ledger.policies.current(connection, lock=True)
        check_replaces(change, old.version)
        ledger.policies.add(connection, old.version + 1, policy, ledger.now())
        if policy.exclusive_balls > old.policy.exclusive_balls:
            ledger.jobs.enqueue(connection, "sweep", rule="exclusive_balls", after="")
        if policy.ex_customer_impostors != old.policy.ex_customer_impostors:
            ledger.jobs.enqueue(connection, "sweep", rule="ex_customer_impostors", after="")
        ledger.jobs.enqueue(connection, "upkeep")

    return effect
