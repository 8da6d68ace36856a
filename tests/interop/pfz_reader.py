"""A reader of pfz that follows schemas/pfz.md and shares nothing with the library. Prints a file as JSON."""

import io
import json
import struct
import subprocess
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

Item = dict[str, Any]

STRINGS, HEADER, COMMENTS, KINDS, MAPPINGS, FUNCTIONS, FRAMES, LABEL_SETS, ROWS, TIMES, END, POINTS = range(12)
# "$" marks a string, "+" an unsigned number and "*" a list that is not one number for each item.
VALUE = "{0}_present ${0}_name ${0}_unit {0}_scale {0}_position {0}_sum"
COLUMNS = {
    STRINGS: "length",
    HEADER: "$producer start end duration $period_type $period_unit period $drop_frames $keep_frames $doc_url"
    " $default_column +other_events inputs",
    COMMENTS: "$text",
    KINDS: f"$name period mixed_rates row_count timed_count {VALUE.format('count')} {VALUE.format('total')}",
    MAPPINGS: "+start +limit +file_offset $file $build_id flags",
    FUNCTIONS: "$name $system_name $signature $file $library flags start_line",
    FRAMES: "function mapping +address line column bytecode_index type flags callee_count *callees",
    LABEL_SETS: "*$key *$text *$unit *origin *number size",
    ROWS: "*rate count rest labels dropped added truncated *calls",
    TIMES: "*rate count rest time back *rows *length_rate length_rest",
    POINTS: "$track $source time length value $cause",
}


def signed(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def unzigzag(number: int) -> int:
    return -(number + 1) // 2 if number % 2 else number // 2


def varint(source: io.BytesIO) -> int:
    number = shift = 0
    while (byte := source.read(1)[0]) >= 128:
        number |= (byte - 128) << shift
        shift += 7
    return number | byte << shift


def stream(source: io.BytesIO) -> bytes:
    size, stored = varint(source), varint(source)
    data = source.read(stored)
    return data if stored == size else subprocess.check_output(["zstd", "-dc"], input=data)


def token_steps(tokens: bytes, bits: bytes) -> Iterator[int]:
    at = 0
    for token in tokens:
        if token < 16:
            yield token
            continue
        top = token >> 2
        middle = (int.from_bytes(bits[at // 8 : at // 8 + 9], "little") >> at % 8) % 2 ** (top - 2)
        at += top - 2
        yield (2 + (token >> 1 & 1)) << (top - 1) | middle << 1 | token & 1


def column(source: io.BytesIO) -> list[int]:
    count, base, factor = varint(source), unzigzag(varint(source)), varint(source)
    if factor == 0:
        return [base] * count
    form = varint(source)
    if form & 2:
        steps = list(token_steps(stream(source), stream(source)))
    else:
        varints = io.BytesIO(stream(source))
        steps = [varint(varints) for _ in range(count)]
    return [signed(base + factor * step) for step in (accumulate(map(unzigzag, steps)) if form & 1 else steps)]


def blocks(data: bytes) -> Iterator[tuple[int, int, io.BytesIO]]:
    if data[:7] != b"\x89PFZ\r\n\x1a" or data[7] not in (1, 2):
        raise ValueError("not pfz version 1 or 2")
    at = 8
    for expected in range(2**32):
        mark, type_, kind, sequence, _, _, length, payload_crc, crc = struct.unpack_from("<4sHHIIIIII", data, at)
        payload = data[at + 32 : at + 32 + length]
        if (mark, sequence, crc, payload_crc) != (
            b"\xb1pfz",
            expected,
            zlib.crc32(data[at : at + 28]),
            zlib.crc32(payload),
        ):
            raise ValueError(f"damage at byte {at}")
        if type_ == END:
            return
        if type_ < 32768:
            yield type_, kind, io.BytesIO(payload)
        at += 32 + length


class Profile:
    def __init__(self, data: bytes) -> None:
        self.version = data[7]
        self.strings = [""]
        self.tables: dict[int, list[Any]] = {table: [None] for table in (MAPPINGS, FUNCTIONS, FRAMES)}
        self.tables |= {HEADER: [], COMMENTS: [], KINDS: [], POINTS: [], LABEL_SETS: [[]]}
        self.rows: dict[int, list[Item]] = defaultdict(list)
        self.samples: dict[int, list[Item]] = defaultdict(list)
        for type_, kind, payload in blocks(data):
            self.add_block(type_, kind, payload)

    def add_block(self, type_: int, kind: int, payload: io.BytesIO) -> None:
        columns: dict[str, list[Any]] = {}
        lists: dict[str, Iterator[Any]] = {}
        for name in COLUMNS[type_].split():
            if "length_" in name and self.version == 1:
                continue
            values = [self.strings[n] if "$" in name else n % 2**64 if "+" in name else n for n in column(payload)]
            if "*" in name:
                lists[name.strip("*$")] = iter(values)
            else:
                columns[name.strip("$+")] = values
        items = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
        if type_ == STRINGS:
            text = io.BytesIO(stream(payload))
            self.strings += [text.read(item["length"]).decode() for item in items]
        elif type_ == LABEL_SETS:
            labels = (dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=True))
            self.tables[type_] += [list(islice(labels, item["size"])) for item in items]
        elif type_ == FRAMES:
            self.tables[type_] += [i | {"callees": list(islice(lists["callees"], i["callee_count"]))} for i in items]
        elif type_ in (ROWS, TIMES):
            rate = next(lists["rate"])
            for item in items:
                item["total"] = signed(item["count"] * rate + item.pop("rest"))
            if type_ == ROWS:
                self.rows[kind] += self.with_stacks(items, lists["calls"])
            else:
                length_rate = next(lists["length_rate"]) if self.version > 1 else 0
                for at, item in enumerate(items):
                    item["length"] = signed(item["total"] * length_rate + item.pop("length_rest", 0))
                    back = item.pop("back")
                    item["row"] = items[at - back]["row"] if back else next(lists["rows"])
                self.samples[kind] += items
        else:
            self.tables[type_] += items

    def with_stacks(self, rows: list[Item], calls: Iterator[int]) -> list[Item]:
        stack: list[int] = []
        for row in rows:
            row["stack"] = stack = stack[: len(stack) - row.pop("dropped")]
            for call in islice(calls, row.pop("added")):
                stack.append(self.tables[FRAMES][stack[-1]]["callees"][call] if stack else call)
        return rows


if __name__ == "__main__":
    json.dump(vars(Profile(Path(sys.argv[1]).read_bytes())), sys.stdout)
