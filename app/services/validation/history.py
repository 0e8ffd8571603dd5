"""Read past validations."""

from app.domain.paging import Page, Paging
from app.domain.terms import Decision
from app.domain.validations.validation import Validation
from app.storage.ledger import Ledger
from app.storage.queries import accounts, validations


class ValidationFilter(Paging):
    decision: Decision | None = None


def read_validation(ledger: Ledger, validation_id: str) -> Validation:
    with ledger.read() as connection:
        return validations.find(connection, validation_id)


def list_validations(ledger: Ledger, account_id: str, wanted: ValidationFilter) -> Page[Validation]:
    with ledger.read() as connection:
        accounts.find(connection, account_id)
        return validations.page(connection, account_id, wanted.decision, wanted)
