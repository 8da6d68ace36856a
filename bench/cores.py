"""Works out from the times of a conversion's tasks how long it would take on any number of cores.

The result is a projection: it has the tasks' order and their limits, but no contention for memory or locks.
"""

import heapq
import itertools
from collections import deque
from dataclasses import dataclass, field


@dataclass(eq=False)
class Queue:
    seats: int
    tasks: list["Strand"] = field(default_factory=list)
    added: int = 0
    begun: int = 0
    ended: int = 0  # this many of the first tasks have all ended
    running: int = 0
    waiter: tuple["Strand", int] | None = None


@dataclass(eq=False)
class Strand:
    """A task, or the calling thread: stretches of work, each followed by something that it does to a queue."""

    queue: Queue | None = None
    steps: deque[tuple[int, str, Queue, int]] = field(default_factory=deque)
    has_ended: bool = False


def parse(trace: str) -> Strand:
    """Takes what traced.c prints."""
    nested = [Strand()]
    queues: dict[str, Queue] = {}
    for line in trace.splitlines():
        nanos, what, address, number = line.split()
        if what in ("open", "exit"):
            queues[address] = Queue(int(number))
        queue = queues[address]
        nested[-1].steps.append((int(nanos), what, queue, int(number)))
        if what == "begin":
            nested.append(Strand(queue))
            queue.tasks.append(nested[-1])
        elif what == "end":
            nested.pop()
    return nested[0]


class Replay:
    def __init__(self, trace: str) -> None:
        self.ready = deque([parse(trace)])

    def release(self, queue: Queue) -> None:
        while queue.ended < queue.begun and queue.tasks[queue.ended].has_ended:
            queue.ended += 1
        if queue.waiter and queue.waiter[1] < queue.ended:
            self.ready.appendleft(queue.waiter[0])
            queue.waiter = None
        while queue.begun < queue.added and queue.running < queue.seats:
            self.ready.append(queue.tasks[queue.begun])
            queue.begun += 1
            queue.running += 1

    def take_step(self, strand: Strand) -> None:
        _, what, queue, number = strand.steps.popleft()
        if what == "seats":
            queue.seats = number
        elif what == "add":
            queue.added += number
        elif what == "end":
            strand.has_ended = True
            queue.running -= 1
        if what == "wait":
            queue.waiter = (strand, number)
        elif strand.steps:
            self.ready.appendleft(strand)
        self.release(queue)

    def seconds(self, cores: int) -> float:
        now, order = 0, itertools.count()
        running: list[tuple[int, int, Strand]] = []
        while self.ready or running:
            while self.ready and len(running) < cores:
                strand = self.ready.popleft()
                heapq.heappush(running, (now + strand.steps[0][0], next(order), strand))
            now, _, strand = heapq.heappop(running)
            self.take_step(strand)
        return now / 1e9


def projected_seconds(trace: str, cores: int) -> float:
    return Replay(trace).seconds(cores)


def serial_share(trace: str) -> float:
    """The part of all the work that lies on the longest chain of tasks, and so gains nothing from more cores."""
    return projected_seconds(trace, 1 << 30) / projected_seconds(trace, 1)
