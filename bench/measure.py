"""Times commands in turn, and lays the results out as a Markdown table."""

import shutil
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

# A command gets more runs than were asked for until they add up to this.
MIN_SECONDS = 1.0
MAX_RUNS = 200
# A command that takes longer than this runs once.
SLOW_SECONDS = 30.0
# Below this, the start-up of time(1) would show, so only the warm-up runs under it.
PRECISE_SECONDS = 0.2


@dataclass
class Contender:
    """A command, and what was measured of it. It runs in an empty directory, and writes its output there."""

    name: str
    command: Sequence[str | Path]
    # The command prints the seconds of each call that it makes, and those count instead of its own.
    times_itself: bool = False
    once: bool = False
    seconds: list[float] = field(default_factory=list)
    peaks: list[int] = field(default_factory=list)
    output_bytes: int = 0
    failure: str = ""

    @property
    def peak(self) -> float:
        return median(self.peaks)

    def run(self, work: Path, with_memory: bool) -> None:
        directory = work / "output"
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        # A child of this process would inherit its peak memory; a child of time(1) starts from almost none.
        prefix: list[str | Path] = ["time", "-f", "%M", "-o", work / "peak"] if with_memory else []
        with (work / "stdout").open("w") as stdout, (work / "stderr").open("w") as stderr:
            start = time.perf_counter()
            status = subprocess.call([*prefix, *self.command], cwd=directory, stdout=stdout, stderr=stderr)
            elapsed = time.perf_counter() - start
        if status != 0:
            self.failure = f"exit {status}: " + (work / "stderr").read_text(errors="replace").partition("\n")[0]
            return
        self.seconds += map(float, (work / "stdout").read_text().split()) if self.times_itself else [elapsed]
        if with_memory:
            self.peaks.append(int((work / "peak").read_text()) * 1024)
        self.output_bytes = sum(path.stat().st_size for path in directory.iterdir() if path.is_file())

    def wants_more(self, runs: int) -> bool:
        too_few = len(self.seconds) < runs or (sum(self.seconds) < MIN_SECONDS and len(self.seconds) < MAX_RUNS)
        return too_few and not self.failure


def measure(contenders: Sequence[Contender], work: Path, runs: int) -> None:
    """After a warm-up the contenders take turns, so that a noisy moment falls on all of them."""
    waiting = []
    for contender in contenders:
        contender.run(work, with_memory=True)
        if not (contender.failure or contender.times_itself or contender.once or contender.seconds[0] > SLOW_SECONDS):
            waiting.append((contender, contender.seconds.pop() > PRECISE_SECONDS))
    while waiting:
        for contender, with_memory in waiting:
            contender.run(work, with_memory)
        waiting = [entry for entry in waiting if entry[0].wants_more(runs)]


def show_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def show_size(size: float) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} KB"


def table(contenders: Sequence[Contender]) -> str:
    """Ratios are to the first row."""
    first = contenders[0]
    rows = [["", "time", "ratio", "peak memory", "ratio", "output", "runs"], ["---", *["---:"] * 6]]
    for row in contenders:
        if row.failure:
            rows.append([row.name, f"failed, {row.failure.replace('|', '/')}", *[""] * 5])
            continue
        rows.append(
            [
                row.name,
                show_time(median(row.seconds)),
                "" if first.failure else f"{median(row.seconds) / median(first.seconds):.2f}",
                show_size(row.peak),
                "" if first.failure else f"{row.peak / first.peak:.2f}",
                show_size(row.output_bytes) if row.output_bytes else "",
                str(len(row.seconds)),
            ]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
