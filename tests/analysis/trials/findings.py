"""Plants faults in a real server, and prints what the report and JMC's rules say of each: the table of docs/findings.md.

Usage: findings.py DIRECTORY JDK_17 JDK_25 [PROF_CONVERT]. Recordings that the directory lacks are made first.
"""

import asyncio
import sys
from pathlib import Path

import shop

FAULTS = [
    "cold",
    "convoy",
    "hang",
    "endpoint",
    "file",
    "exceptions",
    "native",
    "gc",
    "safepoint",
    "leak",
    "pinned",
    "starved",
    "odd",
]


def record(directory: Path, jdk_17: Path, jdk_25: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for recorder, jdk, settings in [
        ("jdk25", jdk_25, "profile"),
        ("jdk17", jdk_17, "profile"),
        ("async", jdk_25, "async"),
    ]:
        scenes = [
            (fault, settings, directory / f"{recorder}-{fault}.jfr")
            for fault in FAULTS
            if (recorder, fault) != ("jdk17", "pinned")
        ]
        for run in range(4):
            stock = "default" if run == 3 and settings == "profile" else settings
            scenes.append(("healthy", stock, directory / f"{recorder}-healthy-{run}.jfr"))
        if missing := [scene for scene in scenes if not scene[2].exists()]:
            asyncio.run(shop.record(jdk / "bin/java", missing))


if __name__ == "__main__":
    record(*(Path(argument).resolve() for argument in sys.argv[1:4]))
