"""The examples of docs/python.md run, and their sums are the command's."""

import json
import re
from collections import Counter


def test_examples(root, command, tmp_path, monkeypatch):
    for folder in ("examples", "tests"):
        (tmp_path / folder).symlink_to(root / folder)
    monkeypatch.chdir(tmp_path)
    page = {}
    for example in re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL):
        exec(example, page)

    recording = "examples/recording.jfr"
    assert (tmp_path / "app.pb.gz").read_bytes() == command(recording, "-o", "pb.gz", "-")

    cpu = json.loads(command("--cpu", "-o", "json", recording))
    assert dict(page["inclusive"]) == {row["name"]: row["total"]["value"] for row in cpu["functions"]}

    by_thread = Counter()
    for line in command("--cpu", "--total", "--root", "thread", recording, "-").decode().splitlines():
        by_thread[re.split(r";| \d+$", line)[0]] += int(line.rpartition(" ")[2])
    assert dict(page["by_thread"].iter_rows()) == by_thread

    locks = json.loads(command("--lock", "-o", "json", recording))
    assert page["locks"]["total"].sum() == locks["weight"]["value"]

    pauses = Counter()
    for line in command("--events", "jdk.GarbageCollection", "-o", "jsonl", page["recording"], "-").splitlines():
        event = json.loads(line)
        pauses[event["cause"]] += event["sumOfPauses"]
    assert pauses and dict(page["pauses"]) == pauses
