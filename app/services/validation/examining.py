"""All of a validation that needs no lock: judge each signature, and look for its original."""

from collections.abc import Sequence
from typing import NamedTuple

from app.domain.policy import Policy
from app.domain.profiles.specimen import Specimen
from app.imaging.ink import Extraction
from app.services.examiner import Examiner
from app.services.profiles.originals import find_original
from app.services.validation.judging import Judged, Presentation, judge_signatures
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import images, snapshots
from app.storage.queries.snapshots import Snapshot


class Examined(NamedTuple):
    presented: Presentation
    policy: Policy
    judged: list[Judged]
    unclear: bool


def open_snapshot(ledger: Ledger, account_id: str) -> tuple[Snapshot, Policy]:
    with ledger.read() as connection:
        seen = snapshots.take(connection, account_id, ledger.now().date())
        policy = ledger.policies.at(connection, seen.policy_version)
    seen.account.check_open()
    return seen, policy


def examine(
    ledger: Ledger,
    examiner: Examiner,
    seen: Snapshot,
    policy: Policy,
    presented: Presentation,
    pages: Sequence[Extraction],
) -> Examined:
    mandate, stamps = seen.account.mandate(seen.account.version_on(ledger.now().date())), {}
    if facsimiles := [one for one in seen.account.arrangements.facsimiles if one.signatory_id in seen.signatories]:
        with ledger.read() as connection:
            inks = images.inks_of(connection, ledger.vault, [one.id for one in facsimiles])
        stamps = {one: Specimen.of(inks[one.id]) for one in facsimiles}
    judged = judge_signatures(examiner, seen, mandate, policy, presented, pages, stamps)
    with ledger.read() as connection:
        for one in judged:
            trace_ink(ledger, examiner, connection, seen, one)
    return Examined(presented, policy, judged, any(page.unclear for page in pages))


def trace_ink(ledger: Ledger, examiner: Examiner, connection: Connection, snapshot: Snapshot, one: Judged) -> None:
    if not one.stamp_id:
        one.original_id, one.novelty = find_original(
            ledger, examiner, connection, one.enrolled, snapshot.look_alikes, one.specimen
        )
