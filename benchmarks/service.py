"""Time the service beside a bare endpoint, then every route and command, small and large, on both databases.

    uv run python -m benchmarks.service DIR [--database sqlite] [--part validation]

DIR holds <writer>/{genuine,forged}/ folders, at any depth.
"""

import argparse
from pathlib import Path

from benchmarks import commands, queue, routes, validation
from benchmarks.bench import DATABASES, Site, writers_in

PARTS = {
    "validation": validation.measure,
    "routes": routes.measure,
    "queue": queue.measure,
    "commands": commands.measure,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--part", choices=PARTS, action="append")
    arguments = parser.parse_args()
    for database in arguments.database or DATABASES:
        for part in arguments.part or PARTS:
            with Site(database) as site:
                PARTS[part](site, writers_in(arguments.folder), database)
