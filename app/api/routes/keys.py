from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from app.api.access import Admin, Auditor, Id, Reader, TheLedger
from app.domain.paging import Page, Paging
from app.domain.roles import GRANTS, Role
from app.services.access import keys
from app.services.access.keys import IssuedKey, NewKey
from app.storage.queries.keys import Key

router = APIRouter(prefix="/v1", tags=["Keys"])


class Caller(BaseModel):
    person: str
    role: Role
    permissions: list[str]


@router.get("/me")
async def get_caller(actor: Reader) -> Caller:
    """Whose key this is, and what it may do."""
    return Caller(person=actor.person, role=actor.role, permissions=sorted(p.name for p in GRANTS[actor.role]))


@router.post("/keys", status_code=201)
def create_key(ledger: TheLedger, actor: Admin, request: NewKey) -> IssuedKey:
    """The key is in this answer only; the service keeps its hash."""
    return keys.create_key(ledger, actor, request)


@router.get("/keys")
def list_keys(ledger: TheLedger, _: Auditor, paging: Annotated[Paging, Query()]) -> Page[Key]:
    """Oldest first."""
    return keys.list_keys(ledger, paging)


@router.delete("/keys/{key_id}")
def revoke_key(ledger: TheLedger, actor: Admin, key_id: Id) -> Key:
    """It holds from the next request, on every server."""
    return keys.revoke_key(ledger, actor, key_id)
