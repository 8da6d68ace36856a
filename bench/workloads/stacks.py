"""The stacks that the seeded writers draw on: those of a real recording, so that names and shapes vary as they do."""

import random
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Frame(NamedTuple):
    owner: str  # a class, with dots
    method: str
    line: int

    @property
    def file(self) -> str:
        return self.owner.rpartition(".")[2].partition("$")[0] + ".java"


Stack = Sequence[Frame]  # root first


@cache
def parse_frame(text: str) -> Frame:
    name, _, line = text.rpartition(":")
    owner, _, method = (name or text).rpartition(".")
    return Frame(owner.replace("/", ".") or "Native", method, int(line) if line.isdigit() else 1)


@cache
def load(collapsed: Path) -> list[Stack]:
    """Reads collapsed text that has line numbers."""
    with collapsed.open(encoding="utf-8") as file:
        stacks: list[Stack] = [list(map(parse_frame, line.rpartition(" ")[0].split(";"))) for line in file]
    random.Random(1).shuffle(stacks)
    return stacks


def draw(stacks: Sequence[Stack], count: int) -> list[Stack]:
    """Samples, of which some stacks have many and most have few."""
    chance = random.Random(2)
    return [stacks[int(min(count, len(stacks)) * chance.random() ** 3)] for _ in range(count)]


def number(frame: Frame) -> int:
    """The same arbitrary number for a method in every run."""
    return zlib.crc32((frame.owner + frame.method).encode())


@dataclass
class Node:
    frame: Frame
    id: int
    own: int = 0
    total: int = 0
    children: dict[Frame, "Node"] = field(default_factory=dict)

    def below(self) -> Iterator[tuple["Node", int]]:
        """The nodes under this one in preorder, each with its level from 1."""
        waiting = [(child, 1) for child in self.children.values()]
        while waiting:
            node, level = waiting.pop()
            yield node, level
            waiting += [(child, level + 1) for child in node.children.values()]


def tree(samples: Sequence[Stack]) -> Node:
    """The samples are dealt out to several roots, since a tree of one program's stacks soon stops growing."""
    sys.setrecursionlimit(10_000)  # the writers of nested formats recurse
    root = Node(Frame("", "(root)", 0), last_id := 1, total=len(samples))
    for i, stack in enumerate(samples):
        node = root
        for frame in (Frame(f"app.Worker{i % 8}", "run", 1), *stack):
            if frame not in node.children:
                node.children[frame] = Node(frame, last_id := last_id + 1)
            node = node.children[frame]
            node.total += 1
        node.own += 1
    return root
