"""speedscope's schema accepts our JSON, and we read what Node, the JDK and jfrconv write."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import peers
import pytest

NPM_PACKAGES = ["speedscope@1.25.0", "ajv@8"]
VALIDATE = """
const Ajv = require("ajv"), fs = require("fs");
const schema = require("./node_modules/speedscope/dist/release/file-format-schema.json");
const valid = new Ajv({strict: false}).compile(schema);
valid(JSON.parse(fs.readFileSync(process.argv[1], "utf8")));
console.log(JSON.stringify(valid.errors));
"""
SPIN = """
function spin(n) { let x = 0; for (let i = 0; i < n; i++) x += Math.sqrt(i); return x; }
for (const end = Date.now() + 200; Date.now() < end;) spin(1e5);
"""
SLEEPER = """
public class Sleeper {
    public static void main(String[] arguments) throws Exception {
        System.out.println("ready");
        System.in.read();
    }
}
"""


def stacks(text):
    sums = Counter()
    for line in text.splitlines():
        stack, _, weight = line.rpartition(" ")
        sums[stack] += int(weight)
    return sums


def schema_errors(path):
    def install(directory):
        peers.run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", directory, *NPM_PACKAGES)

    directory = peers.installed("speedscope", " ".join(NPM_PACKAGES), install)
    return json.loads(peers.run("node", "-e", VALIDATE, path, cwd=directory))


def test_speedscope_gets_each_threads_samples_in_the_order_of_time(prof_convert, root):
    arguments = prof_convert, "--cpu", "--count", "--labels", "thread", root / "examples/recording.jfr", "-"
    file = json.loads(peers.run(*arguments, "-o", "speedscope"))
    rows = sorted(map(json.loads, peers.run(*arguments, "-o", "jsonl").splitlines()), key=lambda row: row["time"])
    names = [frame["name"] for frame in file["shared"]["frames"]]
    for profile in file["profiles"]:
        samples = zip(profile["samples"], profile["weights"], strict=True)
        written = [[names[index] for index in sample] for sample, weight in samples for _ in range(weight)]
        assert written == [row["stack"] for row in rows if row["thread"] == profile["name"]]
    assert max(len(profile["samples"]) for profile in file["profiles"]) > 20


@pytest.mark.parametrize("options", [["--count"], ["--alloc", "--total", "--labels", "thread"]])
def test_speedscope_schema_accepts_our_json(prof_convert, root, tmp_path, options):
    recording, output = root / "examples/recording.jfr", tmp_path / "out.speedscope.json"
    peers.run(prof_convert, *options, recording, output)
    assert schema_errors(output) is None

    file = json.loads(output.read_text(encoding="utf-8"))
    names = [frame["name"] for frame in file["shared"]["frames"]]
    written = Counter()
    for profile in file["profiles"]:
        assert profile["endValue"] == sum(profile["weights"])
        for sample, weight in zip(profile["samples"], profile["weights"], strict=True):
            written[";".join(names[index] for index in sample)] += weight
    assert written == stacks(peers.run(prof_convert, *options, recording, "-"))

    file["profiles"][0]["unit"] = "furlongs"
    output.write_text(json.dumps(file))
    assert schema_errors(output)


def test_we_read_a_profile_from_node(prof_convert, tmp_path):
    path = tmp_path / "spin.cpuprofile"
    (tmp_path / "spin.js").write_text(SPIN)
    peers.run("node", "--no-opt", "--cpu-prof", f"--cpu-prof-name={path.name}", "spin.js", cwd=tmp_path)
    file = json.loads(path.read_text())
    spinning = {node["id"] for node in file["nodes"] if node["callFrame"]["functionName"] == "spin"}
    counts = stacks(peers.run(prof_convert, path, "-"))
    assert counts.total() == len(file["samples"])
    in_spin = sum(count for stack, count in counts.items() if stack.endswith("(anonymous spin.js:1);spin"))
    assert in_spin == sum(sample in spinning for sample in file["samples"]) > 0


def test_we_read_the_jdks_thread_dumps(prof_convert, tmp_path):
    source, path = tmp_path / "Sleeper.java", tmp_path / "dumps.txt"
    source.write_text(SLEEPER)
    with subprocess.Popen(peers.java_program(source), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jvm:
        jvm.stdout.readline()
        text = peers.run("jstack", "-l", str(jvm.pid)) + peers.run("jcmd", str(jvm.pid), "Thread.print")
    path.write_text(text)
    counts = stacks(peers.run(prof_convert, "--strict", "--root", "thread,state", path, "-"))
    assert sum(count for stack, count in counts.items() if stack.startswith("main;RUNNABLE;Sleeper.main;")) == 2
    assert sum(count * (stack.count(";") - 1) for stack, count in counts.items()) == text.count("\n\tat ")


@pytest.mark.parametrize("options", [["--cpu"], ["--cpu", "--reverse", "--threads"], ["--alloc", "--total"]])
def test_a_page_from_jfrconv_gives_its_collapsed_text(prof_convert, jfrconv, root, tmp_path, options):
    recording, page, text = root / "examples/recording.jfr", tmp_path / "page.html", tmp_path / "page.collapsed"
    peers.run(*jfrconv, *options, recording, page)
    peers.run(*jfrconv, *(option for option in options if option != "--reverse"), recording, text)
    expected = re.sub(r"_\[[ijk01]\]", "", Path(text).read_text(encoding="utf-8"))
    assert stacks(peers.run(prof_convert, "--raw-names", page, "-")) == stacks(expected)
