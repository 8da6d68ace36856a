import gzip
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The first run takes its executor down with it, after it has written its result.
KILLS_ONCE = """#!/bin/sh
"{tool}" "$@"
status=$?
if mkdir "{marker}" 2>/dev/null; then kill -9 $PPID; fi
exit $status
"""


def test_the_fleet_job_gives_what_one_run_gives(tool, spark_submit, tmp_path):
    fleet = tmp_path / "fleet"
    for number, recording in enumerate(sorted((ROOT / "tests" / "data" / "jfr").glob("*.jfr.zst"))):
        (fleet / f"app {number % 2}").mkdir(parents=True, exist_ok=True)
        shutil.copy(recording, fleet / f"app {number % 2}" / f"profile-exec-{number}.jfr")
    shutil.copy(ROOT / "examples" / "recording.jfr", fleet / "profile-driver.jfr")
    shutil.copy(ROOT / "examples" / "recording.jfr", fleet / "app 0" / "copy.jfr")
    # Dumps that overlap, one of them compressed, and a conversion. Each has another size, and so could go elsewhere.
    first = (ROOT / "examples" / "recording.jfr").read_bytes()
    second = (ROOT / "tests" / "faults" / "data" / "jfr" / "jdk17-cpu.jfr").read_bytes()
    (fleet / "dump-1.jfr").write_bytes(first + second)
    (fleet / "dump-2.jfr").write_bytes(gzip.compress(second))
    subprocess.run([tool.path, "-q", fleet / "dump-1.jfr", fleet / "app 1" / "converted.jfr"], check=True)
    (fleet / "empty.jfr").touch()
    (fleet / "notes.txt").write_text("no profile\n")
    kinds = ["--cpu", "--wall", "--alloc", "--lock"]
    expected = [tool.stacks(kind, "--total", "--root", "pool", fleet) for kind in kinds]
    (fleet / "damaged.jfr").write_bytes(b"FLR\0" + bytes(range(256)) * 20)

    wrapper = tmp_path / "kills-once"
    wrapper.write_text(KILLS_ONCE.format(tool=tool.path, marker=tmp_path / "killed"))
    wrapper.chmod(0o755)
    settings = [f"spark.fleet.tool={wrapper}", "spark.fleet.partitionSize=1k", "spark.fleet.fanIn=3"]
    output = tmp_path / "fleet.pfz"
    done = spark_submit(ROOT / "converters" / "spark" / "FleetMerge.java", 2, fleet.as_uri(), output, settings=settings)

    assert re.search(r"Lost task .* ExecutorLostFailure", done.stderr)
    assert [tool.stacks(kind, "--total", "--root", "pool", output) for kind in kinds] == expected
    unreadable = re.findall(r"file:\S*/(\S+\.jfr): .* left out$", done.stdout, re.MULTILINE)
    assert sorted(unreadable) == ["damaged.jfr", "empty.jfr"]
