"""An installation inside the test's process, with a clock that the test moves and jobs that it runs."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache

import httpx
from anyio.from_thread import start_blocking_portal
from sqlalchemy import delete, func, select, text

from app.api.application import create_app
from app.domain.roles import SCHEDULER
from app.services.access.keys import NewKey, create_key
from app.services.installation.bank import Bank
from app.services.installation.jobs import Jobs
from app.storage.jobs.queue import Job
from app.storage.tables import jobs, metadata
from tests.rig.caller import Caller, ok


class _Direct(httpx.BaseTransport):
    def __init__(self, portal, app):
        self._portal, self._transport = portal, httpx.ASGITransport(app)

    def handle_request(self, request):
        async def exchange():
            reply = await self._transport.handle_async_request(request)
            return httpx.Response(reply.status_code, headers=reply.headers, content=await reply.aread())

        return self._portal.call(exchange)


class Branch:
    def __init__(self, settings, portal):
        self.ahead = timedelta()
        self.bank = Bank(settings, lambda: datetime.now(UTC) + self.ahead)
        self.app = create_app(self.bank)
        self.http = httpx.Client(transport=_Direct(portal, self.app), base_url="http://countersign.test")
        self.caller = cache(self._new_caller)

    system = property(lambda self: self.caller("system"))
    teller = property(lambda self: self.caller("teller"))
    supervisor = property(lambda self: self.caller("supervisor"))
    auditor = property(lambda self: self.caller("auditor"))
    admin = property(lambda self: self.caller("admin"))

    def _new_caller(self, role, person=None):
        return Caller(self.http, create_key(self.bank.ledger, SCHEDULER, NewKey(person=person or role, role=role)).key)

    def wait(self, **span):
        self.ahead += timedelta(**span)

    def adopt(self, **policy):
        self.supervisor.approve(ok(self.admin.post("/policy", {"policy": policy})))

    def teach(self, validation, actual, **fields):
        return self.supervisor.approve(self.teller.contest(validation, actual, **fields))

    def clear(self, data, role="system", **fields):
        """The batch's id, and its items once it has ended."""
        batch_id = self.caller(role).submit(data, **fields)["id"]
        self.run_jobs()
        return batch_id, self.items(batch_id)

    def items(self, batch_id, **filters):
        return list(self.supervisor.every(f"/batches/{batch_id}/items", **filters))

    def resolve(self, review_id, resolution, **fields):
        return self.supervisor.post(
            f"/reviews/{review_id}/resolution", {"resolution": resolution, "note": "Seen.", **fields}
        )

    def run_jobs(self, most=1000):
        """Whatever is queued, and what that queues in turn."""
        for _ in range(most):
            if (job := self._take_job()) is None:
                return
            Jobs(self.bank).perform(Job(*job, tries=1))

    def upkeep(self):
        Jobs(self.bank).perform(Job("upkeep", {}, 1))
        self.run_jobs()

    def rows(self, query):
        with self.bank.ledger.database.read() as connection:
            return connection.execute(query).all()

    def execute(self, statement):
        with self.bank.ledger.database.write() as connection:
            connection.execute(statement)

    def counts(self):
        return {name: self.rows(select(func.count()).select_from(t))[0][0] for name, t in metadata.tables.items()}

    def _take_job(self):
        with self.bank.ledger.database.write() as connection:
            if self.bank.ledger.database.embedded:
                first = delete(jobs).where(jobs.c.id == select(func.min(jobs.c.id)).scalar_subquery())
                return connection.execute(first.returning(jobs.c.name, jobs.c.arguments)).first()
            first = "DELETE FROM procrastinate_jobs WHERE id = (SELECT min(id) FROM procrastinate_jobs)"
            return connection.execute(text(f"{first} RETURNING args->>'job', args->'arguments'")).first()


@contextmanager
def open_branch(settings):
    with start_blocking_portal() as portal:
        branch = Branch(settings, portal)
        try:
            yield branch
        finally:
            branch.bank.close()
