import pytest

from tests.rig.signatures import genuine


@pytest.fixture
def accounts(branch):
    for signer in (1, 2):
        branch.teller.open(str(signer), signer)
    branch.run_jobs()


@pytest.fixture
def doubting():
    """A policy under which every genuine signature above 100 USD is merely doubtful."""
    return {"amounts": {"USD": {"stricter": [{"above": "100", "false_accept_rate": 1e-6}]}}}


@pytest.fixture
def doubtful():
    return lambda *amounts: [("1", genuine(1, 10 + number), amount) for number, amount in enumerate(amounts)]
