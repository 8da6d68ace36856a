"""Writes recordings in JFR format 0.9, laid out as Oracle's JDK 8 does. No free JVM writes it."""

import struct

BOOL, U8, U16, I32, U32, I64, U64, UTF, STRUCT_ARRAY = 0, 2, 4, 5, 6, 7, 8, 11, 15
CODES = {BOOL: "?", U8: "B", U16: "H", I32: "i", U32: "I", I64: "q", U64: "Q"}
BYTES, MILLIS, THREAD, STACK, CLASS, METHOD, SYMBOL, STATE, FRAME_TYPE = 1, 3, 7, 9, 10, 32, 33, 34, 47
HEADER_SIZE = 16

# A field is its name, data type and content type. The only array, `frames`, is of the first struct.
FRAME = [("method", U64, METHOD), ("line", I32, 0), ("bci", I32, 0), ("type", U8, FRAME_TYPE)]
POOLS = {
    THREAD: ("Thread", U32, [("name", UTF, 0)]),
    SYMBOL: ("UTFConstant", U64, [("utf8", UTF, 0)]),
    CLASS: ("Class", U64, [("loaderClass", U64, CLASS), ("name", U64, SYMBOL)]),
    METHOD: ("Method", U64, [("class", U64, CLASS), ("name", U64, SYMBOL), ("signature", U64, SYMBOL)]),
    STATE: ("ThreadState", U16, [("name", UTF, 0)]),
    FRAME_TYPE: ("FrameType", U8, [("desc", UTF, 0)]),
    STACK: ("StackTrace", U64, [("truncated", BOOL, 0), ("frames", STRUCT_ARRAY, 0)]),
}
# By path: whether it has a start, a thread and a stack before its fields.
EVENTS = {
    "vm/prof/execution_sample": (
        (False, False, False),
        [("sampledThread", U32, THREAD), ("stackTrace", U64, STACK), ("state", U16, STATE)],
    ),
    "java/object_alloc_in_new_TLAB": (
        (False, True, True),
        [("class", U64, CLASS), ("allocationSize", U64, BYTES), ("tlabSize", U64, BYTES)],
    ),
    "java/monitor_enter": ((True, True, True), [("klass", U64, CLASS)]),
    "java/thread_sleep": ((True, True, True), [("time", I64, MILLIS)]),
}
EVENT_IDS = {path: 10 + index for index, path in enumerate(EVENTS)}


def pack(layout, *values):
    return struct.pack(f">{layout}", *values)


def utf(*texts):
    return b"".join(pack("H", len(text.encode())) + text.encode() for text in texts)


def array(items):
    items = list(items)
    return pack("i", len(items)) + b"".join(items)


def value(data, item):
    if data == STRUCT_ARRAY:
        return array(record(FRAME, frame) for frame in item)
    return utf(item) if data == UTF else pack(CODES[data], item)


def record(fields, values):
    return b"".join(value(data, item) for (_, data, _), item in zip(fields, values, strict=True))


def producer():
    structs = [FRAME, *(fields for *_, fields in POOLS.values()), *(fields for _, fields in EVENTS.values())]
    return (
        pack("i", 1)
        + utf("HotSpot JVM", "", "http://www.oracle.com/hotspot/jvm/")
        + array([])
        + array(
            array(utf(name, name, "") + pack("BBiii", 0, data, content, 0, 0) for name, data, content in fields)
            for fields in structs
        )
        + array(
            pack("i", EVENT_IDS[path]) + utf(path, "", path) + pack("????ii", *flags, False, structs.index(fields), 0)
            for path, (flags, fields) in EVENTS.items()
        )
        + array(
            pack("i", content) + utf(name, "") + pack("Bi", key, structs.index(fields))
            for content, (name, key, fields) in POOLS.items()
        )
    )


class Chunk:
    """One second, in ticks of a millisecond. Each call adds a record one tick after the last."""

    def __init__(self, start_millis):
        self.start_millis = start_millis
        self.body = b""
        self.ticks = self.last_checkpoint = 0

    def add(self, type_id, rest):
        self.ticks += 1
        self.body += pack("iiq", 16 + len(rest), type_id, self.ticks) + rest

    def event(self, path, *values):
        """The values are the thread and the stack, and then the event's other fields."""
        (has_start, has_thread, _), fields = EVENTS[path]
        common = [("thread", U32, THREAD), ("stack", U64, STACK)] if has_thread else []
        self.add(EVENT_IDS[path], (pack("q", self.ticks) if has_start else b"") + record(common + fields, values))

    def checkpoint(self, pools):
        """`pools` has, for each content type, the values by their keys."""
        rest = pack("q", self.last_checkpoint)
        for content, entries in pools.items():
            _, key_data, fields = POOLS[content]
            rest += pack("i", content)
            rest += array(value(key_data, key) + record(fields, values) for key, values in entries.items())
        self.last_checkpoint = HEADER_SIZE + len(self.body)
        self.add(1, rest)

    def __bytes__(self):
        clock = pack("qqqqq", self.start_millis, self.start_millis + 1000, 0, 1000, self.last_checkpoint)
        metadata = array([producer()]) + clock + utf("en_US") + pack("i", 0)
        header = b"FLR\0" + pack("HHq", 0, 9, HEADER_SIZE + len(self.body))
        return header + self.body + pack("ii", 8 + len(metadata), 0) + metadata
