"""The bounded pool that does a request's image and distance work.

Threads are enough to use every core: Numba, OpenCV and Pillow release the interpreter's lock.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from app.domain.errors import Busy

P = ParamSpec("P")
T = TypeVar("T")


class ComputePool:
    def __init__(self, workers: int, queue_per_worker: int) -> None:
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="compute")
        self._capacity = workers * (1 + queue_per_worker)
        self._changed = threading.Condition()
        self.depth = 0  # Running and waiting.

    def check_room(self) -> None:
        if self.depth >= self._capacity:
            raise Busy("overloaded", "The service is at capacity, and did nothing. Send the request again shortly.")

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._changed:
            self.check_room()
            self.depth += 1
        future = self._threads.submit(work, *args, **kwargs)
        future.add_done_callback(self._leave)
        return await asyncio.wrap_future(future)

    def give_way(self, seconds: float) -> None:
        """Background work calls this between items: a teller goes first, but cannot stall a batch for ever."""
        with self._changed:
            self._changed.wait_for(lambda: self.depth == 0, seconds)

    def close(self) -> None:
        self._threads.shutdown()

    def _leave(self, _: Future[Any]) -> None:
        with self._changed:
            self.depth -= 1
            self._changed.notify_all()
