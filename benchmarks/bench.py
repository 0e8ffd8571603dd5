"""What the benchmarks share: empty installations, a stopwatch and tables."""

import statistics
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from app.services.installation.background import TIDY_SECONDS
from app.services.installation.bank import Bank
from app.settings import Settings
from app.storage.vault import new_key
from tests.rig.postgres import running_postgres
from tests.rig.processes import Server

DATABASES = ("sqlite", "postgresql")


class Writer(NamedTuple):
    genuine: list[Path]
    forged: list[Path]


def writers_in(folder):
    found = sorted(path.parent for path in Path(folder).rglob("genuine"))
    return [Writer(sorted(path.glob("genuine/*")), sorted(path.glob("forged/*"))) for path in found]


def read(paths):
    return [path.read_bytes() for path in paths]


class Site(ExitStack):
    """Installations on one kind of database, with commits that really reach the disk."""

    def __init__(self, database):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.postgres = self.enter_context(running_postgres(durable=True)) if database == "postgresql" else None

    def installation(self, **settings):
        # Many forgeries go to one account here. The lockout would change the answers, not the work.
        values = {"data_dir": Path(tempfile.mkdtemp(dir=self.folder)), "lockout_failures": 0}
        if self.postgres:
            values |= {"database_url": self.postgres.url(self.postgres.create()), "encryption_key": new_key()}
        return values | settings

    def serve(self, settings, *command):
        return self.enter_context(Server(settings, self.log(), *command))

    def log(self):
        return self.folder / f"{time.monotonic_ns()}.log"


@contextmanager
def bank_of(settings):
    bank = Bank(Settings(**settings))
    try:
        yield bank
    finally:
        bank.close()


def timed(work, *arguments, **options):
    """Milliseconds."""
    start = time.perf_counter()
    work(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


def median(times):
    return statistics.median(times)


def percentile(times, share):
    return statistics.quantiles(times, n=100)[share - 1]


def megabytes(process):
    return psutil.Process(process.popen.pid).memory_info().rss / 2**20


def idle_megabytes(process):
    time.sleep(TIDY_SECONDS + 1)
    return megabytes(process)


@contextmanager
def watching_memory(*processes):
    """Gives a list that fills with the largest process's megabytes."""
    samples, done = [], threading.Event()

    def watch():
        while not done.wait(0.02):
            samples.append(max(map(megabytes, processes)))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()


def wait_for_jobs(caller):
    headers = {"Authorization": f"Bearer {caller.key}"}
    while 'queue="jobs"} 0.0' not in caller.http.get("/metrics", headers=headers).text:
        time.sleep(0.3)


def table(title, *columns):
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    shown = (
        f"{cell:,.{0 if cell >= 100 else 1 if cell >= 3 else 2}f}" if isinstance(cell, float) else cell
        for cell in cells
    )
    print(f"| {' | '.join(map(str, shown))} |", flush=True)
