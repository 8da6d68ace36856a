"""Turns Python's paths, files and keywords into what the library takes."""

from __future__ import annotations

import difflib
import io
import os
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Protocol, TypeAlias, runtime_checkable

from . import _native


@runtime_checkable
class Readable(Protocol):
    """A file that is open for reading bytes."""

    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    """A file that is open for writing bytes."""

    def write(self, data: bytes, /) -> int | None: ...


Input: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | Readable
Inputs: TypeAlias = Input | Iterable[Input]
Output: TypeAlias = str | os.PathLike[str] | Writable
Scalar: TypeAlias = str | bool | int | float | os.PathLike[str] | datetime | timedelta
Value: TypeAlias = Scalar | Iterable[Scalar] | Mapping[str, Scalar] | None
Options: TypeAlias = dict[str, list[bytes]]

_ROWS = _native.options()
_REPEATS = {name for name, _, _, repeats in _ROWS if repeats}
# An option goes by its name, and by each of its flags. A flag can stand for a value: cpu=True is kinds="cpu".
_KEYWORDS = {flag.replace("-", "_"): (name, preset) for name, flag, preset, _ in _ROWS if flag} | {
    name: (name, None) for name, _, _, _ in _ROWS
}


def _text(value: object) -> bytes:
    if isinstance(value, bool):
        value = "true" if value else "false"
    elif isinstance(value, datetime):
        # As everywhere in Python, a time without a zone is local.
        value = value.astimezone().isoformat()
    elif isinstance(value, timedelta):
        value = f"{value.total_seconds():.6f}s"
    elif isinstance(value, float):
        value = f"{value:.9f}".rstrip("0").rstrip(".")
    return os.fsencode(value if isinstance(value, (bytes, os.PathLike)) else str(value))


def _texts(keyword: str, name: str, value: Value) -> list[bytes]:
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        return [_text(value)]
    if name not in _REPEATS and name != "rules":
        raise TypeError(f"{keyword} takes one value, not a {type(value).__name__}")
    if isinstance(value, Mapping):
        return [_text(key) + b"=" + _text(item) for key, item in value.items()]
    return [_text(item) for item in value]


def options_of(keywords: Mapping[str, Value]) -> Options:
    """Each option's values, by its name in the library. None leaves an option out, and `from_` is `from`."""
    options: Options = {}
    for keyword, value in keywords.items():
        if keyword.removesuffix("_") not in _KEYWORDS:
            similar = difflib.get_close_matches(keyword, _KEYWORDS, n=1)
            raise TypeError(f"there is no option {keyword!r}" + (f"; did you mean {similar[0]!r}?" if similar else ""))
        name, preset = _KEYWORDS[keyword.removesuffix("_")]
        if preset and value not in (True, False, None):
            raise TypeError(f"{keyword} takes True or False")
        if preset:
            value = preset if value else None
        if value is not None:
            options.setdefault(name, []).extend(_texts(keyword, name, value))
    return options


def refuse(options: Options, names: Iterable[str], reason: str) -> None:
    """An option that a call would ignore is a mistake."""
    for name in names:
        if name in options:
            raise TypeError(f"{name} {reason}")


_NAMELESS = b"<file>"


def _name_of(file: object) -> bytes:
    name = getattr(file, "name", None)
    return os.fsencode(name) if name and isinstance(name, (str, bytes, os.PathLike)) else _NAMELESS


def _input_of(source: object) -> _native.Input:
    if isinstance(source, (str, os.PathLike)):
        return os.fsencode(source), None
    if isinstance(source, (bytes, bytearray, memoryview)):
        return b"<bytes>", bytes(source)
    if isinstance(source, Readable) and not isinstance(source, io.TextIOBase):
        return _name_of(source), source.read
    raise TypeError(f"an input is a path, bytes or a file opened with 'rb', not a {type(source).__name__}")


def inputs_of(sources: Inputs) -> tuple[_native.Input, ...]:
    if isinstance(sources, Iterable) and not isinstance(sources, (str, bytes, bytearray, memoryview, Readable)):
        return tuple(_input_of(source) for source in sources)
    return (_input_of(sources),)


def output_of(target: Output) -> _native.Output:
    if isinstance(target, (str, os.PathLike)):
        return os.fsencode(target), None
    if isinstance(target, io.TextIOBase) or not hasattr(target, "write"):
        raise TypeError(f"an output is a path or a file opened with 'wb', not a {type(target).__name__}")

    def write(data: bytes) -> None:
        # A file without a buffer can take a part. Other writers may return None, once they have taken all.
        while data:
            written = target.write(data)
            if written is None and isinstance(target, io.RawIOBase):
                raise BlockingIOError("the output is a non-blocking file, and it is full")
            data = b"" if written is None else data[written:]

    return _name_of(target), write


def format_of(output: _native.Output) -> Options:
    """The format that an output's name gives, for the options to override."""
    return {} if output[0] == _NAMELESS else {"format": [output[0]]}
