import json

import pytest

from app.matching.calibration import SHIPPED
from tests.rig.signatures import genuine


@pytest.fixture
def branch(start, tmp_path):
    """With a calibration under which any stricter rate is out of every signature's reach."""
    calibration = json.loads(SHIPPED.read_text())
    for tier in calibration["tiers"]:
        tier["tail"] = 100
    (tmp_path / "calibration.json").write_text(json.dumps(calibration))
    return start(calibration_file=tmp_path / "calibration.json")


@pytest.fixture
def accounts(branch):
    for signer in (1, 2):
        branch.teller.open(str(signer), signer)
    branch.run_jobs()


@pytest.fixture
def doubting():
    """A policy under which every genuine signature above 100 USD is merely doubtful."""
    return {"amounts": {"USD": {"stricter": [{"above": "100", "false_accept_rate": 0.001}]}}}


@pytest.fixture
def doubtful():
    return lambda *amounts: [("1", genuine(1, 10 + number), amount) for number, amount in enumerate(amounts)]
