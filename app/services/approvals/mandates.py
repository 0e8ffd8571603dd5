"""A new mandate for an account: this is also how signatories join and leave."""

from dataclasses import replace

from app.domain.accounts.mandate import Mandate
from app.domain.proposals import Change, Proposal, Remark
from app.domain.roles import Actor
from app.services.accounts.authority import authorising
from app.services.approvals.four_eyes import check_replaces, propose_change
from app.services.examiner import Examiner
from app.storage.database import Connection
from app.storage.ledger import Effect, Ledger
from app.storage.profiles.store import ProfileStore
from app.storage.queries import accounts

_CANCELS = "It cancels mandate {}, which was to begin on {}. Propose that again afterwards if it is still wanted."


class MandateProposal(Remark):
    mandate: Mandate


def propose_mandate(
    ledger: Ledger, profiles: ProfileStore, actor: Actor, account_id: str, request: MandateProposal
) -> Change:
    with ledger.read() as connection:
        (account := accounts.find(connection, account_id)).check_open()
    request.mandate.check_not_ended(today := ledger.now().date())
    authorising(ledger, profiles, account_id, account.method, request.mandate)  # Refuse now what could not be approved.
    surviving = replace(account, mandates=[*account.mandates, request.mandate]).versions_after(today)
    warnings = [
        {"code": "cancels_mandate", "message": _CANCELS.format(version, account.mandate(version).valid_from)}
        for version in account.versions_after(today)
        if version not in surviving
    ]
    content = {"mandate": request.mandate, "replaces": len(account.mandates), "warnings": warnings}
    return propose_change(ledger, actor, "mandate", content, account_id=account_id, note=request.note)


def replacing(ledger: Ledger, examiner: Examiner, actor: Actor, change: Proposal) -> Effect:
    mandate: Mandate = change.content["mandate"]
    with ledger.read() as connection:
        seen = accounts.find(connection, change.account_id or "")
    mandate.check_not_ended(ledger.now().date())
    grant = authorising(ledger, examiner.profiles, seen.id, seen.method, mandate)

    def effect(connection: Connection) -> None:
        (account := accounts.find(connection, seen.id, lock=True)).check_open()
        check_replaces(change, len(account.mandates))
        accounts.set_mandates(connection, account := replace(account, mandates=[*account.mandates, mandate]))
        grant(connection)
        # Whoever was only in a mandate that this one cancels will never sign.
        signing = {one for live in account.mandates_from(ledger.now().date()) for one in live.signatories}
        accounts.end_authorities(connection, account.id, ledger.now(), besides=signing)

    return effect
