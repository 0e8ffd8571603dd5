"""Open, accept, catch a forgery, contest, learn: through the real use cases, printing what they decide."""

from collections.abc import Iterator

from app.domain.roles import Actor
from app.domain.terms import Label
from app.domain.validations.validation import Validation
from app.imaging.files.png import to_png
from app.imaging.ink import Bitmap
from app.services.accounts.enrolment import Card
from app.services.accounts.opening import open_account
from app.services.approvals.contests import Claim, approve_contest, contest
from app.services.installation.bank import Bank
from app.services.validation.judging import Presentation
from app.synthetic.signatures import DPI, Signer

TELLER, SUPERVISOR = Actor("demo-teller", "teller"), Actor("demo-supervisor", "supervisor")


def tell_story(bank: Bank) -> Iterator[str]:
    customer = Signer(3)

    def present(pixels: Bitmap) -> Validation:
        return bank.validate(TELLER, Presentation("demo", [to_png(pixels, DPI)]))

    def told(event: str, validation: Validation) -> str:
        figures = f"score {validation.score:+.1f}, D {validation.manhattan_distance}"
        return f"{event}\n    {validation.decision.upper()} ({figures}). {validation.reasons[0].message}"

    def correct(validation: Validation, actual: Label) -> str:
        approve_contest(
            bank.ledger,
            bank.examiner,
            bank.lockout_rule,
            SUPERVISOR,
            contest(bank.ledger, TELLER, validation.id, Claim(actual=actual)).id,
        )
        return f"The teller contests that as {actual}, and a supervisor approves."

    open_account(
        bank.ledger, bank.examiner, TELLER, "demo", Card([to_png(customer.genuine(number), DPI) for number in range(4)])
    )
    yield "A customer opens an account with four reference signatures."
    yield told("The customer signs a cheque.", present(customer.genuine(4)))
    yield told("Somebody pastes that signature onto another cheque.", present(customer.genuine(4)))
    yield told("A forger tries.", present(customer.forgery(0, error=2)))

    skilled = customer.forgery(0, error=0.45, forger=1)
    yield told("A far better forger tries.", first := present(skilled))
    yield correct(first, "forged")
    yield told("The same forgery comes again.", present(skilled))

    yield told("The customer's hand has changed.", changed := present(customer.genuine(5, drift=0.7)))
    yield correct(changed, "genuine")
    yield told("The customer signs the new way once more.", present(customer.genuine(6, drift=0.7)))
