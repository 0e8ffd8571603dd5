"""What the two job queues share. A job may run more than once, so each keeps its state in the database."""

import threading
from collections.abc import Callable
from typing import Any, Protocol

from sqlalchemy import Connection

Perform = Callable[[str, dict[str, Any]], None]  # Takes a job's name and arguments.
UPKEEP = "upkeep"  # Runs at each start, and every hour.
RETRY_SECONDS = 5


def priority(name: str) -> int:
    """An import queues a search for every signatory, and the night's batch must not wait behind those."""
    return 0 if name == "screen" else 1


class JobQueue(Protocol):
    def enqueue(self, connection: Connection, name: str, **arguments: Any) -> None:
        """The job exists if, and only if, the caller's transaction commits."""

    def waiting(self, connection: Connection) -> int: ...

    def work(self, perform: Perform, threads: int, stop: threading.Event) -> None:
        """Run jobs until `stop` is set, outliving any failure of the database."""
