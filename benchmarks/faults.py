"""Load and faults, on loopback. It stops with an error where the service breaks a promise.

uv run python -m benchmarks.faults [--kills 50] [--validations 50000] [--part overload]
"""

import argparse
import io
import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil
from PIL import Image, ImageOps

from app.imaging.files.limits import MAX_FILE_BYTES, MAX_PIXELS
from app.settings import Settings
from benchmarks.bench import (
    DATABASES,
    Site,
    idle_megabytes,
    median,
    megabytes,
    row,
    table,
    timed,
    wait_for_jobs,
    watching_memory,
)
from tests.rig.faults import kill_during_writes
from tests.rig.processes import eventually, run
from tests.rig.signatures import genuine

ACCOUNTS = 20


def with_accounts(site, count=ACCOUNTS):
    server = site.serve(site.installation())
    caller = server.caller()
    for signer in range(count):
        caller.open(str(signer), signer)
    wait_for_jobs(caller)
    return server, caller


def present(caller, number):
    signer = number % ACCOUNTS
    reply = caller.upload(f"/accounts/{signer}/validations", {"image": [genuine(signer, 10 + number // ACCOUNTS % 40)]})
    assert reply.status_code == 201 or (reply.status_code == 503 and "retry-after" in reply.headers), reply.text
    return reply


def check_stored(server, caller, replies):
    """Every validation that was answered is stored, and the service works again with no restart."""
    eventually(lambda: present(caller, 0).is_success)
    for answer in (reply.json() for reply in replies if reply.is_success):
        assert caller.read(f"/validations/{answer['id']}") == answer
    assert "intact" in run(server.settings, "audit", "verify")
    return dict(Counter(reply.status_code for reply in replies))


def overload(site, _):
    server, caller = with_accounts(site)
    settings = Settings(**server.settings)
    clients = 3 * settings.workers * (1 + settings.queue_per_worker)
    caller.http = httpx.Client(base_url=server.url, timeout=60, trust_env=False, limits=httpx.Limits())
    with ThreadPoolExecutor(clients) as pool:
        futures, probes = [pool.submit(present, caller, number) for number in range(3000)], []
        while not futures[-1].done():
            probes.append(timed(lambda: server.http.get("/readyz").raise_for_status()))
            time.sleep(0.1)
    statuses = check_stored(server, caller, [future.result() for future in futures])
    assert 503 in statuses
    after = median([timed(present, caller, number) for number in range(50)])
    return f"{clients} clients: {statuses}; /readyz 200 within {max(probes):.0f} ms; then {after:.0f} ms a call"


def largest_uploads(site, _):
    server, caller = with_accounts(site, 1)
    side = int(MAX_PIXELS**0.5)
    page = ImageOps.pad(Image.open(io.BytesIO(genuine(0, 10))).convert("RGB"), (side, side), color="white")
    files = []
    for kind in ("PNG", "JPEG", "WEBP"):
        page.save(buffer := io.BytesIO(), kind, lossless=True, method=0)
        files += [buffer.getvalue(), buffer.getvalue().ljust(MAX_FILE_BYTES, b"\0")]

    def send(data):
        try:
            return caller.upload("/accounts/0/validations", {"image": [data]}).status_code
        except httpx.TransportError:  # Refused while it was still being sent.
            return 503

    with watching_memory(server) as samples, ThreadPoolExecutor(24) as pool:
        statuses = Counter(pool.map(send, files * 4))
    assert 201 in statuses
    assert statuses.keys() <= {201, 503}
    return f"24 at once: {dict(statuses)}; peak {max(samples):,.0f} MB, then {idle_megabytes(server):.0f} MB"


def kills(site, arguments):
    survived = kill_during_writes(site.serve(site.installation()), arguments.kills)
    return (
        f"{arguments.kills} kills, {survived.retried} requests retried; all {survived.acknowledged} writes there once"
    )


def storage_failure(site, _):
    """PostgreSQL is stopped as in a crash. SQLite's files may not grow, as on a full disk."""
    server, caller = with_accounts(site)
    process = psutil.Process(server.popen.pid)
    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(present, caller, number) for number in range(600)]
        futures[100].result()
        site.postgres.stop() if site.postgres else process.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
        futures[300].result()
        site.postgres.start() if site.postgres else process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    statuses = check_stored(server, caller, [future.result() for future in futures])
    assert 503 in statuses
    return f"{'Restarted' if site.postgres else 'Disk full'}: {statuses}; every 201 stored; recovered by itself"


def memory(site, arguments):
    """Over more accounts than the cache holds, so that it is full from the first tenth on."""
    accounts = min(1000, arguments.validations // 10)
    server, caller = with_accounts(site, accounts)

    def validate(number):
        caller.validate(str(number % accounts), genuine(number % accounts, 10 + number // accounts))

    sizes = []
    with ThreadPoolExecutor(4) as pool:
        for tenth in np.array_split(range(arguments.validations), 10):
            list(pool.map(validate, tenth.tolist()))
            sizes.append(f"{megabytes(server):.0f}")
    return f"MB after each tenth of {arguments.validations:,} validations: {', '.join(sizes)}"


PARTS = {part.__name__: part for part in (overload, largest_uploads, storage_failure, kills, memory)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--part", choices=PARTS, action="append")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--validations", type=int, default=50_000)
    arguments = parser.parse_args()
    table("Load and faults", "Trial", "Database", "Outcome")
    for name, database in itertools.product(arguments.part or PARTS, arguments.database or DATABASES):
        with Site(database) as site:
            row(name, database, PARTS[name](site, arguments))
