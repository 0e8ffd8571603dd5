"""A throwaway PostgreSQL server on loopback, which a test may also stop and start."""

import itertools
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

_NUMBERS = itertools.count()


def binaries():
    """Debian keeps the server's programs off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(path).resolve().parent for path in reversed(found) if path), None)


def pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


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
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    @contextmanager
    def frozen(self):
        """Every process of this server is stopped, and its sockets stay open."""
        master = psutil.Process(int((self.folder / "cluster" / "postmaster.pid").read_text().split()[0]))
        master.suspend()
        every = [*master.children(), master]
        try:
            for process in every:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in every:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    @contextmanager
    def behind_pgbouncer(self, url):
        """The same database through a pooler in transaction mode, which moves each client among few connections."""
        port, users, config = free_port(), self.folder / "users.txt", self.folder / "pgbouncer.ini"
        users.write_text(f'"tester" "{self.password}"')
        config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = plain\nauth_file = {users}\n"
            "pool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n"
        )
        with subprocess.Popen([pgbouncer(), "--quiet", config], user=self.owner) as pooler:
            try:
                while pooler.poll() is None and not _listens(port):
                    time.sleep(0.02)
                yield url.replace(f":{self.port}/", f":{port}/")
            finally:
                pooler.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_postgres(durable=False):
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder), durable)
        server.start()
        try:
            yield server
        finally:
            server.stop()
