"""Plants faults in a real server, and prints what the report and JMC's rules say of each, for docs/accuracy.md.

Recordings that the directory lacks are made first, which takes ten minutes and needs an idle machine.
"""

import argparse
import asyncio
import json
import re
from pathlib import Path

import shop
from shop import peers

JMC_RULES = "org.openjdk.jmc:flightrecorder.rules.jdk:9.1.1"
RECORDERS = ["jdk17", "jdk25", "async"]
HEALTHY = [f"healthy-{run}" for run in range(4)]
# For each fault: the type of the finding that must come first, and what it must name.
FAULTS = {
    "cold": ("jit", "warming up"),
    "convoy": ("lock", r"Shop\.lookUpPrice"),
    "hang": ("lock", r"Shop\.reserve"),
    "endpoint": ("endpoint", r":\d+ in Shop\.askBank"),
    "file": ("file", r"catalogue in Shop\.readCatalogue"),
    "exceptions": ("exceptions", r"Shop\.parseQuantity|to see where"),
    "native": ("native", r"Shop\.packPicture"),
    "gc": ("gc", r"System\.gc"),
    "safepoint": ("safepoint", "HeapInspection"),
    "leak": ("heap", r"Shop\.rememberSession"),
    "pinned": ("pinned", r"Coupons"),
    "starved": ("starved", "other processes"),
    "odd": ("source", r"-odd.*Shop\.rank"),
}
# JDK 17 has no virtual threads, and async-profiler's samples do not miss native code.
IMPOSSIBLE = {"jdk17-pinned", "async-native"}


def record(directory: Path, jdks: dict[str, Path], only: str) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for recorder in RECORDERS:
        scenes = []
        for scene in [*FAULTS, *HEALTHY]:
            path = directory / f"{recorder}-{scene}.jfr"
            settings = "async" if recorder == "async" else "default" if scene == HEALTHY[-1] else "profile"
            if re.search(only, path.stem) and path.stem not in IMPOSSIBLE and not path.exists():
                scenes.append((scene, settings, path))
        if scenes:
            asyncio.run(shop.record(jdks[recorder] / "bin/java", scenes))


def our_verdict(prof_convert: str, path: Path, scene: str) -> str:
    others = sorted(path.parent.glob(path.name.replace("odd", "healthy-*"))) if scene == "odd" else []
    findings = json.loads(peers.run(prof_convert, "-q", path, *others, "-", "-o", "json"))["findings"]
    if not findings:
        return "none"
    expected_type, words = FAULTS.get(scene, ("", ""))
    is_right = findings[0]["type"] == expected_type and re.search(words, findings[0]["text"])
    return ("" if is_right else "WRONG: ") + ", ".join(finding["type"] for finding in findings)


def jmc_verdicts(paths: list[Path]) -> dict[str, str]:
    lines = peers.run(*peers.java_program(shop.HERE / "JmcRules.java", JMC_RULES), *paths).splitlines()
    return {Path(path).stem: rules or "none" for path, rules in (line.split("\t") for line in lines)}


def judge(directory: Path, prof_convert: str, with_jmc: bool) -> None:
    paths = sorted(directory.glob("*.jfr"))
    theirs = jmc_verdicts(paths) if with_jmc else {}
    print("| Scene | Recorder | Findings | JMC's warnings |\n" + "| --- " * 4 + "|")
    for scene in [*FAULTS, *HEALTHY]:
        for recorder in RECORDERS:
            if (path := directory / f"{recorder}-{scene}.jfr") in paths:
                ours = our_verdict(prof_convert, path, scene)
                print(f"| {scene} | {recorder} | {ours} | {theirs.get(path.stem, '')} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--jdks", type=Path, nargs=2, metavar=("JDK_17", "JDK_25"), help="record with these")
    parser.add_argument("--only", default="", help="record only the files whose names match this pattern")
    parser.add_argument("--judge", metavar="PROF_CONVERT", help="print the table")
    parser.add_argument("--no-jmc", action="store_true")
    arguments = parser.parse_args()
    directory = arguments.directory.resolve()
    if arguments.jdks:
        record(directory, dict(zip(RECORDERS, [*arguments.jdks, arguments.jdks[1]], strict=True)), arguments.only)
    if arguments.judge:
        judge(directory, arguments.judge, not arguments.no_jmc)


if __name__ == "__main__":
    main()
