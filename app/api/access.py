"""Authorisation as typed dependencies: a route names the permission that it needs in its signature."""

from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.openapi.models import HTTPBearer
from fastapi.security.base import SecurityBase

from app.domain.roles import Actor, Permission
from app.domain.terms import Identifier
from app.services.installation.bank import Bank
from app.storage.ledger import Ledger


class Needs(SecurityBase):
    def __init__(self, permission: Permission) -> None:
        self.permission = permission
        self.scheme_name = "key"
        self.model = HTTPBearer(description="An API key, from `countersign keys create`.")

    async def __call__(self, request: Request) -> Actor:
        actor: Actor = request.state.actor
        actor.require(self.permission)
        return actor


async def _bank(request: Request) -> Bank:
    bank: Bank = request.app.state.bank
    return bank


async def _ledger(request: Request) -> Ledger:
    return (await _bank(request)).ledger


TheLedger = Annotated[Ledger, Depends(_ledger)]
TheBank = Annotated[Bank, Depends(_bank)]
Id = Annotated[Identifier, Path()]

Reader = Annotated[Actor, Depends(Needs(Permission.read))]
Opener = Annotated[Actor, Depends(Needs(Permission.open))]
Validator = Annotated[Actor, Depends(Needs(Permission.validate))]
Proposer = Annotated[Actor, Depends(Needs(Permission.propose))]
ImageViewer = Annotated[Actor, Depends(Needs(Permission.see_images))]
BatchRunner = Annotated[Actor, Depends(Needs(Permission.run_batches))]
BatchReader = Annotated[Actor, Depends(Needs(Permission.read_batches))]
EventReader = Annotated[Actor, Depends(Needs(Permission.read_events))]
Overseer = Annotated[Actor, Depends(Needs(Permission.oversee))]
Supervisor = Annotated[Actor, Depends(Needs(Permission.supervise))]
Auditor = Annotated[Actor, Depends(Needs(Permission.audit))]
Admin = Annotated[Actor, Depends(Needs(Permission.administer))]
