"""Writers of binary formats. Each takes samples and yields the file in pieces."""

import random
from collections.abc import Iterable, Iterator, Sequence
from struct import pack

from .stacks import Stack

THREADS = 16


def method_ids(samples: Sequence[Stack]) -> dict[tuple[str, str], int]:
    return {name: i for i, name in enumerate(dict.fromkeys(frame[:2] for stack in samples for frame in stack), 1)}


def art_trace(samples: Sequence[Stack]) -> Iterator[bytes]:
    """Version 3, with both clocks. Each thread leaves and enters methods to get from one sample to its next."""
    methods = method_ids(samples)
    text = "*version\n3\ndata-file-overflow=false\nclock=dual\nvm=art\n*threads\n"
    text += "".join(f"{i + 1}\tworker-{i}\n" for i in range(THREADS)) + "*methods\n"
    text += "".join(f"{i << 2:#x}\t{owner}\t{name}\t(I)V\tSource.java\n" for (owner, name), i in methods.items())
    yield (text + "*end\n").encode() + pack("<4sHHQH14x", b"SLOW", 3, 32, 0, 14)
    chance = random.Random(5)
    current: list[list[int]] = [[] for _ in range(THREADS)]
    now = 0
    for stack in samples:
        thread = chance.randrange(THREADS)
        old, new = current[thread], [methods[frame[:2]] << 2 for frame in stack]
        shared = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
        for word in [method | 1 for method in reversed(old[shared:])] + new[shared:]:
            now += 1 + chance.getrandbits(4)
            yield pack("<HIII", thread + 1, word, now // 2, now)
        current[thread] = new


def utf(*texts: str) -> bytes:
    return b"".join(pack(">H", len(text.encode())) + text.encode() for text in texts)


def array(items: Iterable[bytes]) -> bytes:
    listed = list(items)
    return pack(">I", len(listed)) + b"".join(listed)


def event(kind: int, body: bytes) -> bytes:
    return pack(">II", len(body) + 8, kind) + body


# Format 0.9's data types, and then its content types.
BOOL, I32, U32, U64, UTF, STRUCTS = 0, 5, 6, 8, 11, 15
THREAD, STACK, CLASS, METHOD, SYMBOL = 7, 9, 10, 32, 33
SAMPLE_EVENT = 100


def legacy_producer() -> bytes:
    def field(name: str, data: int, content: int = 0, struct: int = 0) -> bytes:
        return utf(name, name, "") + pack(">BBIII", 0, data, content, struct, 0)

    structs = [
        [field("thread", U32, THREAD), field("stackTrace", U64, STACK)],
        [field("method", U64, METHOD), field("line", I32)],
        [field("name", UTF)],
        [field("truncated", BOOL), field("frames", STRUCTS, struct=1)],
        [field("name", U64, SYMBOL)],
        [field("class", U64, CLASS), field("name", U64, SYMBOL), field("signature", U64, SYMBOL)],
        [field("utf8", UTF)],
    ]
    sample = pack(">I", SAMPLE_EVENT) + utf("Sample", "", "vm/prof/execution_sample") + bytes(12)
    contents = [
        pack(">I", content) + utf(str(content), "") + pack(">BI", U32 if content == THREAD else U64, struct)
        for struct, content in enumerate((THREAD, STACK, CLASS, METHOD, SYMBOL), 2)
    ]
    header = pack(">I", 1) + utf("JVM", "", "http://www.oracle.com/hotspot/jvm/") + array([])
    return header + array(map(array, structs)) + array([sample]) + array(contents)


def legacy_chunk(samples: Sequence[Stack], start: int) -> bytes:
    """Each sample is written many times, as a long recording would have it. Ticks are milliseconds."""
    methods = method_ids(samples)
    names = ["()V", *(name for method in methods for name in method)]
    symbols = {name: i for i, name in enumerate(dict.fromkeys(names), 1)}
    stacks = {stack: i for i, stack in enumerate(dict.fromkeys(map(tuple, samples)), 1)}
    chance = random.Random(start)
    ids = chance.choices([stacks[tuple(stack)] for stack in samples], k=len(samples) * 20)
    body = b"".join(
        event(SAMPLE_EVENT, pack(">QIQ", start + i, chance.randint(1, THREADS), id)) for i, id in enumerate(ids)
    )
    pools = {
        THREAD: (pack(">I", i + 1) + utf(f"worker-{i}") for i in range(THREADS)),
        STACK: (
            pack(">QB", i, 0) + array(pack(">QI", methods[frame[:2]], frame.line) for frame in reversed(stack))
            for stack, i in stacks.items()
        ),
        CLASS: (pack(">QQ", symbols[owner], symbols[owner]) for owner in dict.fromkeys(name[0] for name in methods)),
        METHOD: (pack(">4Q", i, symbols[owner], symbols[name], 1) for (owner, name), i in methods.items()),
        SYMBOL: (pack(">Q", i) + utf(name.replace(".", "/")) for name, i in symbols.items()),
    }
    end, checkpoint = start + len(ids), 16 + len(body)
    body += event(1, pack(">QQ", end, 0) + b"".join(pack(">I", key) + array(pool) for key, pool in pools.items()))
    clock = pack(">5Q", start, end, start, 1000, checkpoint) + utf("en") + bytes(4)
    return pack(">4sHHQ", b"FLR", 0, 9, 16 + len(body)) + body + event(0, array([legacy_producer()]) + clock)


def legacy_jfr(samples: Sequence[Stack]) -> Iterator[bytes]:
    """Format 0.9, of Oracle's JDK 7 and 8."""
    for first in range(0, len(samples), 4000):
        yield legacy_chunk(samples[first : first + 4000], 1_500_000_000_000 + first * 20)
