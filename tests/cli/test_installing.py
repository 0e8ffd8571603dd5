import os
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from app.settings import Settings

ROOT = Path(__file__).parents[2]


def test_each_lower_bound_is_the_version_that_the_tests_run_on():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    locked = tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    for needed in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["heic"]]):
        [bound] = (Version(one.version) for one in needed.specifier if one.operator == ">=")
        assert bound == min(Version(one["version"]) for one in locked if one["name"] == needed.name), needed.name


def test_kernels_are_compiled_where_no_usual_cache_folder_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "kernel.py").write_text("from numba import njit\n@njit(cache=True)\ndef twice(x): return 2 * x")
    (tmp_path / "__pycache__").touch()  # Nobody, not even root, can make a folder under a file.
    blocked = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), str(tmp_path / "file" / "cache"))

    def started(first):
        script = f"from app.cli.scratch import find_writable_folders\n{first}\nimport kernel\nprint(kernel.twice(21))"
        return subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | blocked, capture_output=True
        )

    assert b"cannot cache" in started("").stderr
    assert started("find_writable_folders()").stdout == b"42\n"


def test_the_default_number_of_workers_follows_a_limit_on_the_process(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib takes the least of this, the affinity and the quota.
    assert Settings().workers == 1
