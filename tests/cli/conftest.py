import pytest
from typer.testing import CliRunner

from app.cli import cli
from tests.rig.processes import environment


@pytest.fixture
def countersign(installation):
    """Runs a command in this process, expects its exit status, and gives what it printed."""

    def invoke(*arguments, status=0, **settings):
        result = CliRunner().invoke(cli, list(map(str, arguments)), env=environment(installation | settings))
        assert result.exception is None or isinstance(result.exception, SystemExit), result.exception
        assert result.exit_code == status, result.output
        return result.output if status else result.stdout

    return invoke
