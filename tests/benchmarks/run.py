"""Measures on the database that the environment names, and prints the figures as JSON."""

import json
import os
import sys
import time

import django


def main(size_name: str, times: int, rounds: int, only: str) -> dict:
    from django.db import connection

    from stackviz.server import database
    from tests.benchmarks import cases, commands, floor, generate, multiply

    def settle():
        # What autovacuum and the checkpointer would have done on a server that has run for a while.
        with connection.cursor() as cursor:
            sqlite = connection.vendor == "sqlite"
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)" if sqlite else "VACUUM ANALYZE")
        os.sync()

    def measure(chosen, rounds):
        return {
            case.name: [case.budget, *floor.measure(case.work, unit, rounds, case.before)]
            for case in chosen
            if only.lower() in case.name.lower()
        }

    database.prepare()
    size, start = generate.SIZES[size_name], time.perf_counter()
    repository = generate.load(size)
    figures = {"load": time.perf_counter() - start, "version": connection.get_database_version()}
    settle()
    unit, bench = floor.floor(repository), cases.Bench(repository, size)
    figures["floor"] = floor.measure(unit, unit, rounds).seconds
    figures["base"] = measure(bench.cases(), rounds)
    figures["commands"] = measure(commands.cases(size), max(1, rounds // 10))
    if times > 1:
        multiply.multiply(times)
        settle()
        figures["grown"] = measure(bench.cases(), rounds)
    return figures


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "stackviz.settings"
    django.setup()
    print(json.dumps(main(**json.loads(sys.argv[1]))))
