"""A profile in memory."""

from __future__ import annotations

import html
import io
import os
from typing import Literal, overload

from . import _native
from ._arguments import Options, Output, Value, format_of, options_of, output_of, refuse
from ._diagnosis import Diagnosis, diagnosis_of
from ._session import Session
from ._table import Ranking, Table

# These set up the context, where they stay in force without being given again.
_OF_CONTEXT = ("rules", "limit", "jobs")
# These say what a filter must leave as it is, so it needs them again.
_OF_SHAPE = ("names", "no_class", "labels", "annotate", "weight", "value", "by", "slowest", "change_rule", "max_change")
_OF_READING = ("input_format", "as_kind", "strict", "salvage", "raw_weights", "keep_hidden", "base_from", "base_to")


class Profile:
    """Samples of one or more kinds, from `read` or `diff`. It never changes.

    The options that it was read with hold for its methods too. Those that take options can add filters and views.
    As a table it is its `samples()`, and in a notebook it shows as its flame graph.
    """

    format: str
    """The input's format, or "" if the inputs had several."""
    producer: str
    """The profiler that made it, or "" if the input does not say."""
    kinds: list[str]
    """What it measures, such as "cpu" and "alloc"."""
    comments: list[str]

    def __init__(self, session: Session, profile: object, options: Options, inputs: tuple[_native.Input, ...]) -> None:
        self._session = session
        self._profile = profile
        self._options = {name: values for name, values in options.items() if name not in _OF_CONTEXT}
        self._samples: Table | None = None
        self._paths = tuple((os.path.abspath(name), None) for name, content in inputs if content is None)
        self.format, self.producer, self.kinds, self.comments = _native.describe_profile(profile)

    def _filter(self, options: Options) -> Profile:
        refuse(options, _OF_READING, "takes effect while a profile is read; give it to read() or diff()")
        if options.get("names") == [b"raw"] != self._options.get("names"):
            raise TypeError("the names as recorded are gone; give raw_names to read() or diff()")
        shape = {name: values for name, values in self._options.items() if name in _OF_SHAPE}
        profile = self._session.call(_native.filter, shape | options, self._profile)
        return Profile(self._session, profile, self._options | options, self._paths)

    def _for_report(self, keywords: dict[str, Value]) -> Profile:
        return self._filter(options_of(keywords) | {"format": [b"top"]})

    def _rank(self, question: Literal["top", "hot_set", "gate"], keywords: dict[str, Value]) -> Ranking:
        shown = self._for_report(keywords)
        return Ranking(*self._session.call(_native.rank, shown._options, shown._profile, question))

    def filter(self, **options: Value) -> Profile:
        """A new profile, with the kinds, samples and views that the options choose."""
        return self._filter(options_of(options))

    def samples(self) -> Table:
        """A row for each sample: time, kind, count, total, duration, leaf, stack, and each label."""
        # It is kept, since DuckDB asks for it several times in one query.
        if self._samples is None:
            self._samples = Table(self._session.call(_native.samples, {}, self._profile))
        return self._samples

    def stacks(self) -> Table:
        """A row for each stack of `samples()`: its number, its frames' names, root first, and if it is truncated."""
        return Table(self._session.call(_native.stacks, {}, self._profile))

    def top(self, **options: Value) -> Ranking:
        """Every function of one kind, as the report ranks them. A comparison's are in the order of their change."""
        return self._rank("top", options)

    def hot_set(self, **options: Value) -> Ranking:
        """The heaviest functions, which make up `top_k` percent; with `depth`, the heaviest stacks."""
        return self._rank("hot_set", options)

    def gate(self, **options: Value) -> Ranking:
        """The functions that make up a comparison's change. `exceeded` says whether that is above `max_change`."""
        return self._rank("gate", options)

    def diagnose(self, **options: Value) -> Diagnosis:
        """The report's findings, health and sites; with `by` and `slowest`, those tables too."""
        shown = self._for_report(options)
        return diagnosis_of(self._session.call(_native.diagnose, shown._options, shown._profile))

    @overload
    def write(self, output: None = None, **options: Value) -> bytes: ...
    @overload
    def write(self, output: Output, **options: Value) -> None: ...
    def write(self, output: Output | None = None, **options: Value) -> bytes | None:
        """Writes it, as `convert` does. Without an output, returns the bytes."""
        buffer = io.BytesIO()
        target = output_of(buffer if output is None else output)
        shown = self._filter(format_of(target) | options_of(options))
        self._session.call(_native.write, shown._options, shown._profile, self._paths, target)
        return buffer.getvalue() if output is None else None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.samples().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"<profformat.Profile: {', '.join(self.kinds)}>"

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's script and styles cannot reach the notebook.
        page = html.escape(self.write(format="html").decode())
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:40em;border:0" srcdoc="{page}"></iframe>'
