"""Lays results out as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from jobs import NO_PEER
from measure import Contender
from race import Result

# Growth up to this many times that of the input is within noise and cache effects.
GROWTH_ALLOWED = 1.5


@dataclass
class Table:
    title: str
    headings: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        rows = [self.headings, ["---"] * len(self.headings), *self.rows]
        parts = [f"## {self.title}", "\n".join(map(line, rows)), "\n".join(f"- {note}" for note in self.notes)]
        return "\n\n".join(filter(None, parts)) + "\n"


def line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def show_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def show_size(size: float) -> str:
    return f"{size / 1e6:,.{int(size < 1e7)}f} MB" if size >= 1e6 else f"{size / 1e3:.0f} KB"


def cost(contender: Contender) -> str:
    return f"{show_time(contender.time)}, {show_size(contender.peak)}"


def ratio(value: float, target: float) -> str:
    return f"**{value:.2f}** < {target:g}" if value < target else f"{value:.1f}"


COMMANDS = ("job", "input", "command", "C API", "fastest peer", "times as fast", "times less memory")
LIBRARIES = ("job", "input", "C API", "peer's library", "times as fast")
SCALING = ("job", "input", "times the bytes", "times the time", "times the memory")


def command_row(result: Result) -> list[str]:
    ours, peer, target = result.ours, result.peer, result.target
    row = [result.job, result.subject.name, cost(ours), show_time(result.api.time) if result.api else ""]
    if not (peer and target):
        return [*row, "", "", ""]
    speed = ratio(peer.time / ours.time, target.time)
    if target is NO_PEER:
        return [*row, f"{peer.name} {show_time(peer.time)}", speed, ""]
    return [*row, f"{peer.name} {cost(peer)}", speed, ratio(peer.peak / ours.peak, target.memory)]


def library_row(result: Result) -> list[str]:
    ours, peer, target = result.ours, result.peer, result.target
    row = [result.job, result.subject.name, show_time(ours.time)]
    if not (peer and target):
        return [*row, "", ""]
    return [*row, f"{peer.name} {show_time(peer.time)}", ratio(peer.time / ours.time, target.time)]


def scaling_row(result: Result, tenth: Contender, size_growth: float) -> list[str]:
    def growth(value: float) -> str:
        return f"**{value:.1f}**" if value > size_growth * GROWTH_ALLOWED else f"{value:.1f}"

    time, memory = result.ours.time / tenth.time, result.ours.peak / tenth.peak
    return [result.job, result.subject.name, f"{size_growth:.1f}", growth(time), growth(memory)]


def keep_worst_scaling(table: Table, count: int = 5) -> None:
    """Keeps the rows whose time, or whose memory, grew the most against their bytes."""

    def worst(column: int) -> list[Sequence[str]]:
        return sorted(table.rows, key=lambda row: -float(row[column].strip("*")) / float(row[2]))[:count]

    kept = [*worst(3), *worst(4)]
    table.notes.append(f"Of {len(table.rows)} rows, these are the worst {count} for time and for memory.")
    table.rows = [row for row in table.rows if row in kept]
