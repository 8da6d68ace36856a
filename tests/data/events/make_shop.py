"""Writes shop.jfr: two small chunks with every sort of value, and with what no real recording is small enough for."""

import struct
import sys
from pathlib import Path

# A type is its name and fields. After a field's type, * is a key, [ an array, and @ starts an annotation.
TIMED = "startTime:long@Timestamp=TICKS"
TYPES = {
    **dict.fromkeys(["boolean", "byte", "char", "short", "int", "long", "float", "double", "java.lang.String"], ""),
    **dict.fromkeys([f"jdk.jfr.{name}" for name in ("Timestamp", "Timespan", "DataAmount", "Label")], "value:String"),
    **dict.fromkeys(["jdk.jfr.Percentage", "jdk.jfr.Unsigned"], ""),
    "jdk.types.Symbol": "string:String",
    "jdk.types.FrameType": "description:String",
    "jdk.types.ThreadGroup": "parent:ThreadGroup* name:String",
    "java.lang.Thread": "osName:String javaName:String javaThreadId:long group:ThreadGroup*",
    "java.lang.Class": "name:Symbol*",
    "jdk.types.Method": "type:Class* name:Symbol* descriptor:Symbol*",
    "jdk.types.StackFrame": "method:Method* lineNumber:int type:FrameType*",
    "jdk.types.StackTrace": "truncated:boolean frames:StackFrame[",
    "shop.Box": "width:short size:long@DataAmount=BYTES",
    "shop.Link": "name:String next:Link*",
    "jdk.ExecutionSample": f"{TIMED} sampledThread:Thread* stackTrace:StackTrace*",
    "jdk.ActiveSetting": f"{TIMED} id:long name:String value:String",
    "jdk.JVMInformation": f"{TIMED} jvmName:String jvmArguments:String",
    "jdk.InitialEnvironmentVariable": f"{TIMED} key:String value:String",
    "shop.Order": f"{TIMED} duration:long@Timespan=TICKS eventThread:Thread* stackTrace:StackTrace* type:String"
    " price:double@Label=Price share:float@Percentage box:Box wait:long@Timespan=MILLISECONDS",
    "shop.Odd": f"{TIMED} flag:boolean small:byte letter:char huge:long@Unsigned notes:String[ link:Link* item:Class*",
}
IDS = {name.rpartition(".")[2]: 2 + at for at, name in enumerate(TYPES)}

Element = tuple[str, dict[str, object], list["Element"]]


def number(value: int) -> bytes:
    value %= 2**64
    out = bytearray()
    while len(out) < 8 and value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes([*out, value])


def values(*items: int | str | bytes) -> bytes:
    encoded = [b"\3" + number(len(i.encode())) + i.encode() if isinstance(i, str) else i for i in items]
    return b"".join(number(item) if isinstance(item, int) else item for item in encoded)


def event(type_: int, *items: int | str | bytes) -> bytes:
    body = values(type_, *items)
    return bytes([(len(body) + 2) & 127 | 128, (len(body) + 2) >> 7]) + body


def field(text: str) -> Element:
    declared, *annotations = text.split("@")
    name, type_ = declared.split(":")
    forms: dict[str, dict[str, object]] = {"*": {"constantPool": "true"}, "[": {"dimension": 1}}
    children: list[Element] = [
        ("annotation", {"class": IDS[kind]} | ({"value": value} if value else {}), [])
        for kind, _, value in (annotation.partition("=") for annotation in annotations)
    ]
    return "field", {"name": name, "class": IDS[type_.rstrip("*[")]} | forms.get(type_[-1], {}), children


def declaration(name: str, fields: str) -> Element:
    attributes: dict[str, object] = {"id": IDS[name.rpartition(".")[2]], "name": name}
    if fields.startswith(TIMED) or name.startswith("jdk.jfr."):
        attributes["superType"] = "jdk.jfr.Event" if fields.startswith(TIMED) else "java.lang.annotation.Annotation"
    if name in ("jdk.types.Symbol", "jdk.types.FrameType"):
        attributes["simpleType"] = "true"
    return "class", attributes, [field(text) for text in fields.split()]


def metadata() -> bytes:
    strings: dict[str, int] = {}

    def encode(tag: str, attributes: dict[str, object], children: list[Element]) -> bytes:
        words = [strings.setdefault(str(word), len(strings)) for word in (tag, *sum(attributes.items(), ()))]
        return values(words[0], len(attributes), *words[1:], len(children), *(encode(*child) for child in children))

    classes = [declaration(name, fields) for name, fields in TYPES.items()]
    tree = encode("root", {}, [("metadata", {}, classes), ("region", {"locale": "en_US", "gmtOffset": 0}, [])])
    return event(0, 0, 0, 1, len(strings), *strings, tree)


def chunk(second: int, events: list[bytes], pools: dict[str, list[bytes]]) -> bytes:
    """It lasts one second, and its clock ticks each microsecond."""
    body = b"".join(events)
    listed = [values(IDS[name], len(entries), *entries) for name, entries in pools.items()]
    checkpoint, types = event(1, 0, 0, 0, 1, len(pools), *listed), metadata()
    offsets = 68 + len(body + checkpoint + types), 68 + len(body), 68 + len(body + checkpoint)
    clock = (1_700_000_000 + second) * 10**9, 10**9, second * 10**6, 10**6
    return struct.pack(">4sHH7qI", b"FLR", 2, 1, *offsets, *clock, 1) + body + checkpoint + types


def constants(shift: int) -> dict[str, list[bytes]]:
    """As in the JDK, the keys of symbols and stack traces differ from chunk to chunk."""
    symbols = ["shop/Cart", "main", "total", "()V", "canary-unused"]
    return {
        "Symbol": [values(shift + 1 + at, text) for at, text in enumerate(symbols)],
        "FrameType": [values(0, "Interpreted"), values(1, "JIT compiled")],
        "ThreadGroup": [values(1, 0, "system"), values(2, 1, "main")],
        "Thread": [values(7, "main", "main", 1, 2), values(8, b"\0", b"\1", 31, 0)],
        "Class": [values(1, shift + 1)],
        "Method": [values(1, 1, shift + 2, shift + 4), values(2, 1, shift + 3, shift + 4)],
        "StackTrace": [values(shift + 1, 0, 2, 2, 20, 0, 1, 10, 0), values(shift + 2, 0, 1, 1, 10, 0)],
        "Link": [values(1, "first", 2), values(2, "second", 1)],
        "String": [values(1, "pooled"), values(2, "-Dtoken=canary-argument")],
    }


def order(ticks: int, length: int, thread: int, stack: int, type_: str | bytes, price: float, wait: int) -> bytes:
    return event(IDS["Order"], ticks, length, thread, stack, type_, struct.pack(">df", price, 0.1), -3, 2048, wait)


FIRST = [
    event(IDS["ActiveSetting"], 0, IDS["ExecutionSample"], "period", "10 ms"),
    event(IDS["JVMInformation"], 1, "Test VM", b"\2\2"),
    event(IDS["InitialEnvironmentVariable"], 2, "TOKEN", "canary-variable"),
    event(IDS["ExecutionSample"], 100_000, 7, 1),
    order(200_000, 1500, 7, 1, "=1+1", 2.0, 5),
    # Null, empty, pooled, UTF-16 with a pair of surrogates, Latin-1, and the JVM's modified UTF-8.
    event(IDS["Odd"], 3, 1, b"\xff", 0xE9, -1, 6, 0, 1, 2, 1, 4, 2, 0xD83D, 0xDD25, b"\5\1\xe9\3\2\xc0\x80", 1, 1),
    order(900_000, 300_000, 8, 0, b"\2\1", -0.1, -(2**63)),
]
SECOND = [
    *(event(IDS["ExecutionSample"], 1_100_000 + 10_000 * at, 7, 101 + at % 2) for at in range(30)),
    order(1_700_000, 0, 7, 102, 'a,"b"', float("nan"), 2**63 - 1),
]

if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(chunk(0, FIRST, constants(0)) + chunk(1, SECOND, constants(100)))
