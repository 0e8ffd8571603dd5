"""The Idempotency-Key header."""

import hashlib
import json
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Header
from pydantic import BaseModel

from app.domain.roles import Actor
from app.services.installation.bank import Bank
from app.services.retries import OnCommit, nothing_more

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        pattern=r"^[ -~]{1,255}$",
        description="Make it unique, and send the same one on a retry: the work is then done once.",
    ),
]


async def run_once[T](
    bank: Bank,
    actor: Actor,
    key: str | None,
    target: str,
    form: BaseModel,
    work: Callable[[OnCommit[str]], T],
    read: Callable[[str], T],
) -> T:
    """Run the work in the compute pool. `target` is what the URL names, which is as much the payload as the form."""
    if key is None:
        return await bank.pool.run(work, nothing_more)

    def keyed() -> T:
        # A flag that is off is left out, so that a retry matches what a release without that flag has stored.
        fields = {name: value for name, value in form if value is not False}
        payload = json.dumps([type(form).__name__, target, fields], default=_stand_in).encode()
        return bank.idempotency.once(actor, key, payload, work, read)

    return await bank.pool.run(keyed)


def _stand_in(value: Any) -> str:
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else str(value)
