"""A reader of pfz archives that follows schemas/pfz.md and shares nothing with the library."""

import io
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate, islice

from pfz_reader import blocks, column, signed, stream, unzigzag, varint

PARTS = "head tables new_counts keys has_value plain unused order base kept added calls callees"
HEAD = "restart major minor start duration start_ticks ticks_per_second fingerprint lacks metadata frames_field"
LONG_COLUMN = 24


def jfr_varint(source):
    number = 0
    for shift in range(0, 56, 7):
        byte = source.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    return number | source.read(1)[0] << 56


def jfr_string(source):
    encoding = source.read(1)[0]
    if encoding < 2:
        return [None, b""][encoding]
    length = jfr_varint(source)
    if encoding == 4:
        return "".join(chr(jfr_varint(source)) for _ in range(length)).encode(errors="surrogatepass")
    return source.read(length) if encoding == 3 else source.read(length).decode("latin-1").encode()


def read_types(metadata):
    """Each type's name and fields. A field is its attributes, with its own number and that of its type."""
    source = io.BytesIO(metadata)
    words = [(jfr_string(source) or b"").decode() for _ in range(jfr_varint(source))]

    def element():
        name = words[jfr_varint(source)]
        pairs = [(words[jfr_varint(source)], words[jfr_varint(source)]) for _ in range(jfr_varint(source))]
        return name, dict(pairs), [element() for _ in range(jfr_varint(source))]

    classes = [child for _, _, children in element()[2] for child in children if child[0] == "class"]
    numbers = {attributes["id"]: number for number, (_, attributes, _) in enumerate(classes)}
    types = [(attributes["name"], [a for tag, a, _ in inner if tag == "field"]) for _, attributes, inner in classes]
    for number, attributes in enumerate(each for _, fields in types for each in fields):
        attributes |= {"number": number, "type": numbers.get(attributes["class"], len(types))}
    return types


def guessed_column(source, before=()):
    mode = varint(source)
    method, context = mode & 3, mode >> 3
    codes = column(source) if method else None
    fresh = [number % 2**64 for number in column(source)] if method != 1 else []
    highest = 0
    for at, number in enumerate(fresh if mode & 4 else []):
        fresh[at] = number >> 1 if number & 1 else (highest := highest + (number >> 1))
    if codes is None:
        return fresh
    values, last_with, unused = [], {}, iter(fresh)
    for row, code in enumerate(codes):
        key = before[-context][row] if context else None
        guess = last_with.get(key, values[-1] if values else 0)
        if method == 1:
            values.append((guess + unzigzag(code % 2**64)) % 2**64)
        elif code < 2:
            values.append(guess if code else next(unused))
        else:
            values.append(values[row - (code - 1)] if method == 2 else fresh[code - 2])
        last_with[key] = values[-1]
    return values


def field_columns(source):
    sizes, short_values, columns = column(source), iter(column(source)), []
    for size in sizes:
        steps = (unzigzag(number % 2**64) for number in islice(short_values, size))
        columns.append(
            [n % 2**64 for n in accumulate(steps)] if size < LONG_COLUMN else guessed_column(source, columns)
        )
    return [iter(each) for each in columns]


@dataclass
class Call:
    callee: int
    remembers: "Call | None" = None


@dataclass
class Known:
    """What a block can use of those before it. A constant is a list of its value, to be filled in later."""

    strings: list = field(default_factory=lambda: [None])
    frames: list = field(default_factory=lambda: [None])
    tables: dict = field(default_factory=lambda: defaultdict(lambda: [[None]]))
    paths: list = field(default_factory=lambda: [([], 0)])  # its frames, and how many come from its base
    calls: dict = field(default_factory=lambda: defaultdict(list))
    highest: int = 0

    def add_paths(self, parts):
        codes, callees = iter(parts["calls"]), iter(parts["callees"])
        for base, kept, added in zip(parts["base"], parts["kept"], parts["added"], strict=True):
            frames, inherited = self.paths[-base if base else 0]
            frames, last = frames[: inherited + kept], None
            for code in islice(codes, added):
                listed = self.calls[frames[-1] if frames else 0]
                if code:
                    named = code < 3 and Call(self.highest + 1 if code == 1 else next(callees))
                    listed.insert(0, named or listed.pop(code - 3))
                call = listed[0] if code else last.remembers
                if last:
                    last.remembers = call
                last, self.highest = call, max(self.highest, call.callee)
                frames.append(call.callee)
            self.paths.append((frames, inherited + kept))


class Chunk:
    def __init__(self, payload, known):
        text = io.BytesIO(stream(payload))
        self.parts = {name: guessed_column(payload) for name in PARTS.split()}
        self.head = dict(zip(HEAD.split(), self.parts["head"], strict=False))
        self.known = known = Known() if self.head["restart"] else known
        while text.tell() < len(text.getbuffer()):
            known.strings.append(jfr_string(text))
        self.types = read_types(known.strings[self.head["metadata"]])
        self.string_type = [name for name, _ in self.types].index("java.lang.String")
        columns = field_columns(payload)
        known.add_paths(self.parts)
        self.add_constants(columns[: len(columns) // 2])
        self.events = list(self.read_events(columns[len(columns) // 2 :]))

    def add_constants(self, columns):
        frame_count, *counts = self.parts["new_counts"]
        new = [(number, [None]) for number, count in enumerate(counts) for _ in range(count)]
        for number, constant in new:
            self.known.tables[self.parts["tables"][number]].append(constant)
        fields, plain = [each for _, fields in self.types for each in fields], iter(self.parts["plain"])
        for _ in range(frame_count):
            self.known.frames.append(self.value(fields[self.head["frames_field"] - 1]["type"], plain, columns))
        for (number, constant), has_value in zip(new, self.parts["has_value"], strict=True):
            constant[0] = self.value(number, plain, columns) if has_value else None

    def constant(self, type_, number):
        return self.known.tables[self.parts["tables"][type_]][number]

    def value(self, type_, numbers, columns):
        if fields := self.types[type_][1]:
            return {each["name"]: self.field_value(each, columns) for each in fields}
        number = next(numbers)
        if type_ != self.string_type:
            return signed(number)
        return self.constant(type_, number >> 1) if number & 1 else self.known.strings[number >> 1]

    def field_value(self, attributes, columns):
        numbers, type_ = columns[attributes["number"]], attributes["type"]
        if attributes["number"] + 1 == self.head["frames_field"]:
            return [self.known.frames[frame] for frame in self.known.paths[next(numbers)][0]]

        def item():
            pooled = attributes.get("constantPool") == "true"
            return self.constant(type_, next(numbers)) if pooled else self.value(type_, numbers, columns)

        return [item() for _ in range(next(numbers))] if attributes.get("dimension") == "1" else item()

    def read_events(self, columns):
        end, clocks = self.head["start_ticks"], defaultdict(int)
        for type_ in self.parts["order"]:
            event = self.value(type_, None, columns)
            gained, clocks[type_] = event["startTime"] - clocks[type_], event["startTime"]
            event["startTime"] = signed(end + gained)
            end = event["startTime"] + (event["duration"] if list(event)[1:2] == ["duration"] else 0)
            yield self.types[type_][0], event


def chunks(data):
    known = Known()
    for _, _, payload in blocks(data):
        chunk = Chunk(payload, known)
        known = chunk.known
        yield chunk
