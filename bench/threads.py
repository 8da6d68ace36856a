"""The main job on one thread and on two, and what its tasks' own times say of more cores."""

import peers
from cores import projected_seconds, serial_share
from measure import Contender, measure
from subject import Subject
from tables import ratio, show_time

JOB = "threads"
PROJECTED = (8, 16)
HEADINGS = ("input", "-j1", "-j2", "times as fast", "serial work", *(f"{n} cores, projected" for n in PROJECTED))
LEAST_SPEEDUP, MOST_SERIAL = 1.7, 0.15


def trace(subject: Subject, threads: int) -> str:
    output = subject.work / f"traced-{threads}.pb.gz"
    return peers.run(subject.build / "bench/traced", "-q", f"-j{threads}", subject.path, output)


def row(subject: Subject, runs: int) -> list[str]:
    one, two = (Contender(f"j{n}", [*subject.ours, f"-j{n}", subject.path, "out.pb.gz"]) for n in (1, 2))
    measure([one, two], subject.work, runs, least_runs=9)
    if failure := one.failure or two.failure:
        raise RuntimeError(failure)
    traces = {cores: trace(subject, cores) for cores in PROJECTED}
    share = serial_share(traces[PROJECTED[-1]])
    return [
        subject.name,
        show_time(one.time),
        show_time(two.time),
        ratio(one.time / two.time, LEAST_SPEEDUP),
        f"**{share:.0%}** > {MOST_SERIAL:.0%}" if share > MOST_SERIAL else f"{share:.0%}",
        *(show_time(projected_seconds(text, cores)) for cores, text in traces.items()),
    ]
