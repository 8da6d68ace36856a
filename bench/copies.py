"""Repeats a recording on standard output: copies.py RECORDING COUNT.

A chunk counts once however often it comes, so each copy gets other times.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

JFR_MAGIC = b"FLR\0"
START_FIELD = slice(32, 40)
NANOSECONDS_IN_DAY = 86_400 * 10**9


def chunks(recording: Path) -> Iterator[bytes]:
    with recording.open("rb") as file:
        while (header := file.read(16)).startswith(JFR_MAGIC):
            yield header + file.read(max(int.from_bytes(header[8:], "big") - len(header), 0))


def later(chunk: bytes, days: int) -> tuple[bytes, memoryview]:
    """The chunk as if it were recorded so much later, in two pieces, which saves copying it."""
    start = int.from_bytes(chunk[START_FIELD], "big") + days * NANOSECONDS_IN_DAY
    return chunk[: START_FIELD.start] + start.to_bytes(8, "big"), memoryview(chunk)[START_FIELD.stop :]


def later_copy(recording: Path, output: Path) -> Path:
    """A file that is no JFR is copied as it is: named files of other formats always count."""
    pieces = [piece for chunk in chunks(recording) for piece in later(chunk, 1)]
    output.write_bytes(b"".join(pieces) or recording.read_bytes())
    return output


if __name__ == "__main__":
    for number in range(int(sys.argv[2])):
        for original in chunks(Path(sys.argv[1])):
            sys.stdout.buffer.writelines(later(original, number))
