"""A file to benchmark, and the inputs that jobs derive from it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import peers

JFR_MAGIC = b"FLR\0"


@dataclass
class Subject:
    path: Path
    build: Path
    work: Path
    runs: int
    recordings: int

    @property
    def ours(self) -> list[str | Path]:
        return [self.build / "converters/prof-convert", "-q"]

    @cached_property
    def is_jfr(self) -> bool:
        with self.path.open("rb") as file:
            return file.read(4) == JFR_MAGIC

    def converted(self, suffix: str, source: Path | None = None) -> Path:
        """The file in another format, as we write it, unless it is in that format already."""
        source = source or self.path
        if source.name.endswith(suffix):
            return source
        output = self.work / f"converted-{source.name}{suffix}"
        if not output.exists():
            peers.run(*self.ours, source, output)
        return output

    @cached_property
    def chunks(self) -> list[Path]:
        """Each chunk of the recording as a recording of its own."""
        paths: list[Path] = []
        with self.path.open("rb") as file:
            while (header := file.read(16)).startswith(JFR_MAGIC):
                size = int.from_bytes(header[8:], "big")
                paths.append(self.work / f"chunk-{len(paths)}.jfr")
                paths[-1].write_bytes(header + file.read(max(size - len(header), 0)))
        return paths

    def joined(self, name: str, parts: Sequence[Path]) -> Path:
        with (self.work / name).open("wb") as output:
            for part in parts:
                with part.open("rb") as file:
                    shutil.copyfileobj(file, output)
        return self.work / name

    @cached_property
    def halves(self) -> tuple[Path, Path]:
        """The first and last half of the chunks. A single chunk serves as both."""
        count = (len(self.chunks) + 1) // 2
        return self.joined("first.jfr", self.chunks[:count]), self.joined("last.jfr", self.chunks[-count:])

    @cached_property
    def jfrconv_cpu_flag(self) -> str:
        """On the JDK's own recordings jfrconv's --cpu is empty, and --wall gives the CPU samples."""
        output = self.work / "probe.collapsed"
        try:
            peers.run(*peers.jfrconv(), "--cpu", self.chunks[0], output)
        except RuntimeError:
            return "--cpu"  # the job's own run reports the failure
        return "--cpu" if output.stat().st_size else "--wall"

    def describe(self, profile: Path) -> tuple[int, dict[str, int]]:
        """A profile's number of distinct stacks, and its columns' sums."""
        stacks, *columns = peers.run(self.build / "bench/describe", profile).splitlines()
        return int(stacks), {name: int(total) for name, total in (line.rsplit(" ", 1) for line in columns)}
