"""Writers of text formats. Each takes samples and yields the file in pieces."""

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from xml.sax.saxutils import quoteattr

from .stacks import Frame, Node, Stack, number, tree

STATES = ("RUNNABLE", "RUNNABLE", "WAITING", "TIMED_WAITING", "BLOCKED")
THREADS = 200


def perf(samples: Sequence[Stack]) -> Iterator[str]:
    @cache
    def line(frame: Frame) -> str:
        address = 0x7F0000000000 + number(frame) * 16 + frame.line
        name = "::".join([*frame.owner.split(".")[-2:], frame.method])
        library = frame.owner.split(".")[-2:][0]
        return f"\t{address:16x} {name}+{frame.line:#x} (/usr/lib/lib{library}.so)\n"

    chance = random.Random(3)
    for i, stack in enumerate(samples):
        thread = chance.randrange(16)
        period = chance.randrange(900_000, 1_100_000)
        yield f"worker-{thread % 4} {4100 + thread} [{thread % 8:03}] {812 + i / 997:.6f}: {period:10} cycles:P: \n"
        leaf = stack[-1]._replace(line=chance.randrange(64))  # a sample can fall on any instruction
        yield line(leaf) + "".join(map(line, stack[-2::-1])) + "\n"


@cache
def element(frame: Frame) -> str:
    return f"{frame.owner}.{frame.method}({frame.file}:{frame.line})"


def thread_dump(samples: Sequence[Stack]) -> Iterator[str]:
    for i, stack in enumerate(samples):
        second, thread = divmod(i, THREADS)
        if thread == 0:
            yield f"2027-01-01 10:{second // 60:02}:{second % 60:02}\n"
            yield "Full thread dump OpenJDK 64-Bit Server VM (21.0.1+12 mixed mode, sharing):\n\n"
        yield f'"worker-{thread}" #{thread + 20} prio=5 os_prio=0 cpu={i / 7:.2f}ms tid={thread << 12:#018x} '
        yield f"nid={4100 + thread} runnable\n   java.lang.Thread.State: {STATES[len(stack) % len(STATES)]}\n"
        yield "".join(f"\tat {element(frame)}\n" for frame in reversed(stack)) + "\n"
        if thread == THREADS - 1 or i == len(samples) - 1:
            yield "JNI global refs: 6, weak refs: 0\n\n"


def thread_dump_json(samples: Sequence[Stack]) -> Iterator[str]:
    """One dump, of as many virtual threads as there are samples."""
    threads = [
        {"tid": str(i), "name": f"request-{i}", "state": STATES[i % len(STATES)], "stack": [*map(element, stack[::-1])]}
        for i, stack in enumerate(samples)
    ]
    containers = [{"container": "<root>", "parent": None, "threads": threads}]
    dump = {"processId": "4100", "time": "2027-01-01T10:00:00Z", "threadContainers": containers}
    yield json.dumps({"threadDump": dump}, indent=2)


def asprof_text(samples: Sequence[Stack]) -> Iterator[str]:
    yield f"--- Execution profile ---\nTotal samples       : {len(samples)}\n\n"
    for stack, count in Counter(map(tuple, samples)).most_common():
        yield f"--- {count * 10_000_000} ns ({count / len(samples):.2%}), {count} samples\n"
        yield "".join(f"  [{i:2}] {frame.owner}.{frame.method}\n" for i, frame in enumerate(reversed(stack))) + "\n"


def art_profile(samples: Sequence[Stack]) -> Iterator[str]:
    """Every three frames in a row count as a sample, since real stacks have too few leaves to fill a large file."""
    methods: dict[str, Counter[tuple[int, str]]] = {}
    for i, stack in enumerate(samples):
        names = [f"void app{i % 64}.{frame.owner}.{frame.method}(int, java.lang.String)" for frame in stack]
        for at in range(2, len(stack), 3):
            context = f"{names[at - 1]}@{stack[at - 1].line}@{names[at - 2]}@{stack[at - 2].line}"
            methods.setdefault(names[at], Counter())[stack[at].line, context] += 1
    yield f"{sum(contexts.total() for contexts in methods.values())}/0/0\n"
    for name, contexts in methods.items():
        listed = "#".join(f"{pc}:{count}:{context}" for (pc, context), count in contexts.items())
        yield f"{name}/{contexts.total()}/{len(name)}/[{listed}]\n"


def v8(samples: Sequence[Stack]) -> Iterator[str]:
    def entry(node: Node) -> str:
        owner, method, line = node.frame
        url = owner and f"file:///app/{owner.replace('.', '/')}.js"
        frame = f'"functionName":"{method}","scriptId":"{len(url)}","url":"{url}","lineNumber":{line},"columnNumber":4'
        children = [child.id for child in node.children.values()]
        return f'{{"id":{node.id},"callFrame":{{{frame}}},"hitCount":{node.own},"children":{children}}}'

    root = tree(samples)
    nodes = [root, *(node for node, _ in root.below())]
    chance = random.Random(4)
    ids = [node.id for node in nodes for _ in range(node.own * 20)]
    chance.shuffle(ids)
    deltas = [chance.randrange(900, 1200) for _ in ids]
    yield '{"nodes":[' + ",".join(map(entry, nodes))
    yield f'],"startTime":1000,"endTime":{2000 + sum(deltas)},"samples":{ids},"timeDeltas":{deltas}}}'


def flink(samples: Sequence[Stack]) -> Iterator[str]:
    def entry(node: Node, name: str = "") -> Iterator[str]:
        yield f'{{"name":"{name or "{}.{}:{}".format(*node.frame)}","value":{node.total},"children":['
        for i, child in enumerate(node.children.values()):
            yield ("," if i else "") + "".join(entry(child))
        yield "]}"

    yield '{"endTimestamp":1798873187230,"data":' + "".join(entry(tree(samples), "root")) + "}"


@cache
def yourkit_name(frame: Frame) -> str:
    return f"{frame.file}:{frame.line} {frame.owner}.{frame.method}(String, int)"


def yourkit_csv(samples: Sequence[Stack]) -> Iterator[str]:
    yield f'"Call Tree","Time (ms)","Own Time (ms)","Level"\n"<All threads>","{len(samples) * 20}","","1"\n'
    for node, level in tree(samples).below():
        yield f'"{yourkit_name(node.frame)}","{node.total * 20}","{node.own * 20}","{level + 1}"\n'


def yourkit_xml(samples: Sequence[Stack]) -> Iterator[str]:
    def entry(node: Node, name: str) -> str:
        inside = "".join(entry(child, yourkit_name(child.frame)) for child in node.children.values())
        return (
            f'<node call_tree={quoteattr(name)} time_ms="{node.total * 20}" samples="{node.total}">\n{inside}</node>\n'
        )

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<view description="Call tree (all threads merged)">\n'
    yield entry(tree(samples), "<All threads>") + "</view>\n"
