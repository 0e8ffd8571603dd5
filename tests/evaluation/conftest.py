import pytest

from app.evaluation.writers import Writer
from app.imaging.ink import Ink
from app.synthetic.signatures import DPI, Signer


@pytest.fixture(scope="session")
def writers():
    """Two sets of 20, with forgers good enough to be mistaken now and then."""

    def writer(number):
        signer = Signer(100 + number)
        genuine = [Ink(signer.genuine(i, drift=0.1 * i), DPI) for i in range(4)]
        forged = [Ink(signer.forgery(i, error=0.3), DPI) for i in range(4)]
        return Writer.of("ab"[number % 2], str(number), genuine, forged)

    return [writer(number) for number in range(40)]
