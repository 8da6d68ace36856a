"""The library's failures and warnings, as Python's."""

from enum import IntEnum
from typing import NoReturn


class Status(IntEnum):
    """Why a call failed: the library's prof_status."""

    USAGE = 1
    IO = 2
    FORMAT = 3
    CORRUPT = 4
    TRUNCATED = 5
    UNSUPPORTED = 6
    EMPTY = 7
    EXISTS = 8
    LIMIT = 9
    MEMORY = 10
    OVERFLOW = 11
    CANCELLED = 12


class Error(Exception):
    """A failure. Its text names the file, the place and the cause."""

    status: Status = Status.USAGE
    offset: int | None = None
    """The place in the unpacked input, in bytes, where that is known."""
    line: int | None = None
    """The line of the input, from 1, where that is known."""


class UsageError(Error, ValueError):
    """A bad argument or option."""


class FileError(Error, OSError):
    """A file cannot be read or written, or may not be replaced."""


class ProfileWarning(UserWarning):
    """Something to know although the call went on, such as an input that was cut short."""


_CLASSES = {Status.USAGE: UsageError, Status.IO: FileError, Status.EXISTS: FileError}


def fail(code: int, message: bytes, offset: int, line: int) -> NoReturn:
    """Raises the exception for a prof_error."""
    error = _CLASSES.get(Status(code), Error)(message.decode(errors="replace"))
    error.status = Status(code)
    error.offset = offset if offset >= 0 else None
    error.line = line or None
    raise error
