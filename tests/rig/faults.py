"""Kill a server while clients write, and check what it had promised them."""

import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import httpx

from app.domain.validations.disposition import Disposed
from tests.rig.processes import eventually, run
from tests.rig.signatures import card, forgery, genuine


class Survived(NamedTuple):
    acknowledged: int
    retried: int  # Requests that a kill cut off.


class _Client:
    """Opens an account, validates, contests and approves, over and over. A request cut off is sent again as it was."""

    def __init__(self, name, maker, checker):
        self.answers, self.retried = [], 0
        self._script = self._requests(name, maker, checker)
        self._next = next(self._script)

    def _requests(self, name, maker, checker):
        for number in itertools.count():
            account = f"{name}-{number}"
            opening = {"references": card(1, 2)}
            yield "accounts", lambda a=account, f=opening: maker.upload("/accounts", f, a, account_id=a)
            for image in (genuine(1, 10), forgery(1)):
                path, key = f"/accounts/{account}/validations", f"{account}-{len(image)}"
                made = yield "validations", lambda p=path, i=image, k=key: maker.upload(p, {"image": [i]}, k)
            made = yield None, lambda v=made["id"]: maker.post(f"/validations/{v}/contests", {"actual": "forged"})
            yield "contests", lambda c=made["id"]: checker.post(f"/contests/{c}/approval")

    def step(self):
        kind, send = self._next
        answer = send().raise_for_status().json()
        self.answers.append((kind, answer))
        self._next = self._script.send(answer)

    def until_cut_off(self):
        try:
            while True:
                self.step()
        except httpx.TransportError:
            self.retried += 1


def kill_during_writes(server, kills):
    maker = server.caller("admin", "maker")
    clients, rng = [_Client(name, maker, maker.issue("admin", name)) for name in "abc"], random.Random(0)
    with ThreadPoolExecutor(len(clients)) as pool:
        for _ in range(kills):
            before = len(clients[0].answers)
            writing = [pool.submit(client.until_cut_off) for client in clients]
            eventually(lambda before=before, first=writing[0]: len(clients[0].answers) > before or first.done())
            time.sleep(rng.uniform(0, 0.3))
            server.kill()
            for future in writing:
                future.result()
            server.start()
    for client in clients:
        client.step()
    answers = [pair for client in clients for pair in client.answers]
    _check(server, maker, answers)
    return Survived(len(answers), sum(client.retried for client in clients))


def _check(server, admin, answers):
    told = Counter(kind for kind, _ in answers)
    for kind, answer in answers:
        if kind in ("validations", "contests"):
            changing = dict.fromkeys(Disposed.model_fields)
            assert admin.read(f"/{kind}/{answer['id']}") | changing == answer | changing
    stored = Counter()
    for account in admin.every("/accounts"):
        name = account["account_id"]
        [person] = admin.read(f"/accounts/{name}/profile")["signatories"]
        approved = len(admin.read("/contests", account_id=name, status="approved")["items"])
        assert (len(person["references"]), len(person["forgeries"])) == (2, approved), f"{name} is half-applied"
        validations = len(admin.read(f"/accounts/{name}/validations")["items"])
        stored.update(accounts=1, validations=validations, contests=approved)
    logged = Counter(event["action"] for event in admin.every("/audit", limit=500))
    actions = {"accounts": "account.opened", "validations": "validation.decided", "contests": "contest.approved"}
    for kind, action in actions.items():
        assert told[kind] == stored[kind] == logged[action], kind
    assert len(list(admin.every("/signatories"))) == told["accounts"]
    assert "intact" in run(server.settings, "audit", "verify")
