"""Validate a document's signatures: the one path that the API and batches share."""

from app.domain.accounts.lockout import LockoutRule
from app.domain.errors import Stale
from app.domain.roles import Actor
from app.domain.validations.validation import Validation
from app.services.examiner import Examiner
from app.services.profiles.originals import find_original
from app.services.retries import OnCommit, nothing_more, until_fresh
from app.services.validation.concluding import conclude
from app.services.validation.judging import Presentation, judge_signatures, read_signatures
from app.services.validation.lockouts import weigh
from app.services.validation.recording import record
from app.storage.ledger import Ledger
from app.storage.queries import snapshots, validations


@until_fresh
def validate(
    ledger: Ledger,
    examiner: Examiner,
    rule: LockoutRule,
    actor: Actor,
    presented: Presentation,
    on_commit: OnCommit[Validation] = nothing_more,
) -> Validation:
    # With no transaction open: read the account and the ink, judge each signature, and look for its original.
    with ledger.read() as connection:
        seen = snapshots.take(connection, presented.account_id, ledger.now().date())
        policy = ledger.policies.at(connection, seen.policy_version)
    seen.account.check_open()
    signatures, unclear = read_signatures(presented)
    mandate = seen.account.mandate(seen.account.version_on(ledger.now().date()))
    judged = judge_signatures(examiner, seen, mandate, policy, presented, signatures)
    with ledger.read() as connection:
        for one in judged:
            one.original_id, one.novelty = find_original(
                ledger, examiner, connection, one.enrolled, seen.look_alikes, one.specimen
            )

    # Under the account's lock, so that requests sent at once cannot outrun the lockout or clear one cheque twice.
    with ledger.write() as connection:
        now = ledger.now()
        current = snapshots.take(connection, presented.account_id, now.date(), lock=True)
        current.account.check_open()
        if not current.gives_the_same_verdicts(seen):
            raise Stale
        for one in judged:
            if not (one.original_id or current.has_no_new_signatures(seen, one.enrolled.id)):
                one.original_id, one.novelty = find_original(
                    ledger, examiner, connection, one.enrolled, current.look_alikes, one.specimen
                )
        earlier = validations.presentations(
            connection, presented.account_id, presented.transaction_id, *presented.money
        )
        validation = conclude(
            examiner.calibration, rule, policy, current, actor, presented, judged, unclear, earlier, now
        )
        record(ledger, connection, actor, policy, current, validation, judged)
        weigh(ledger, connection, rule, actor, current, validation, [one.novelty for one in judged])
        on_commit(connection, validation)
    return validation
