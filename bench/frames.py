"""The Python package's rows: a recording into a Polars frame, and one type of its events into DuckDB."""

import sys
from functools import cache
from pathlib import Path

import peers
from measure import Command, Contender, measure
from subject import Subject
from tables import cost, ratio, show_time

HERE = Path(__file__).resolve().parent
REQUIREMENTS = HERE.parent / "tests/python/requirements.txt"
JOBS = ("python-polars", "python-duckdb")
HEADINGS = ("job", "input", "rows", "the call", "the script, with its imports", "compared with", "times as fast")
EVENT_TYPE = "jdk.ExecutionSample"
# What `jfr print` shows by default.
STACK_DEPTH = "5"


@cache
def python(build: Path) -> Path:
    """An interpreter that has Polars, DuckDB and the package as it is in this tree."""

    def install(directory: Path) -> None:
        peers.run(sys.executable, "-m", "venv", directory)
        peers.run(directory / "bin/pip", "install", "-r", REQUIREMENTS, "meson-python")

    scripts = peers.installed("frames", f"{sys.version} {REQUIREMENTS.read_text()}", install) / "bin"
    options = ("--no-build-isolation", "--force-reinstall", f"--config-settings=build-dir={build / 'wheel'}")
    peers.run("env", f"MESON={scripts / 'meson'}", scripts / "pip", "install", *options, HERE.parent)
    return scripts / "python"


def row(job: str, subject: Subject, runs: int, with_peers: bool) -> list[str]:
    """The ratio is that of the call, since a session imports once."""
    other: Contender | None
    if job == "python-polars":
        arguments = ["samples"]
        other, target = Contender("prof-convert to pfz", [*subject.ours, subject.path, "out.pfz"]), 0.5
    else:
        arguments = ["events", EVENT_TYPE, STACK_DEPTH]
        words = ("print", "--json", "--events", EVENT_TYPE, "--stack-depth", STACK_DEPTH, subject.path)
        other, target = Contender("jfr print --json", [peers.jfr_with_views(), *words]) if with_peers else None, 30
    command: Command = [python(subject.build), HERE / "frame_call.py", subject.path, *arguments]
    call = Contender("the call", [*command, f"--calls={runs}"], times_itself=True)
    script = Contender("the script", command)
    contenders = [call, script, *([other] if other else [])]
    measure(contenders, subject.work, runs)
    for contender in contenders:
        if contender.failure:
            raise RuntimeError(f"{contender.name} {contender.failure}")
    cells = [job, subject.name, call.outputs[0].read_text(), show_time(call.time), cost(script)]
    return [*cells, *([f"{other.name} {cost(other)}", ratio(other.time / call.time, target)] if other else ["", ""])]
