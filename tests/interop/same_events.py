"""Holds our reading of recordings, and copies that went through an archive, to the JDK's and JMC's parsers."""

import argparse
import gzip
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import peers

HERE = Path(__file__).resolve().parent
# `values` is the cursor against RecordingFile. The others compare the copy with the original: by RecordingFile,
# by JMC, and under any other name by that view of `jfr view`.
CHECKS = ("values", "events", "jmc", "all-views")


def unpacked(recording: Path) -> bytes:
    data = recording.read_bytes()
    if data.startswith(b"\x28\xb5\x2f\xfd"):
        return subprocess.check_output(["zstd", "-dc", "--long=31", recording])
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def compare(build: Path, recordings: Sequence[Path], checks: Sequence[str]) -> Iterator[tuple[Path, str, str]]:
    """Gives each recording and check with its outcome, which starts with same, differs, unread or refused."""
    _, *program = peers.java_program(HERE / "SameEvents.java", peers.JMC)
    java = [
        peers.jfr_with_views().resolve().with_name("java"),
        "-XX:+UseSerialGC",
        "-XX:MaxRAMPercentage=50",
        "-Xss64m",
    ]
    command = [*java, "--add-opens=jdk.jfr/jdk.jfr.internal.tool=ALL-UNNAMED", *program]
    convert = [build / "converters/prof-convert", "-q", "-f", "--events", "all", "--keep-secrets"]
    with (
        tempfile.TemporaryDirectory() as work,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", bufsize=1) as peer,
    ):
        assert peer.stdin and peer.stdout
        original, archive, copy = (Path(work) / name for name in ("original.jfr", "archive.pfz", "copy.jfr"))
        for recording in recordings:
            original.write_bytes(unpacked(recording))
            try:
                peers.run(*convert, original, archive)
                peers.run(*convert, archive, copy)
            except RuntimeError as error:
                yield recording, "archive", f"refused {str(error).splitlines()[-1]}"
                continue
            outcomes = {}
            for check in checks:
                # `jfr view` waits for ever for the rest of a recording that was never finished.
                if check not in CHECKS[:3] and outcomes.get("events", "").startswith("unread"):
                    continue
                other = build / "tests/events/print-values" if check == "values" else copy
                print(check, original, other, sep="\t", file=peer.stdin)
                outcomes[check] = peer.stdout.readline().strip()
                yield recording, check, outcomes[check]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--checks", default=",".join(CHECKS), help="a list (%(default)s)")
    arguments = parser.parse_args()
    for path, name, outcome in compare(arguments.build, arguments.recordings, arguments.checks.split(",")):
        print(path.name, name, outcome, sep="\t", flush=True)
