"""Loads a recording's samples into Polars, or one type of its events into DuckDB, and prints each call's seconds."""

import argparse
import time
from importlib import import_module
from pathlib import Path

import profformat

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("recording")
parser.add_argument("table", choices=("samples", "events"))
parser.add_argument("type", nargs="?")
parser.add_argument("depth", nargs="?")
parser.add_argument("--calls", type=int, default=1)
arguments = parser.parse_args()
library = import_module("polars" if arguments.table == "samples" else "duckdb")


def load() -> int:
    """Returns the number of rows."""
    if arguments.table == "samples":
        return len(library.DataFrame(profformat.read(arguments.recording)))
    with library.connect() as database:
        database.register("source", profformat.events(arguments.recording, arguments.type, depth=arguments.depth))
        database.execute("CREATE TABLE events AS FROM source")
        return int(database.sql("SELECT count(*) FROM events").fetchall()[0][0])


for _ in range(arguments.calls):
    start = time.perf_counter()
    rows = load()
    print(time.perf_counter() - start)
    Path("rows").write_text(f"{rows:,}")
