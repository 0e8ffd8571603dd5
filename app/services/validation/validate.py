"""Validate a document's signatures: the one path that the API and batches share."""

from app.domain.accounts.lockout import LockoutRule
from app.domain.errors import Stale
from app.domain.roles import Actor
from app.domain.validations.validation import Validation
from app.services.examiner import Examiner
from app.services.retries import OnCommit, nothing_more, until_fresh
from app.services.validation.concluding import conclude
from app.services.validation.examining import examine, open_snapshot, trace_ink
from app.services.validation.judging import Presentation, read_pages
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
    seen, policy = open_snapshot(ledger, presented.account_id)
    examined = examine(ledger, examiner, seen, policy, presented, read_pages(presented))

    # Under the account's lock, so that requests sent at once cannot outrun the lockout or clear one cheque twice.
    with ledger.write() as connection:
        now = ledger.now()
        current = snapshots.take(connection, presented.account_id, now.date(), lock=True)
        current.account.check_open()
        if not current.gives_the_same_verdicts(seen):
            raise Stale
        for one in examined.judged:
            if not (one.original_id or current.has_no_new_signatures(seen, one.enrolled.id)):
                trace_ink(ledger, examiner, connection, current, one)
        earlier = validations.presentations(
            connection, presented.account_id, presented.transaction_id, *presented.money
        )
        validation = conclude(examiner.calibration, rule, current, actor, examined, earlier, now)
        record(ledger, connection, actor, current, validation, examined)
        weigh(ledger, connection, rule, actor, current, validation, [one.novelty for one in examined.judged])
        on_commit(connection, validation)
    return validation
