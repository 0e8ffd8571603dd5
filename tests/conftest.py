import os
import shutil
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import HealthCheck, settings

for library in ("OMP", "OPENBLAS"):  # As the command sets them.
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
for name in [name for name in os.environ if name.startswith("COUNTERSIGN_")]:  # They may name a real database.
    del os.environ[name]

pytest.register_assert_rewrite("tests.rig")
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

KEY = "a" * 43 + "="


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("NO_SKIPPED_TESTS"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def postgres():
    from tests.rig.postgres import binaries, running_postgres

    if binaries() is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def new_installation(request, tmp_path_factory):
    """Gives the settings of an empty one: a copy of a database that the real migrations built."""
    from app.storage.database import Database
    from app.storage.schema import migrate

    templates = {}

    def migrated(url, folder):
        database = Database(url, folder, connections=1)
        migrate(database)
        database.close()

    @contextmanager
    def new(kind):
        folder = tmp_path_factory.mktemp("bank") / "data"
        if kind == "sqlite":
            if kind not in templates:
                migrated(None, templates.setdefault(kind, tmp_path_factory.mktemp("template")))
            yield {"data_dir": shutil.copytree(templates[kind], folder), "workers": 2}
            return
        server = request.getfixturevalue("postgres")
        if kind not in templates:
            migrated(server.url(templates.setdefault(kind, server.create())), folder)
        name = server.create(templates[kind])
        yield {"data_dir": folder, "workers": 2, "database_url": server.url(name), "encryption_key": KEY}
        server.drop(name)

    return new


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.param


@pytest.fixture
def installation(new_installation, database):
    with new_installation(database) as values:
        yield values


@pytest.fixture
def start(installation):
    """Starts a service on the test's installation, with any settings changed. A second call gives a second server."""
    from app.settings import Settings
    from tests.rig.branch import open_branch

    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(open_branch(Settings(**installation | changes)))


@pytest.fixture
def branch(start):
    return start()
