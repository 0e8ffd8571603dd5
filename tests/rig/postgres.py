"""A throwaway PostgreSQL server on loopback, which a test may also stop and start."""

import itertools
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

_NUMBERS = itertools.count()


def binaries():
    """Debian keeps the server's programs off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, folder, durable):
        self.folder, self.port, self.password = folder, free_port(), secrets.token_hex(8)
        self.owner = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        (folder / "password").write_text(self.password)
        if self.owner:
            shutil.chown(folder, self.owner)
        self.run("initdb", "-Dcluster", "-Utester", "--pwfile=password", "-Apassword", "-EUTF8", "--no-sync")
        self.options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"

    def run(self, program, *arguments):
        command = [binaries() / program, *arguments]
        subprocess.run(command, cwd=self.folder, user=self.owner, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self.run("pg_ctl", "start", "-Dcluster", "-lserver.log", "-o", self.options)

    def stop(self):
        """As in a crash: connections drop, and the next start recovers from the log."""
        self.run("pg_ctl", "stop", "-Dcluster", "--mode=immediate")

    def url(self, name):
        return f"postgresql://tester:{self.password}@127.0.0.1:{self.port}/{name}"

    def create(self, template="template0"):
        name = f"bank_{next(_NUMBERS)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    def drop(self, name):
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)


@contextmanager
def running_postgres(durable=False):
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder), durable)
        server.start()
        try:
            yield server
        finally:
            server.stop()
