"""Runs prof-convert and its peers in turn, and prints median wall time, peak memory and ratios as Markdown."""

import argparse
import sys
import tempfile
from pathlib import Path

from jobs import JOBS, NEED_JFR
from measure import show_size
from subject import Subject


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=__doc__,
        epilog="jobs:\n" + "\n".join(f"  {name:21}{job.__doc__}" for name, job in JOBS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="an unpacked recording, or any profile")
    parser.add_argument("--jobs", type=lambda text: text.split(","), default=list(JOBS), help="a list; default: all")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each command (3); quick ones get more")
    parser.add_argument("--recordings", type=int, default=0, help="how many to merge; default: one for each chunk")
    arguments = parser.parse_args()
    for name in arguments.jobs:
        if name not in JOBS:
            parser.error(f"no job {name}; there are {', '.join(JOBS)}")
    for path in arguments.files:
        if not path.is_file():
            parser.error(f"{path} is not a file")
    return arguments


def run_job(name: str, subject: Subject) -> bool:
    print(f"### {name}: {JOBS[name].__doc__}\n", flush=True)
    if name in NEED_JFR and not subject.is_jfr:
        print("Not run: this job needs an unpacked JFR recording.\n")
        return True
    try:
        print(JOBS[name](subject), end="\n\n")
    except RuntimeError as error:
        print(f"Failed: {error}\n")
        return False
    return True


def main() -> int:
    arguments = parse_arguments()
    results = []
    for path in arguments.files:
        print(f"## {path.name}, {show_size(path.stat().st_size)}\n")
        with tempfile.TemporaryDirectory(prefix="prof-bench-") as work:
            subject = Subject(path.resolve(), arguments.build, Path(work), arguments.runs, arguments.recordings)
            results += [run_job(name, subject) for name in dict.fromkeys(arguments.jobs)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
