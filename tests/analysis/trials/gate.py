"""Tries the gate on two real programs, and prints its table in docs/accuracy.md.

Usage: gate.py DIRECTORY [PROF_CONVERT]. Recordings that the directory lacks are made first.
"""

import itertools
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "interop"))
import peers  # noqa: E402

RUNS = {"base": 10, "shared": 3, "leaf": 3}
LIMIT = 5


def record_java(variant: str, path: Path) -> None:
    java, *program = peers.java_program(HERE / "Search.java", "org.apache.lucene:lucene-core:9.11.1")
    agent = f"-agentpath:{peers.async_profiler()}=start,event=cpu,interval=1ms,jfr,file={path}"
    peers.run(java, agent, *program, variant)


def record_go(variant: str, path: Path) -> None:
    sources = Path(peers.run("go", "env", "GOROOT").strip()) / "src/net/http"
    peers.run(peers.go_program(HERE / "lint.go"), variant, sources, path)


PROGRAMS: dict[str, tuple[Callable[[str, Path], None], dict[str, str]]] = {
    "lucene": (record_java, {"shared": "Search.suggest", "leaf": "Search.checksum"}),
    "go": (record_go, {"shared": "main.verify", "leaf": "main.checksum"}),
}


def record(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for run, (variant, runs), program in itertools.product(range(RUNS["base"]), RUNS.items(), PROGRAMS):
        path = directory / f"{program}-{variant}-{run}"
        if run < runs and not path.exists():
            PROGRAMS[program][0](variant, directory / "unfinished")
            (directory / "unfinished").rename(path)


def gate(prof_convert: str, base: Path, new: Path) -> tuple[float, str | None]:
    """The change, and the function that is named first if the gate fails."""
    command = [prof_convert, "-q", "--diff", str(base), str(new), "--max-change", str(LIMIT), "-o", "json"]
    verdict = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["hot_set"]
    return verdict["change"], verdict["counted"][0]["name"] if verdict["exceeded"] else None


def judge(directory: Path, prof_convert: str) -> None:
    print("| Program | New side | Pairs | Failed | Under the right name | Change |\n" + "| --- " * 6 + "|")
    for (program, (_, culprits)), variant in itertools.product(PROGRAMS.items(), RUNS):
        sides = [sorted(directory.glob(f"{program}-{side}-*")) for side in ("base", variant)]
        changes, names = zip(*(gate(prof_convert, a, b) for a, b in itertools.product(*sides) if a != b), strict=True)
        right = names.count(culprits[variant]) if variant in culprits else ""
        failed, span = len(names) - names.count(None), f"{min(changes):.1f} to {max(changes):.1f}"
        print(f"| {program} | {variant} | {len(names)} | {failed} | {right} | {span} |")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
    if len(sys.argv) > 2:
        judge(Path(sys.argv[1]), sys.argv[2])
