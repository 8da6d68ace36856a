"""Writers of traces, heap profiles, simpleperf's reports and the rarer thread dumps. Each yields the file in pieces."""

import json
import random
from collections.abc import Iterator, Sequence
from functools import cache

from . import texts
from .stacks import Frame, Node, Stack, number, tree


def call_frame(frame: Frame) -> dict[str, str | int]:
    url = f"file:///app/{frame.owner.replace('.', '/')}.js"
    return {"functionName": frame.method, "scriptId": len(url), "url": url, "lineNumber": frame.line, "columnNumber": 4}


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def chrome_trace(samples: Sequence[Stack]) -> Iterator[str]:
    """As in DevTools' traces, most events are tasks, and each chunk has the nodes that are new."""
    chance = random.Random(6)
    task = {"cat": "devtools.timeline", "name": "FunctionCall", "ph": "X", "pid": 7, "tid": 8}
    head = {"cat": "disabled-by-default-v8.cpu_profiler", "id": "0x1", "ph": "P", "pid": 7, "tid": 8}
    now = 1000
    yield '{"traceEvents":[' + compact({**head, "name": "Profile", "ts": now, "args": {"data": {"startTime": now}}})
    ids: dict[tuple[int, Frame], int] = {}
    nodes: list[object] = [{"callFrame": {"functionName": "(root)"}, "id": 1}]
    for first in range(0, len(samples), 10):
        leaves = []
        for stack in samples[first : first + 10]:
            parent = 1
            for frame in stack:
                if (parent, frame) not in ids:
                    ids[parent, frame] = len(ids) + 2
                    nodes.append({"callFrame": call_frame(frame), "id": ids[parent, frame], "parent": parent})
                parent = ids[parent, frame]
            leaves += [parent] * 10
            for frame in stack[-4:]:
                times = {"ts": now + chance.randrange(9999), "dur": chance.randrange(999), "tts": now // 2}
                yield ",\n" + compact({"args": {"data": call_frame(frame)}, **task, **times})
        deltas = [chance.randrange(100, 200) for _ in leaves]
        now += sum(deltas)
        data = {"cpuProfile": {"nodes": nodes, "samples": leaves}, "timeDeltas": deltas}
        yield ",\n" + compact({"args": {"data": data}, **head, "name": "ProfileChunk", "ts": now})
        nodes = []
    yield "]}"


def v8_heap(samples: Sequence[Stack]) -> Iterator[str]:
    def entry(node: Node) -> str:
        own = f'"callFrame":{compact(call_frame(node.frame))},"selfSize":{node.own * 524_320},"id":{node.id}'
        return f'{{{own},"children":[{",".join(map(entry, node.children.values()))}]}}'

    root = tree(samples)
    ids = [node.id for node, _ in root.below() for _ in range(node.own)]
    listed = [{"size": 524_320, "nodeId": node, "ordinal": i} for i, node in enumerate(ids)]
    yield f'{{"head":{entry(root)},"samples":{compact(listed)}}}'


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(key: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(key << 3) + varint(value)
    return varint(key << 3 | 2) + varint(len(value)) + value


def simpleperf(samples: Sequence[Stack]) -> Iterator[bytes]:
    """With --trace-offcpu: every fourth sample takes its thread off the CPU."""
    symbols: dict[str, int] = {}

    def record(key: int, message: bytes) -> bytes:
        return len(body := field(key, message)).to_bytes(4, "little") + body

    @cache
    def call(frame: Frame) -> bytes:
        symbol = symbols.setdefault(f"{frame.owner}.{frame.method}", len(symbols))
        return field(3, field(1, (number(frame) >> 8) + frame.line) + field(2, 0) + field(3, symbol) + field(4, 1))

    yield b"SIMPLEPERF\1\0" + record(5, field(1, b"cpu-clock") + field(1, b"sched:sched_switch") + field(6, 1))
    for i, stack in enumerate(samples):
        time, thread, leaves = 50_000_000_000 + i * 250_003, 4100 + i % 13, int(i % 4 == 0)
        calls = b"".join(map(call, reversed(stack)))
        yield record(1, field(1, time) + field(2, thread) + calls + field(4, 250_000) + field(5, leaves))
        if leaves:
            yield record(6, field(1, 1) + field(2, time + 90_000) + field(3, thread))
    names = b"".join(field(3, name.encode()) for name in symbols)
    yield record(3, field(1, 0) + field(2, b"/data/app/base.apk") + names)
    yield b"".join(record(4, field(1, 4100 + i) + field(2, 4100) + field(3, b"worker-%d" % i)) for i in range(13))
    yield bytes(4)


def goroutines(samples: Sequence[Stack]) -> Iterator[str]:
    chance = random.Random(7)
    for i, stack in enumerate(samples, 1):
        yield f"goroutine {i} [{chance.choice(['select', 'chan receive, 3 minutes', 'IO wait', 'runnable'])}]:\n"
        for frame in reversed(stack):
            yield f"{frame.owner}.{frame.method}({0xC000000000 + chance.getrandbits(20) * 8:#x}, {frame.line:#x})\n"
            yield f"\t/src/{frame.owner.replace('.', '/')}.go:{frame.line} +{number(frame) & 0xFFF:#x}\n"
        yield "created by main.main in goroutine 1\n\t/src/main.go:6 +0x7f\n\n"


def javacore(samples: Sequence[Stack]) -> Iterator[str]:
    yield "0SECTION       TITLE subcomponent dump routine\n1XMTHDINFO     Thread Details\n"
    for i, stack in enumerate(samples):
        yield f'3XMTHREADINFO      "worker-{i}" J9VMThread:{i << 12:#018x}, state:R, prio=5\n'
        for frame in reversed(stack):
            name = f"{frame.owner.replace('.', '/')}.{frame.method}"
            yield f"4XESTACKTRACE                at {name}({frame.file}:{frame.line}(Compiled Code))\n"
        yield "NULL\n"


def docker_log(samples: Sequence[Stack]) -> Iterator[str]:
    for i, line in enumerate("".join(texts.thread_dump(samples)).splitlines(keepends=True)):
        yield compact({"log": line, "stream": "stdout", "time": f"2027-01-01T10:00:00.{i * 7919 % 10**9:09}Z"}) + "\n"


def actuator(samples: Sequence[Stack]) -> Iterator[str]:
    @cache
    def element(frame: Frame) -> str:
        origin = {"classLoaderName": "app", "moduleName": None, "moduleVersion": None, "nativeMethod": False}
        place = {"methodName": frame.method, "fileName": frame.file, "lineNumber": frame.line}
        return compact({**origin, **place, "className": frame.owner})

    yield '{"threads":['
    for i, stack in enumerate(samples):
        yield f'{"," if i else ""}{{"threadName":"worker-{i}","threadId":{i + 1},"threadState":"RUNNABLE",'
        yield f'"stackTrace":[{",".join(map(element, reversed(stack)))}]}}'
    yield "]}"
