"""Times every job against its fastest peer, and prints Markdown tables. A bold figure misses its target."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import event_jobs
import extras
import frames
import jobs as sample_jobs
import peers
import tables
import threads
from inputs import RECIPES, Store, first_tenth
from jobs import MAIN, SHAPES, USERS_JFR, USERS_PPROF, Job
from race import Racer
from subject import Subject
from tables import Table

JOBS = [*sample_jobs.JOBS, *event_jobs.JOBS]
EXTRAS = ("pfz-sizes", "repeated", "past-4gib", *frames.JOBS)
JOB_NAMES = [*(job.name for job in JOBS), *EXTRAS, threads.JOB]
SIZES = ("large", "small", "scaling")
SMALL_BYTES = 2_000_000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE", help="your own .jfr and .pb.gz files")
    lists = {"jobs": JOB_NAMES, "inputs": list(RECIPES), "sizes": list(SIZES)}
    for name, choices in lists.items():
        text = f"a list; default: all of {', '.join(choices)}"
        parser.add_argument(f"--{name}", type=lambda text: [*filter(None, text.split(","))], default=choices, help=text)
    parser.add_argument("--no-peers", dest="against", action="store_const", const="nothing", help="time only ours")
    parser.add_argument("--only-gzip", dest="against", action="store_const", const="gzip", help="no peer but gzip -1")
    parser.add_argument("--runs", type=int, default=3, help="timed runs (3); quick commands get more, slow ones one")
    parser.add_argument("--zstd", action="store_true", help="compare pfz with zstd -19, which takes minutes")
    default = os.environ.get("PROF_INPUTS") or peers.cache_directory().with_name("inputs")
    parser.add_argument("--cache", type=Path, default=default, help="for generated inputs ($PROF_INPUTS, %(default)s)")
    arguments = parser.parse_intermixed_args()
    for name, choices in lists.items():
        if unknown := set(getattr(arguments, name)) - set(choices):
            parser.error(f"--{name} takes {', '.join(choices)}; not {', '.join(sorted(unknown))}")
    for path in arguments.files:
        if not (path.is_file() and (path.match(USERS_JFR) or path.match(USERS_PPROF))):
            parser.error(f"{path} is not a .jfr or .pb.gz file")
    return arguments


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.racer = Racer(arguments.runs, arguments.against or "peers")
        self.store = Store(arguments.cache.resolve(), arguments.build / "converters/prof-convert")
        self.inputs = Table("Inputs", ("input", "size", "unpacked"))
        self.large = Table("Large inputs", tables.COMMANDS)
        self.small = Table("Small inputs, start-up included", tables.COMMANDS)
        self.libraries = Table("Small inputs, call for call in one process", tables.LIBRARIES)
        self.scaling = Table("Large inputs against a tenth of each", tables.SCALING)
        self.sizes = Table("pfz", extras.SIZES)
        self.repeated = Table("One recording repeated, with its sums checked", extras.REPEATED)
        self.threads = Table("JFR to pprof on more cores", threads.HEADINGS)
        self.frames = Table("From Python", frames.HEADINGS)
        self.extras = set(EXTRAS) & set(arguments.jobs)
        self.failures: list[str] = []

    def add(self, table: Table, row: list[str], notes: list[str] | None = None) -> None:
        print(tables.line(row), *notes or [], file=sys.stderr)
        table.rows.append(row)
        table.notes += [f"{row[0]}, {row[1]}: {note[:160]}" for note in notes or []]

    @contextmanager
    def attempt(self, job: str, subject: Subject) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            self.failures.append(f"{job}, {subject.path}: {error}")
            print(self.failures[-1], file=sys.stderr)

    def tenth_of(self, subject: Subject) -> Subject | None:
        if subject.is_small or "scaling" not in self.arguments.sizes:
            return None
        work = subject.work / "tenth"
        work.mkdir()
        if not subject.is_users:
            return replace(subject, path=self.store.at("tenth").get(subject.name), work=work)
        first_tenth(subject.path, path := work / subject.name)
        return replace(subject, path=path, work=work) if 0 < path.stat().st_size < subject.size / 2 else None

    def run_jobs(self, subject: Subject, jobs: list[Job]) -> None:
        tenth = self.tenth_of(subject)
        for job in jobs:
            with self.attempt(job.name, subject):
                result = self.racer.commands(job, subject)
                self.add(self.small if subject.is_small else self.large, tables.command_row(result), result.notes)
                if tenth:
                    smaller = self.racer.alone(job, tenth)
                    self.add(self.scaling, tables.scaling_row(result, smaller, subject.size / tenth.size))
                if subject.is_small and job.library:
                    result = self.racer.libraries(job, subject)
                    self.add(self.libraries, tables.library_row(result), result.notes)

    def run_extras(self, subject: Subject) -> None:
        with self.attempt("extras", subject):
            if "pfz-sizes" in self.extras:
                self.add(self.sizes, extras.sizes(subject, self.arguments.zstd))
            for job in filter(self.extras.__contains__, frames.JOBS):
                self.add(self.frames, frames.row(job, subject, self.racer.runs, self.racer.against == "peers"))
            if "past-4gib" in self.extras:
                self.extras.remove("past-4gib")  # once is enough
                self.add(self.repeated, extras.repeated(subject, (4 << 30) // subject.size + 1))
            elif "repeated" in self.extras:
                self.add(self.repeated, extras.repeated(subject, 10))

    def run_input(self, name: str, is_small: bool, users_file: Path | None = None) -> None:
        size = "small" if is_small else "large"
        jobs = [job for job in JOBS if name in job.inputs and job.name in self.arguments.jobs]
        has_extras = self.extras and name in MAIN and not is_small
        is_recording = name in MAIN + SHAPES and name.endswith(".jfr")
        has_threads = threads.JOB in self.arguments.jobs and is_recording and not is_small
        if size not in self.arguments.sizes or not (jobs or has_extras or has_threads):
            return
        path = users_file or self.store.at(size).get(name)
        path.read_bytes()  # into the page cache
        with tempfile.TemporaryDirectory(prefix="prof-bench-") as work:
            subject = Subject(path, self.arguments.build, Path(work), is_small, users_file is not None)
            self.add(self.inputs, [subject.name, size, tables.show_size(subject.size)])
            self.run_jobs(subject, jobs)
            if has_threads:
                with self.attempt(threads.JOB, subject):
                    self.add(self.threads, threads.row(subject, self.racer.runs))
            if has_extras:
                self.run_extras(subject)

    def run(self) -> None:
        for path in self.arguments.files:
            name = USERS_JFR if path.match(USERS_JFR) else USERS_PPROF
            self.run_input(name, path.stat().st_size < SMALL_BYTES, path.resolve())
        for name in self.arguments.inputs:
            self.run_input(name, is_small=False)
            if name not in SHAPES:  # a small recording has no such shape
                self.run_input(name, is_small=True)
        for table in (self.large, self.small, self.libraries, self.scaling):
            table.rows.sort(key=lambda row: JOB_NAMES.index(row[0]))
        tables.keep_worst_scaling(self.scaling)
        everything = (self.inputs, self.large, self.small, self.libraries, self.scaling, self.sizes, self.repeated)
        filled = [table for table in (*everything, self.threads, self.frames) if table.rows]
        print(*filled, *(f"Failed: {text}" for text in self.failures), sep="\n")


if __name__ == "__main__":
    start = time.monotonic()
    bench = Bench(parse_arguments())
    bench.run()
    print(f"{time.monotonic() - start:.0f} s in all", file=sys.stderr)
    sys.exit(bool(bench.failures))
