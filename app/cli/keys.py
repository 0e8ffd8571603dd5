"""API keys."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from app.cli.session import fail, opened, operator
from app.domain.roles import Role

cli = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@cli.command()
def create(
    name: Annotated[str, typer.Argument(help="The person or system. One person has one name on all their keys.")],
    role: Annotated[Role, typer.Option()],
    expires: Annotated[datetime | None, typer.Option(help="In UTC.")] = None,
) -> None:
    """Print a new key. It is shown only this once."""
    from pydantic import ValidationError

    from app.services.access.keys import NewKey, create_key

    try:
        request = NewKey(person=name, role=role, expires_at=expires and expires.replace(tzinfo=UTC))
    except ValidationError:
        fail("NAME must be one line of 1 to 200 characters.")
    with opened() as bank:
        typer.echo(create_key(bank.ledger, operator(), request).key)


@cli.command("list")
def list_all() -> None:
    """One key a line: id, role, state and name."""
    from app.domain.paging import every_item
    from app.services.access.keys import list_keys

    with opened(create=False) as bank:
        for key in every_item(lambda paging: list_keys(bank.ledger, paging)):
            expiry = f"until {key.expires_at:%Y-%m-%d %H:%M}" if key.expires_at else "active"
            typer.echo("\t".join([key.id, key.role, "revoked" if key.revoked_at else expiry, key.person]))


@cli.command()
def revoke(key_id: Annotated[str, typer.Argument(help="From `keys list`.")]) -> None:
    """Revoke a key, from its next request on."""
    from app.services.access.keys import revoke_key

    with opened(create=False) as bank:
        typer.echo(f"Revoked {revoke_key(bank.ledger, operator(), key_id).id}.")
