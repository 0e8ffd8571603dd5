from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from app.api.access import Admin, Auditor, Id, Reader, TheBank
from app.domain.roles import GRANTS, Role
from app.services.access import keys
from app.services.access.keys import IssuedKey, Key, NewKey
from app.storage.paging import Page, Paging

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
def create_key(bank: TheBank, actor: Admin, request: NewKey) -> IssuedKey:
    """The key is in this answer only; the service keeps its hash."""
    return keys.create_key(bank, actor, request)


@router.get("/keys")
def list_keys(bank: TheBank, _: Auditor, paging: Annotated[Paging, Query()]) -> Page[Key]:
    """Oldest first."""
    return keys.list_keys(bank, paging)


@router.delete("/keys/{key_id}")
def revoke_key(bank: TheBank, actor: Admin, key_id: Id) -> Key:
    """It holds from the next request, on every server."""
    return keys.revoke_key(bank, actor, key_id)
