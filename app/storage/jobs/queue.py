"""What the two job queues share. A job may run more than once, so each keeps its state in the database."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from sqlalchemy import Connection

UPKEEP = "upkeep"  # Runs at each start, and every hour.
MOST_TRIES = 6


class Job(NamedTuple):
    name: str
    arguments: dict[str, Any]
    tries: int  # This one included. A try counts when it begins, so one that kills the process counts too.


Perform = Callable[[Job], None]  # If it raises, the job is tried again later.


def retry_seconds(tries: int) -> int:
    """Ten minutes in all."""
    return int(5 * 3 ** (min(tries, MOST_TRIES - 1) - 1))


def priority(name: str) -> int:
    """An import or an upgrade queues work for every signatory, and the night's batch must not wait behind that."""
    return {"screen": 0, "sweep": 1, "chore": 1}.get(name, 2)


class JobQueue(Protocol):
    def enqueue(self, connection: Connection, name: str, in_seconds: int = 0, **arguments: Any) -> None:
        """The job exists if, and only if, the caller's transaction commits."""

    def waiting(self, connection: Connection) -> int: ...

    def work(self, perform: Perform, threads: int, stop: threading.Event) -> None:
        """Run jobs until `stop` is set, outliving any failure of the database."""
