import json
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import peers
import pytest

FLINK = [f"org.apache.flink:flink-{part}:1.20.1" for part in ("clients", "streaming-java", "runtime-web")]


def poll_until(url, wanted):
    """Returns the first answer whose endTimestamp is wanted."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(400):
        try:
            with opener.open(url, timeout=60) as response:
                answer = response.read().decode()
            if wanted(json.loads(answer)["endTimestamp"]):
                return answer
        except urllib.error.HTTPError:
            pass  # The job is not running yet.
        time.sleep(0.25)
    raise TimeoutError(url)


def time_of(answer):
    return json.loads(answer)["endTimestamp"]


def total_of(answer):
    return json.loads(answer)["data"]["value"]


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    command = peers.java_program(Path(__file__).with_name("FlinkApp.java"), *FLINK)
    command.insert(1, "--add-opens=java.base/java.util=ALL-UNNAMED")
    saved = {}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as flink:
        try:
            url = flink.stdout.readline().strip()
            saved["sampling"] = poll_until(url, lambda end: end == -3)
            warming_up = time_of(poll_until(url, lambda end: end > 0))
            saved["1-full"] = poll_until(url, lambda end: end > warming_up)
            for name, query in ("1-again", ""), ("1-on", "?type=on_cpu"), ("1-off", "?type=off_cpu"):
                saved[name] = poll_until(url + query, lambda end: end > 0)
                assert time_of(saved[name]) == time_of(saved["1-full"])
            saved["2-full"] = poll_until(url, lambda end: end > time_of(saved["1-full"]))
            flink.stdin.write("\n")
            saved["terminated"] = poll_until(url, lambda end: end == -1)
            flink.stdin.write("\n")
            saved["disabled"] = poll_until(flink.stdout.readline().strip(), lambda end: end == -2)
            flink.communicate("\n\n", timeout=120)
        finally:
            flink.kill()
    folder = tmp_path_factory.mktemp("flink")
    for name, answer in saved.items():
        (folder / f"{name}.json").write_text(answer)
    return folder, saved


def test_the_planted_method_is_on_top(tool, answers):
    folder, saved = answers
    assert tool.hottest(folder) == tool.hottest("-", stdin=saved["1-full"]) == "FlinkApp.planted"


def test_cached_samples_count_once(tool, answers):
    folder, saved = answers
    from_pipe = tool.stacks("-", stdin="".join(saved.values()))
    assert tool.stacks(folder) == from_pipe
    assert from_pipe.total() == total_of(saved["1-full"]) + total_of(saved["2-full"])
    assert tool.stacks("-", stdin=saved["1-on"] + saved["1-off"]) == tool.stacks("-", stdin=saved["1-full"])


def test_lambdas_have_one_name(tool, answers):
    assert any(";FlinkApp$$Lambda.map;" in stack for stack in tool.stacks(answers[0]))


@pytest.mark.parametrize("state", ["sampling", "terminated", "disabled"])
def test_answers_without_samples_are_explained(tool, answers, state):
    assert state in tool.run("-", "-", stdin=answers[1][state], status=1).stderr
