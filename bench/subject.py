"""A file to benchmark, and the inputs that jobs derive from it."""

import gzip
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import peers
from copies import JFR_MAGIC, chunks, later_copy
from measure import Command, Contender

# Nearly all samples of these are allocations.
ALLOCATIONS = {"deep.jfr", "threads.jfr", "tiny-chunks.jfr", "million-stacks.jfr", "one-chunk.jfr"}
MOST_PARTS = 100


@dataclass
class Subject:
    path: Path
    build: Path
    work: Path
    is_small: bool
    is_users: bool

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def ours(self) -> Command:
        return [self.build / "converters/prof-convert", "-q"]

    @property
    def kind_flag(self) -> str:
        """What is converted where a peer takes only one kind."""
        return "--alloc" if self.name in ALLOCATIONS and not self.is_users else "--cpu"

    @cached_property
    def gzip(self) -> Contender:
        """It is measured once, for all the jobs that have no peer."""
        return Contender("gzip -1", ["gzip", "-1", "-c", self.unpacked])

    @cached_property
    def unpacked(self) -> Path:
        if self.path.suffix != ".gz":
            return self.path
        with gzip.open(self.path) as packed, (self.work / self.path.stem).open("wb") as output:
            shutil.copyfileobj(packed, output)
        return self.work / self.path.stem

    @property
    def size(self) -> int:
        return self.unpacked.stat().st_size

    def converted(self, suffix: str, source: Path | None = None) -> Path:
        """The file in another format, as we write it, unless it is in that format already."""
        source = source or self.path
        if source.name.endswith(suffix):
            return source
        output = self.work / f"{source.name}{suffix}"
        if not output.exists():
            peers.run(*self.ours, source, output)
        return output

    def split(self, count: int) -> list[Path]:
        """At most so many recordings of whole chunks. What cannot be split is there twice, at different times."""
        with self.path.open("rb") as file:
            pieces = list(chunks(self.path)) if file.read(4) == JFR_MAGIC else []
        if len(pieces) < 2:
            return [self.path, later_copy(self.path, self.work / f"copy-{self.name}")]
        # The last chunk can be without samples, so it is not a part by itself.
        count = min(count, max(len(pieces) - 1, 2))
        paths = [self.work / f"part-{i}-of-{count}.jfr" for i in range(count)]
        for i, path in enumerate(paths):
            path.write_bytes(b"".join(pieces[i * len(pieces) // count : (i + 1) * len(pieces) // count]))
        return paths

    @cached_property
    def parts(self) -> list[Path]:
        return self.split(MOST_PARTS)

    @cached_property
    def halves(self) -> list[Path]:
        return self.split(2)

    def each(self, sources: list[Path], suffix: str) -> list[Path]:
        return [self.converted(suffix, source) for source in sources]

    @cached_property
    def jfrconv_flag(self) -> str:
        """On the JDK's own recordings jfrconv's --cpu is empty, and --wall gives the CPU samples."""
        if self.kind_flag != "--cpu":
            return self.kind_flag
        probe, output = self.work / "probe.jfr", self.work / "probe.collapsed"
        probe.write_bytes(next(chunks(self.unpacked)))
        try:
            peers.run(*peers.jfrconv(), "--cpu", probe, output)
        except RuntimeError:
            return "--cpu"  # the job's own run reports the failure
        return "--cpu" if output.stat().st_size else "--wall"

    def describe(self, profile: Path) -> tuple[int, dict[str, int]]:
        """A profile's number of distinct stacks, and its columns' sums."""
        stacks, *columns = peers.run(self.build / "bench/describe", profile).splitlines()
        return int(stacks), {name: int(total) for name, total in (line.rsplit(" ", 1) for line in columns)}
