"""The bounded pool that does a request's image and distance work, shared so that no caller can shut out another."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

from app.domain.errors import Busy

# Set for each request: whose it is, and whether it has a file that may take seconds.
caller: ContextVar[str | None] = ContextVar("caller", default=None)
is_slow: ContextVar[bool] = ContextVar("is_slow", default=False)


class ComputePool:
    """Slow files have threads and a queue of their own, so an ordinary signature never waits behind one."""

    def __init__(self, workers: int, queue_per_worker: int) -> None:
        sizes = {False: workers, True: max(workers // 2, 1)}
        self._threads = {slow: ThreadPoolExecutor(size, "compute") for slow, size in sizes.items()}
        self._capacity = {slow: size * (1 + queue_per_worker) for slow, size in sizes.items()}
        self._in_hand = {slow: Counter[str | None]() for slow in sizes}  # Running and waiting, by caller.
        self._changed = threading.Condition()

    @property
    def depth(self) -> int:
        with self._changed:
            return sum(in_hand.total() for in_hand in self._in_hand.values())

    def check_room(self) -> None:
        """A full queue still takes one request from each caller who has none in it, up to twice its length."""
        in_hand, capacity = self._in_hand[is_slow.get()], self._capacity[is_slow.get()]
        with self._changed:
            if in_hand.total() >= (capacity if in_hand[caller.get()] else 2 * capacity):
                raise Busy("overloaded", "The service is at capacity, and did nothing. Send the request again shortly.")

    async def run[**P, T](self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        slow, place = is_slow.get(), Counter([caller.get()])

        def leave(_: object) -> None:
            with self._changed:
                self._in_hand[slow] -= place
                self._changed.notify_all()

        with self._changed:
            self.check_room()
            self._in_hand[slow] += place
        future = self._threads[slow].submit(work, *args, **kwargs)
        future.add_done_callback(leave)
        return await asyncio.wrap_future(future)

    def give_way(self, seconds: float) -> None:
        """Background work calls this between items: a teller goes first, but cannot stall a batch for ever."""
        with self._changed:
            self._changed.wait_for(lambda: not self._in_hand[False], seconds)

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown()
