"""Runs one job on one input, ours and the peers' in turn."""

from dataclasses import dataclass, field

import rivals
from jobs import LIBRARY, NO_PEER, Job, Target
from measure import Contender, measure
from subject import Subject


@dataclass
class Result:
    job: str
    subject: Subject
    ours: Contender
    api: Contender | None = None
    peer: Contender | None = None  # the fastest that did the job
    target: Target | None = None
    notes: list[str] = field(default_factory=list)


def count_stacks(subject: Subject, contender: Contender) -> int:
    total = 0
    for output in contender.outputs:
        try:
            total += subject.describe(output)[0]
        except RuntimeError:
            continue  # not a profile, or an empty one
    return total


def api_calls(job: Job, subject: Subject, count: int) -> Contender:
    return Contender("C API", [subject.build / "bench/calls", str(count), *job.arguments(subject)], times_itself=True)


@dataclass
class Racer:
    runs: int
    against: str  # "peers", "gzip" or "nothing"

    def run(self, subject: Subject, ours: list[Contender], others: list[Contender], least_runs: int = 1) -> None:
        measure(ours + others, subject.work, self.runs, least_runs)
        for contender in ours:
            if contender.failure:
                raise RuntimeError(contender.failure)

    def alone(self, job: Job, subject: Subject) -> Contender:
        ours = Contender("prof-convert", [*subject.ours, *job.arguments(subject)])
        self.run(subject, [ours], [])
        return ours

    def commands(self, job: Job, subject: Subject) -> Result:
        ours = Contender("prof-convert", [*subject.ours, *job.arguments(subject)])
        api = api_calls(job, subject, 20 if subject.is_small else 3)
        peers = [rival(subject) for rival in job.rivals if self.against == "peers"]
        self.run(subject, [ours, api], peers, job.least_runs)
        if job.checked and peers:
            expected = count_stacks(subject, ours)
            for peer in peers:
                # Tools differ in what makes stacks distinct, such as lines, but not by this much.
                if not peer.failure and (found := count_stacks(subject, peer)) < expected / 10:
                    peer.failure = f"wrote {found:,} stacks, where we write {expected:,}"
        result = Result(job.name, subject, ours, api)
        result.notes = [f"{peer.name} {peer.failure}" for peer in peers if peer.failure]
        if working := [peer for peer in peers if not peer.failure]:
            result.peer = min(working, key=lambda peer: peer.time)
            result.target = job.target_for(subject)
        elif job.target and self.against != "nothing" and (peers or not job.rivals):
            self.run(subject, [subject.gzip], [])
            result.peer, result.target = subject.gzip, NO_PEER
        return result

    def libraries(self, job: Job, subject: Subject) -> Result:
        result = Result(job.name, subject, api_calls(job, subject, rivals.CALLS), target=LIBRARY)
        peers = [job.library(subject)] if job.library and self.against == "peers" else []
        self.run(subject, [result.ours], peers)
        result.notes = [f"{peer.name} {peer.failure}" for peer in peers if peer.failure]
        result.peer = next((peer for peer in peers if not peer.failure), None)
        return result
