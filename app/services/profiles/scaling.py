"""Set each signatory's own scale from their first signatures that were paid, and that nobody disputed."""

from datetime import timedelta

from app.domain.profiles.scale import ENOUGH
from app.domain.validations.validation import Result
from app.matching.calibration import PAD_CHANNELS, Calibration
from app.services.examiner import Examiner
from app.storage.ledger import Ledger
from app.storage.queries import due, proposals, signatories

_AT_ONCE = 100


def with_unsettled_scale(ledger: Ledger) -> due.Due | None:
    rules = ledger.policy().learning
    return due.to_scale(ledger.now() - timedelta(days=rules.dispute_days)) if rules.own_scale else None


def settle_scale(ledger: Ledger, examiner: Examiner, signatory_id: str) -> None:
    signed_before = ledger.now() - timedelta(days=ledger.policy().learning.dispute_days)
    with ledger.write() as connection:
        person = signatories.among(connection, [signatory_id], lock=True)[signatory_id]
        history, through, last_day = list(person.history), person.scaled_through, person.scaled_on
        for one in due.next_to_scale(connection, signatory_id, signed_before, _AT_ONCE):
            through, day = one.ordinal, one.signed_at.date()
            level = _level(one.result, examiner.calibration)
            # One a day, so that a burst of forgeries cannot make a majority.
            counts = one.paid and one.is_new_ink and day != last_day and len(history) < ENOUGH
            if counts and level is not None and not proposals.is_contested(connection, signatory_id, one.validation_id):
                history, last_day = [*history, round(level, 2)], day
        settled = len(history) >= ENOUGH
        signatories.change(
            connection, signatory_id, history=history, scaled_through=None if settled else through, scaled_on=last_day
        )


def _level(result: Result, calibration: Calibration) -> float | None:
    """How far above the usual its score was, before any scale. None where the score says little of the hand."""
    references = sum(reference.stroke_distance is not None for reference in result.references)
    usual = calibration.ladder(result.channel).tier(references).usual_score
    if usual is None or not references or not result.learnable or result.channel in PAD_CHANNELS:
        return None
    return sum(cue.contribution for cue in result.cues if cue.name not in ("own_scale", "smoothness")) - usual
