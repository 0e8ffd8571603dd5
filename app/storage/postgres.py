"""PostgreSQL as banks run it: behind a pooler, with a standby, with other defaults, and now and then frozen."""

import re
import time
from typing import Any
from urllib.parse import quote, unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import InvalidatePoolError

from app.domain.errors import Misconfigured

LOCK_SECONDS = 2  # A request that waits for one account holds a thread that other accounts need.
IDLE_SECONDS = 5  # A transaction does no long work between statements, so a process this silent is frozen.
_PING_SECONDS = 2
_FRESH_SECONDS = 0.1  # A connection used this recently needs no ping.
_URL = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://(?:(?P<user>[^:/@?]*)(?::(?P<password>(?![^@]*/[^@]*\?[^@]*=)[^@]*))?@)?"
)
_DEFAULTS = {"connect_timeout": "3", "keepalives_idle": "30", "keepalives_interval": "5", "keepalives_count": "3"}


def connection_options(url: str) -> dict[str, Any]:
    """What psycopg connects with. The message of an error never quotes the URL, which holds the password."""
    if start := _URL.match(url):  # People paste a password as it is, and libpq wants it escaped.
        login = ":".join(quote(unquote(part), safe="") for part in start.groups() if part is not None)
        url = f"postgresql://{login and login + '@'}{url[start.end() :].replace(' ', '%20')}"
    try:
        options = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        raise Misconfigured(
            "COUNTERSIGN_DATABASE_URL must be unset, or a libpq URL such as postgresql://user:password@host/name, "
            "with only libpq's parameters. In a password, write @ as %40 and % as %25."
        ) from None
    if "," in str(options.get("host", "")):
        options.setdefault("target_session_attrs", "read-write")
    # A pooler may give each transaction another server connection, which lacks what was prepared on the last.
    return {**_DEFAULTS, **options, "autocommit": True, "prepare_threshold": None}


def begin(seconds: float, lock_seconds: float = LOCK_SECONDS, idle_seconds: float = IDLE_SECONDS) -> str:
    """Everything is stated for the transaction: through a pooler, a session's settings would go to strangers."""
    limits = {"statement": seconds, "lock": lock_seconds, "idle_in_transaction_session": idle_seconds}
    settings = "".join(f"; SET LOCAL {name}_timeout = {round(1000 * most)}" for name, most in limits.items())
    return f"BEGIN ISOLATION LEVEL READ COMMITTED{settings}"


class TimedConnection(psycopg.Connection[Any]):
    """A frozen server still acknowledges every packet, so only the client's own clock can end the wait."""

    seconds: float | None = None
    used_at = 0.0

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.seconds)
        except psycopg.errors._WaitTimeout:
            self.pgconn.finish()
            raise psycopg.OperationalError(f"the database gave no answer in {self.seconds} seconds") from None
        finally:
            self.used_at = time.monotonic()


def postgres_engine(options: dict[str, Any], seconds: float, **pool: Any) -> Engine:
    engine = create_engine("postgresql+psycopg://", **pool)

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: Any, _record: Any, _arguments: Any, adapters: dict[str, Any]) -> TimedConnection:
        connection = TimedConnection.connect(**adapters, **options)
        connection.seconds = seconds
        return connection

    @event.listens_for(engine, "checkout")
    def ping(connection: TimedConnection, *_: Any) -> None:
        if time.monotonic() - connection.used_at > _FRESH_SECONDS:
            connection.seconds = _PING_SECONDS
            try:
                connection.execute(";")
            except psycopg.Error as error:
                raise InvalidatePoolError from error
        connection.seconds = seconds

    @event.listens_for(engine, "handle_error")
    def leave_a_standby(context: ExceptionContext) -> None:
        """After a failover, the old primary may go on answering reads."""
        if isinstance(context.original_exception, psycopg.errors.ReadOnlySqlTransaction):
            context.is_disconnect = True

    return engine
