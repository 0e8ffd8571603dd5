from datetime import UTC, datetime

import pytest

from app.domain.accounts.mandate import MandateOutcome
from app.domain.reasons import Why
from app.domain.terms import strictest
from app.domain.validations.decision import decide, decide_unsigned
from app.domain.validations.verdict import Verdict

# Each signature's reasons; the mandate's decision; what else holds; the decision and its reasons, in order.
TABLE = [
    ([], "reject", "short", "reject signature_missing"),
    ([], "reject", "short unclear", "review signature_unclear"),
    (["match"], "accept", "", "accept match"),
    (["match"], "accept", "unclear", "accept match"),
    (["mismatch"], "reject", "unclear", "review signature_unclear mismatch"),
    (["match"], "reject", "short unclear", "review signature_unclear too_few_signatures match"),
    (["known_forgery"], "reject", "unclear", "reject known_forgery"),
    (["doubtful"], "review", "", "review doubtful"),
    (["mismatch"], "reject", "", "reject mismatch"),
    (["replay match"], "review", "", "review replay match"),
    (["match"], "accept", "large", "review amount_needs_review match"),
    (["match"], "accept", "locked", "review lockout match"),
    (["mismatch"], "reject", "locked large", "reject mismatch lockout amount_needs_review"),
    (["match"], "reject", "short", "reject too_few_signatures match"),
    (["mismatch"], "reject", "short", "reject mismatch too_few_signatures"),
    (["match"], "reject", "unmet", "reject mandate_not_met match"),
    (["doubtful"], "review", "unmet", "review mandate_not_met doubtful"),
    (["match", "match"], "accept", "", "accept mandate_met match match"),
    (["match", "doubtful"], "review", "", "review mandate_not_met doubtful match"),
    (["match", "mismatch"], "accept", "", "review unmatched_signature mandate_met match mismatch"),
    (["match", "known_forgery"], "accept", "", "reject known_forgery mandate_met unmatched_signature match"),
]


def verdict(codes):
    whys = [Why[code] for code in codes.split()]
    decision = strictest(*(why.at_best for why in whys))
    return Verdict.model_construct(decision=decision, reasons=[why.because("So.") for why in whys])


@pytest.mark.parametrize(("signatures", "mandate", "facts", "expected"), TABLE)
def test_decide(signatures, mandate, facts, expected):
    outcome = MandateOutcome(version=1, decision=mandate, missing="short" in facts, rule=None, message="So.")
    met_if_genuine, locked = (
        not {"short", "unmet"} & set(facts.split()),
        datetime.now(UTC) if "locked" in facts else None,
    )
    rest = "large" in facts, locked, "unclear" in facts
    decision, reasons = (
        decide(list(map(verdict, signatures)), outcome, met_if_genuine, *rest)
        if signatures
        else decide_unsigned(None, None, *rest)
    )
    assert [decision, *(reason.code for reason in reasons)] == expected.split()
