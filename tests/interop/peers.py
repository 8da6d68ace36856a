"""Installs other people's tools by name, for the interoperability tests and the benchmarks.

Everything goes into $PROF_PEERS, by default under the user's cache directory, and is installed once.
Run this file to install the usual peers ahead of time.
"""

import fcntl
import hashlib
import os
import platform
import shutil
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path

ASYNC_PROFILER = "tools.profiler:async-profiler:4.6"
JFRCONV = "tools.profiler:jfr-converter:4.5"
JMC = "org.openjdk.jmc:flightrecorder:9.1.1"
# Its "latest" resolves to an older release.
GRAFANA_JFR_PARSER = "github.com/grafana/jfr-parser@v0.14.0"
PPROF = "github.com/google/pprof@v0.0.0-20261207092506-5fc685c84086"
PPROFILE = "go.opentelemetry.io/collector/pdata/pprofile@v0.165.0"
INFERNO = "inferno@0.12.8"

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>peers</groupId><artifactId>peers</artifactId><version>1</version>
<dependencies>{}</dependencies></project>
"""
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"


def cache_directory() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("PROF_PEERS") or user_cache / "profformat" / "peers").resolve()


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """Returns a command's standard output, or raises with all that it printed."""
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if result.returncode != 0:
        words = " ".join(map(str, command))
        raise RuntimeError(f"{words} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def installed(name: str, identity: str, install: Callable[[Path], None]) -> Path:
    """Returns the directory that `install` filled for this identity. Safe to call from several processes."""
    directory = cache_directory() / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    directory.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{directory}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "complete").exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            install(directory)
            (directory / "complete").touch()
    return directory


def maven_classpath(*artifacts: str) -> str:
    """A class path with these "group:artifact:version" artifacts and their dependencies."""

    def install(directory: Path) -> None:
        dependencies = "".join(DEPENDENCY.format(*artifact.split(":")) for artifact in artifacts)
        (directory / "pom.xml").write_text(POM.format(dependencies))
        run("mvn", "-B", "-q", "dependency:copy-dependencies", f"-DoutputDirectory={directory}", cwd=directory)

    directory = installed(artifacts[0].split(":")[1], " ".join(artifacts), install)
    return os.pathsep.join(str(jar) for jar in sorted(directory.glob("*.jar")))


def java_program(source: Path, *artifacts: str) -> list[str]:
    """Compiles a one-file Java program against Maven artifacts, and returns the command that runs it."""
    jars = [maven_classpath(*artifacts)] if artifacts else []

    def install(directory: Path) -> None:
        run("javac", "-encoding", "UTF-8", "-cp", os.pathsep.join([".", *jars]), "-d", directory, source)

    directory = installed(source.stem, source.read_text(encoding="utf-8") + " ".join(artifacts), install)
    return ["java", "-cp", os.pathsep.join([str(directory), *jars]), source.stem]


def go_tool(package: str) -> Path:
    """Builds the command "path@version" and returns the executable."""

    def install(directory: Path) -> None:
        run("env", f"GOBIN={directory}", "go", "install", package, cwd=directory)

    name = package.split("@", maxsplit=1)[0].rsplit("/", 1)[-1]
    return installed(name, package, install) / name


def go_program(source: Path, *modules: str) -> Path:
    """Builds a one-file Go program against "path@version" modules and returns the executable."""

    def install(directory: Path) -> None:
        shutil.copy(source, directory / "main.go")
        run("go", "mod", "init", "program", cwd=directory)
        for module in modules:
            run("go", "mod", "edit", f"-require={module}", cwd=directory)
        run("go", "build", "-mod=mod", "-buildvcs=false", "-o", source.stem, cwd=directory)

    return installed(source.stem, source.read_text(encoding="utf-8") + " ".join(modules), install) / source.stem


def jfrconv() -> list[str]:
    """The command that runs jfrconv."""
    return ["java", "-jar", maven_classpath(JFRCONV)]


def pprof() -> Path:
    return go_tool(PPROF)


def inferno(tool: str) -> Path:
    """The command "collapse-perf", "diff-folded" or "flamegraph"."""
    wanted = [f"--bin=inferno-{name}" for name in ("collapse-perf", "diff-folded", "flamegraph")]

    def install(directory: Path) -> None:
        run("cargo", "install", "--quiet", "--locked", "--root", directory, *wanted, INFERNO)

    return installed("inferno", " ".join([INFERNO, *wanted]), install) / f"bin/inferno-{tool}"


def jfr_with_views() -> Path:
    """The jfr command of an installed JDK 21 or later."""
    for tool in [shutil.which("jfr"), *sorted(Path("/usr/lib/jvm").glob("*/bin/jfr"))]:
        if tool and "jfr view" in run(tool, "help"):
            return Path(tool)
    raise RuntimeError("no JDK 21 or later is installed")


def async_profiler() -> Path:
    """The library to give to the JVM's -agentpath."""
    member = f"linux-{'arm64' if platform.machine() == 'aarch64' else 'x64'}/libasyncProfiler.so"

    def install(directory: Path) -> None:
        with zipfile.ZipFile(maven_classpath(ASYNC_PROFILER)) as jar:
            jar.extract(member, directory)

    return installed("agent", ASYNC_PROFILER + member, install) / member


if __name__ == "__main__":
    print(*jfrconv(), maven_classpath(JMC), pprof(), sep="\n")
