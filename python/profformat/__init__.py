"""Reads, converts and compares JFR, pprof, collapsed stacks and other profiles, without a JVM.

An input is a path to a file or a directory, bytes, or a file that is open for reading bytes. Several, in a list,
are merged. Options are the flags of `prof-convert --help`, as keywords: --no-idle is no_idle=True, and --from 5s
is from_="5s". A flag that may be repeated takes a list.

A call releases the interpreter's lock, and Ctrl-C stops it. A failure raises `Error`.
"""

from __future__ import annotations

import io
from typing import overload

from . import _native
from ._arguments import Inputs, Output, Value, format_of, inputs_of, options_of, output_of, refuse
from ._diagnosis import Caveat, Diagnosis, Finding, Group, Health, Pauses, SlowEvent
from ._errors import Error, FileError, ProfileWarning, Status, UsageError
from ._profile import Profile
from ._session import Session
from ._table import Ranking, Table

__all__ = [
    "Caveat",
    "Diagnosis",
    "Error",
    "FileError",
    "Finding",
    "Group",
    "Health",
    "Pauses",
    "Profile",
    "ProfileWarning",
    "Ranking",
    "SlowEvent",
    "Status",
    "Table",
    "UsageError",
    "convert",
    "diff",
    "events",
    "read",
]
__version__ = _native.version()

# Tracebacks and help() then show these by the names that users know.
for _class in (Error, FileError, Profile, ProfileWarning, Ranking, Status, Table, UsageError):
    _class.__module__ = __name__


@overload
def convert(inputs: Inputs, output: None = None, **options: Value) -> bytes: ...
@overload
def convert(inputs: Inputs, output: Output, **options: Value) -> None: ...
def convert(inputs: Inputs, output: Output | None = None, **options: Value) -> bytes | None:
    """Converts as prof-convert does. Without an output, returns the bytes.

    The output's name gives the format, unless `format` does. A path's file appears whole or not at all.
    """
    buffer = io.BytesIO()
    target, chosen = output_of(buffer if output is None else output), options_of(options)
    refuse(chosen, ("base_from", "base_to", "max_change"), "goes with diff()")
    Session().call(_native.convert, format_of(target) | chosen, inputs_of(inputs), target)
    return buffer.getvalue() if output is None else None


def read(inputs: Inputs, **options: Value) -> Profile:
    """Reads every kind of sample, with its times and labels. Names are stable, as in reports, unless raw_names=True."""
    session, sources = Session(), inputs_of(inputs)
    chosen = {"names": [b"stable"]} | options_of(options)
    refuse(chosen, ("events", "keep_secrets"), "goes with events() or convert()")
    refuse(chosen, ("base_from", "base_to"), "goes with diff()")
    return Profile(session, session.call(_native.read, chosen, sources), chosen, sources)


def diff(base: Inputs, new: Inputs = (), **options: Value) -> Profile:
    """Compares two profiles; or, with `base_from` and `base_to` and no `new`, two spans of one."""
    session, before, chosen = Session(), inputs_of(base), options_of(options)
    refuse(chosen, ("events", "keep_secrets"), "goes with events() or convert()")
    sources = before + inputs_of(new)
    return Profile(session, session.call(_native.read, chosen, sources, len(before)), chosen, sources)


def events(inputs: Inputs, type: str | None = None, **options: Value) -> Table:
    """A row for each of a recording's events of one type, such as "jdk.GarbageCollection".

    Without a type, a row for each type that it has, with the number of its events.
    """
    chosen = options_of(options) | options_of({"events": type})
    return Table(Session().call(_native.events, chosen, inputs_of(inputs)))
