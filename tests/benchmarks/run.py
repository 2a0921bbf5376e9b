"""Fills the database that the environment names, then measures one row for each line of input.

The caller lets two such processes take turns, so that a slow spell of the machine hits both sizes.
"""

import json
import os
import sys
import time

import django


def say(value):
    print(json.dumps(value), flush=True)


def main(size_name: str, times: int, rounds: int, only: str) -> None:
    from django.db import connection

    from stackviz.server import database
    from tests.benchmarks import cases, commands, floor, generate, multiply

    database.prepare()
    size, start = generate.SIZES[size_name], time.perf_counter()
    repository = generate.load(size)
    load = time.perf_counter() - start
    unit, bench = floor.floor(repository), cases.Bench(repository, size)
    multiply.multiply(times)
    # What autovacuum and the checkpointer would have done on a server that has run for a while.
    with connection.cursor() as cursor:
        sqlite = connection.vendor == "sqlite"
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)" if sqlite else "VACUUM ANALYZE")
    os.sync()
    say({"load": load, "version": connection.get_database_version()})

    while kind := sys.stdin.readline().strip():
        chosen, count = (bench.cases(), rounds) if kind == "pages" else (commands.cases(size), 3)
        for case in chosen:
            if only.lower() in case.name.lower():
                say([case.name, case.budget, *floor.measure(case.work, unit, count, case.before)])
                sys.stdin.readline()
        say(None)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "stackviz.settings"
    django.setup()
    main(**json.loads(sys.argv[1]))
