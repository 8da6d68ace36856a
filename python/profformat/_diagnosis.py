"""What the report says went wrong, as data. A text that is not known is "", and a number 0. Lengths are nanoseconds."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any


@dataclass(frozen=True)
class Finding:
    """Something that stands out, such as a lock that many threads wait for."""

    type: str
    """A fixed word, such as "lock", "endpoint", "gc" or "heap"."""
    text: str
    """What, how much, when and where."""
    command: str
    """A command that shows more, in which INPUT stands for the file."""
    kind: str
    """Of the samples that show it."""
    function: str
    """Its site: the innermost function of the user's own code, else of a library, else of the runtime."""
    label: str
    value: str
    """The label's value, such as "db:5432" for "endpoint"."""
    from_: datetime | None
    """This and `to` are None if it went on throughout."""
    to: datetime | None


@dataclass(frozen=True)
class Pauses:
    """The times that the JVM stopped every thread."""

    count: int
    sum: int
    longest: int


@dataclass(frozen=True)
class Health:
    """How the JVM fared. Of a merge, only the pauses and the CPU times are known."""

    gc_pauses: Pauses
    other_pauses: Pauses
    first_heap: int
    """The bytes in use after the first collection."""
    last_heap: int
    cpus: int
    process_load: float
    """A percentage of all the CPUs."""
    machine_load: float
    process_cpu: int
    """The CPU time that the process used."""
    sampled_cpu: int
    """The CPU time that the samples stand for."""


@dataclass(frozen=True)
class Caveat:
    """Why a kind's total is not simply the sum of all that happened."""

    type: str
    """One of "estimate", "lower_bound" and "no_total"."""
    kind: str
    text: str


@dataclass(frozen=True)
class Group:
    """The samples of one site, or with one value of a label, in the report's weight."""

    site: str
    value: str
    """Of the label; for a site, the class, endpoint, path or reason."""
    weight: int
    base_weight: int
    count: int
    """This and the rest are of its events and their lengths, if they last."""
    median: int
    percentile_99: int
    longest: int


@dataclass(frozen=True)
class SlowEvent:
    """One long wait, read or write."""

    kind: str
    site: str
    value: str
    thread: str
    time: datetime | None
    length: int


@dataclass(frozen=True)
class Diagnosis:
    """From `Profile.diagnose`. Each list has the weightiest first, and Polars and pandas take it as rows."""

    findings: list[Finding]
    """None stands out in a healthy recording, or in a comparison."""
    health: Health
    caveats: list[Caveat]
    sites: list[Group]
    by: list[Group]
    """For the option `by`."""
    slowest: list[SlowEvent]
    """For the option `slowest`."""


def _time(nanoseconds: int) -> Any:
    """A datetime, or None for 0."""
    epoch = datetime.fromtimestamp(0, timezone.utc)
    return epoch + timedelta(microseconds=nanoseconds // 1000) if nanoseconds else None


def diagnosis_of(tuples: tuple[Any, ...]) -> Diagnosis:
    findings, (gc_pauses, other_pauses, *health), caveats, sites, by, slowest = tuples
    return Diagnosis(
        [Finding(*[*texts, _time(start), _time(end)]) for *texts, start, end in findings],
        Health(Pauses(*gc_pauses), Pauses(*other_pauses), *health),
        [Caveat(*row) for row in caveats],
        [Group(*row) for row in sites],
        [Group(*row) for row in by],
        [SlowEvent(*[*texts, _time(time), length]) for *texts, time, length in slowest],
    )
