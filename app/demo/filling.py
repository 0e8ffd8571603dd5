"""Give an empty installation enough generated customers and history to show every screen of the console."""

import io
import zipfile
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import get_args

import numpy as np

from app.demo.story import SUPERVISOR, TELLER
from app.domain.accounts.mandate import EVERYONE, Band, Mandate
from app.domain.roles import Role
from app.domain.terms import Label
from app.domain.validations.validation import Validation
from app.imaging.files.png import to_png
from app.imaging.ink import Bitmap, Reading
from app.services.access.keys import NewKey, create_key
from app.services.accounts.enrolment import Card
from app.services.accounts.opening import open_account
from app.services.approvals.contests import Claim, approve_contest, contest
from app.services.approvals.references import propose_reference
from app.services.installation.bank import Bank
from app.services.reviews.resolving import Resolution, resolve_review
from app.services.validation.judging import Presentation
from app.synthetic.cheques import cheque
from app.synthetic.signatures import DPI, Signer

_CUSTOMERS = {str(1001 + number): Signer(3 + number) for number in range(6)}
_DAYS = 21


def fill_installation(bank: Bank, folder: Path) -> dict[Role, str]:
    """Returns one key for each role, and leaves files to try in `folder`."""
    clock, today = bank.ledger.now, bank.ledger.now()
    try:
        bank.ledger.now = lambda: today - timedelta(days=_DAYS + 1)
        _open_accounts(bank)
        rng = np.random.default_rng(0)
        for day in range(_DAYS, 0, -1):
            bank.ledger.now = (today - timedelta(days=day)).replace
            for account in rng.permutation(list(_CUSTOMERS))[: rng.integers(2, 6)].tolist():
                _past_visit(bank, account, day, rng)
    finally:
        bank.ledger.now = clock
    _todays_work(bank)
    _write_files(folder)
    bank.submit_batch(SUPERVISOR, io.BytesIO(_batch(first=200)))
    wanted = (NewKey(person=f"demo-{role}", role=role, expires_at=today + timedelta(days=7)) for role in get_args(Role))
    return {request.role: create_key(bank.ledger, SUPERVISOR, request).key for request in wanted}


def _open_accounts(bank: Bank) -> None:
    for account, signer in _CUSTOMERS.items():
        references = [_png(signer.genuine(number)) for number in range(4)]
        forgeries = [_png(signer.forgery(number, forger=9)) for number in range(2 if account == "1002" else 0)]
        card = Card(references, forgeries, signatory_id=f"C{account}", name=f"Demo customer {account}")
        open_account(bank.ledger, bank.examiner, TELLER, account, card)
    bands = [Band(up_to=Decimal(1000), rules=[{EVERYONE: 1}]), Band(rules=[{EVERYONE: "all"}])]
    joint = Mandate(signatories=["C1001", "C1002"], bands=bands, currency="USD")
    open_account(bank.ledger, bank.examiner, TELLER, "2001", Card([]), mandate=joint)


def _past_visit(bank: Bank, account: str, day: int, rng: np.random.Generator) -> None:
    signer = _CUSTOMERS[account]
    truth: Label = "forged" if rng.random() < 0.15 else "genuine"
    pixels = signer.forgery(day, error=rng.uniform(0.1, 1.6)) if truth == "forged" else signer.genuine(10 + day)
    validation = _present(bank, account, pixels, f"{rng.uniform(20, 900):.2f}")
    if validation.decision == "review":
        resolution = Resolution(resolution="accept" if truth == "genuine" else "reject", note="Called the customer.")
        resolve_review(bank.ledger, bank.lockout_rule, SUPERVISOR, validation.id, resolution)
    elif (validation.decision == "accept") != (truth == "genuine"):
        approve_contest(
            bank.ledger,
            bank.examiner,
            bank.lockout_rule,
            SUPERVISOR,
            contest(bank.ledger, TELLER, validation.id, Claim(actual=truth)).id,
        )


def _todays_work(bank: Bank) -> None:
    _present(bank, "1003", _CUSTOMERS["1003"].genuine(0), "480.00")  # A pasted reference.
    for account in ("1004", "1005", "1006"):
        _present(bank, account, _CUSTOMERS[account].forgery(50, error=0.6), "1250.00")
    changed = _present(bank, "1005", _CUSTOMERS["1005"].genuine(50, drift=0.8), "75.00")
    contest(bank.ledger, TELLER, changed.id, Claim(actual="genuine", note="Signed in front of me, with a passport."))
    witnessed = _png(_CUSTOMERS["1006"].genuine(51))
    propose_reference(bank.ledger, bank.examiner, TELLER, "C1006", witnessed, Reading(), "Taken at the counter today.")


def _write_files(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    customer = _CUSTOMERS["1001"]
    files = {f"1001-genuine-{number}.png": _png(customer.genuine(100 + number)) for number in (1, 2, 3)}
    files |= {f"new-customer-{number}.png": _png(Signer(40).genuine(number)) for number in range(1, 6)}
    files |= {"1001-forged.png": _png(customer.forgery(100, error=1.5)), "batch.zip": _batch(first=300)}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    cheque([customer.genuine(110)], seed=1).save(folder / "1001-cheque.jpg", quality=90, dpi=(DPI, DPI))


def _batch(first: int) -> bytes:
    buffer, rows = io.BytesIO(), ["account,image,amount,currency,transaction_id"]
    with zipfile.ZipFile(buffer, "w") as archive:
        for number, (account, signer) in enumerate([*_CUSTOMERS.items()] * 2 + [("9999", Signer(41))], first):
            pixels = signer.forgery(number, error=0.6 + number % 2) if number % 5 == 0 else signer.genuine(number)
            archive.writestr(f"{number}.png", _png(pixels))
            rows.append(f"{account},{number}.png,{number * 1.25:.2f},USD,{number}")
        archive.writestr("manifest.csv", "\n".join(rows))
    return buffer.getvalue()


def _present(bank: Bank, account: str, pixels: Bitmap, amount: str) -> Validation:
    return bank.validate(TELLER, Presentation(account, [_png(pixels)], amount=Decimal(amount), currency="USD"))


def _png(pixels: Bitmap) -> bytes:
    return to_png(pixels, DPI)
