"""The `countersign` command as real processes."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

from tests.rig.caller import Caller
from tests.rig.postgres import free_port

COMMAND = str(Path(sys.executable).with_name("countersign"))


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, f"not so after {seconds} s"
        time.sleep(0.02)
    return answer


def environment(settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("COUNTERSIGN_")}
    return inherited | {f"COUNTERSIGN_{name.upper()}": str(value) for name, value in settings.items()}


def run(settings, *arguments):
    """Its standard output. It must succeed."""
    done = subprocess.run([COMMAND, *map(str, arguments)], env=environment(settings), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


class Process:
    def __init__(self, settings, log, *command):
        self.settings, self.log, self._command = settings, log, command
        self.popen = None

    def start(self):
        with self.log.open("w") as log:
            self.popen = subprocess.Popen(self._command, env=environment(self.settings), stdout=log, stderr=log)
        eventually(self._is_up, 600)  # The very first start compiles the kernels.

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def stop(self):
        self.popen.terminate()
        return self.popen.wait(60)

    def is_ready(self):
        return "is ready" in self.log.read_text()

    def _is_up(self):
        assert self.popen.poll() is None, self.log.read_text()
        return self.is_ready()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Process):
    def __init__(self, settings, log, command=(COMMAND, "serve")):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        super().__init__(settings, log, *command, "--port", str(self.port))

    def is_ready(self):
        with suppress(httpx.TransportError):
            return self.http.get("/readyz").is_success

    def caller(self, role="admin", person=None):
        return Caller(self.http, run(self.settings, "keys", "create", "--role", role, person or role))

    def first_admin(self):
        return Caller(self.http, re.search(r"cs_\S+", self.log.read_text())[0])

    def __exit__(self, *_):
        self.http.close()
        self.kill()


def worker(settings, log):
    return Process(settings, log, COMMAND, "worker")
