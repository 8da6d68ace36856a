"""Makes the benchmark's own inputs, each once. To add one, add a row to RECIPES."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import peers
from copies import chunks
from workloads import binaries, producers, stacks, texts

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench/workloads"
# Each size has its folder, and does this fraction of the work.
DIVISORS = {"large": 1, "tenth": 10, "small": 100}
# The first compiler tier alone leaves the CPU to the workload. Other collectors allocate without telling the recorder.
JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseG1GC", "-Xss8m"]


@dataclass(frozen=True)
class Store:
    """The inputs of one size."""

    root: Path
    converter: Path
    size: str = "large"

    def at(self, size: str) -> "Store":
        return replace(self, size=size)

    def share(self, count: int) -> int:
        return max(1, count // DIVISORS[self.size])

    def get(self, name: str) -> Path:
        path = self.root / self.size / name
        if not path.exists():
            print(f"making {path}", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.root) as work:
                RECIPES[name](self, Path(work) / name)
                (Path(work) / name).rename(path)
        return path


Recipe = Callable[[Store, Path], object]


def first_tenth(recording: Path, output: Path) -> None:
    """Whole chunks, so only about a tenth."""
    with output.open("wb") as file:
        for chunk in chunks(recording):
            if file.tell() and file.tell() + len(chunk) / 2 > recording.stat().st_size / 10:
                break
            file.write(chunk)


def java(program: str, options: Sequence[str], *arguments: object, cwd: Path) -> None:
    launcher, *rest = peers.java_program(WORKLOADS / f"{program}.java", peers.ASYNC_PROFILER)
    peers.run(launcher, *JVM, *options, *rest, *map(str, arguments), cwd=cwd)


def agent(output: Path, settings: str) -> list[str]:
    return [f"-agentpath:{peers.async_profiler()}=start,{settings},jfr,file={output}"]


def recorder(output: Path, options: str) -> list[str]:
    """The JDK's own, with an event for each allocation that misses its thread's buffer."""
    events = "jdk.ExecutionSample#period=1ms,jdk.ObjectAllocationSample#enabled=false"
    events += ",jdk.ObjectAllocationInNewTLAB#enabled=true,jdk.ObjectAllocationOutsideTLAB#enabled=true"
    start = f"-XX:StartFlightRecording=settings=profile,{events},maxsize=2g,filename={output}"
    return [start, f"-XX:FlightRecorderOptions=memorysize=200m,{options}"]


def compile_often(rounds: int, options: Sequence[str], work: Path) -> None:
    sources = [ROOT / "examples/Workload.java", *sorted(WORKLOADS.glob("*.java"))]
    java("Compile", options, rounds, "-encoding", "UTF-8", "-proc:none", "-d", work, *sources, cwd=work)


def javac(store: Store, output: Path) -> None:
    if store.size == "large":
        compile_often(150, agent(output, "event=cpu,interval=250us,alloc=16k,chunksize=256k"), output.parent)
    elif store.size == "tenth":
        first_tenth(store.at("large").get(output.name), output)
    else:
        compile_often(1, agent(output, "event=cpu,interval=2ms,alloc=256k"), output.parent)


def one_chunk(store: Store, output: Path) -> None:
    options = [*recorder(output, "maxchunksize=1g"), "-XX:TLABSize=2k", "-XX:-ResizeTLAB"]
    compile_often(store.share(200), options, output.parent)


def shape(name: str, count: int, by_agent: bool) -> Recipe:
    def make(store: Store, output: Path) -> None:
        if by_agent:
            options = agent(output, "event=cpu,interval=1ms,alloc=1")
        else:
            options = [*recorder(output, "stackdepth=2048"), "-XX:-UseTLAB"]
        java("Shapes", options, name, store.share(count), peers.async_profiler(), cwd=output.parent)

    return make


def gzipped(store: Store, output: Path) -> None:
    with output.open("wb") as file:
        subprocess.run(["gzip", "-c", store.get(output.stem)], stdout=file, check=True)


def go_heap(store: Store, output: Path) -> None:
    sources = Path(peers.run("go", "env", "GOROOT").strip()) / "src"
    peers.run(peers.go_program(WORKLOADS / "heap.go"), sources, str(store.share(20_000_000)), output)


def converted(source: str, *flags: str) -> Recipe:
    return lambda store, output: peers.run(store.converter, *flags, store.get(source), output)


def otlp_json(store: Store, output: Path) -> None:
    peers.run(peers.go_program(WORKLOADS / "otlp_json.go", peers.PPROFILE), store.get("javac.otlp"), output)


def asprof_html(store: Store, output: Path) -> None:
    peers.run(*peers.jfrconv(), "--alloc", store.get("million-stacks.jfr"), output)


def written(writer: Callable[[Sequence[stacks.Stack]], Iterable[str | bytes]], samples: int) -> Recipe:
    def make(store: Store, output: Path) -> None:
        drawn = stacks.draw(stacks.load(store.at("large").get("javac.collapsed")), store.share(samples))
        with output.open("wb") as file:
            file.writelines(piece.encode() if isinstance(piece, str) else piece for piece in writer(drawn))

    return make


RECIPES: dict[str, Recipe] = {
    "javac.jfr": javac,
    "javac.jfr.gz": gzipped,
    "deep.jfr": shape("deep", 8000, by_agent=False),
    "threads.jfr": shape("threads", 10_000, by_agent=False),
    "tiny-chunks.jfr": shape("chunks", 3000, by_agent=True),
    "million-stacks.jfr": shape("stacks", 1_100_000, by_agent=True),
    "one-chunk.jfr": one_chunk,
    "go-heap.pb.gz": go_heap,
    "javac.collapsed": converted("javac.jfr", "--alloc", "--no-class", "--lines"),
    "javac.otlp": converted("javac.jfr"),
    "speedscope.json": converted("million-stacks.jfr", "--alloc", "-o", "speedscope"),
    "otlp.json": otlp_json,
    "asprof.html": asprof_html,
    "format-0.9.jfr": written(binaries.legacy_jfr, 32_000),
    "art.trace": written(binaries.art_trace, 30_000),
    "art-profile.txt": written(texts.art_profile, 40_000),
    "perf.txt": written(texts.perf, 60_000),
    "thread-dump.txt": written(texts.thread_dump, 10_000),
    "thread-dump.json": written(texts.thread_dump_json, 8000),
    "asprof.txt": written(texts.asprof_text, 20_000),
    "v8.cpuprofile": written(texts.v8, 20_000),
    "flink.json": written(texts.flink, 100_000),
    "yourkit.csv": written(texts.yourkit_csv, 100_000),
    "yourkit.xml": written(texts.yourkit_xml, 60_000),
    "chrome-trace.json": written(producers.chrome_trace, 12_000),
    "v8.heapprofile": written(producers.v8_heap, 20_000),
    "simpleperf.trace": written(producers.simpleperf, 30_000),
    "goroutines.txt": written(producers.goroutines, 5000),
    "javacore.txt": written(producers.javacore, 6000),
    "docker.log": written(producers.docker_log, 4000),
    "actuator.json": written(producers.actuator, 2500),
}
