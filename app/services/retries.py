"""Image work stays outside transactions, so a use case checks at its write that what it read still holds."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps

from app.domain.errors import Busy, Stale
from app.storage.database import Connection

type OnCommit[T] = Callable[[Connection, T], None]  # Joins a use case's transaction, and is given what it made.
_MOST_TRIES = 12


def nothing_more(connection: Connection, made: object) -> None:
    pass


def until_fresh[**P, T](use_case: Callable[P, T]) -> Callable[P, T]:
    """Start the use case again whenever it raises `Stale`."""

    @wraps(use_case)
    def trying(*args: P.args, **kwargs: P.kwargs) -> T:
        for _ in range(_MOST_TRIES):
            with suppress(Stale):
                return use_case(*args, **kwargs)
        raise Busy("contended", "Others keep changing this profile, and nothing was stored. Send the request again.")

    return trying
