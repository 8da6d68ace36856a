"""async-profiler runs as an agent, with the options and file names of Spark's profiler plugin."""

from pathlib import Path

import peers
import pytest

PLUGIN_OPTIONS = "event=wall,interval=10ms,alloc=2m,lock=10ms,chunktime=300s"
# In so short an application, starting the JVMs can take longer than the tasks.
TASKS = ["--where", "pool=Executor task launch worker"]


@pytest.fixture(scope="module")
def applications(spark_submit, tmp_path_factory):
    """One of three like executors, and one of four with executor 2 unlike the rest."""
    folders = []
    for executors, odd in (3, "none"), (4, "2"):
        folder = tmp_path_factory.mktemp("application")
        agent = f"-agentpath:{peers.async_profiler()}=start,{PLUGIN_OPTIONS},file={folder}"
        settings = [
            f"spark.driver.extraJavaOptions={agent}/profile-driver.jfr",
            f"spark.executor.extraJavaOptions={agent}/profile-exec-{{{{EXECUTOR_ID}}}}.jfr",
        ]
        spark_submit(Path(__file__).with_name("SparkApp.java"), executors, str(executors), odd, settings=settings)
        folders.append(folder)
    return folders


def test_the_planted_method_is_on_top(tool, applications):
    assert tool.hottest("--no-idle", *TASKS, applications[0]) == "SparkApp.planted"


def test_only_the_odd_executor_is_pointed_out(tool, applications):
    assert "unlike the rest" not in tool.run(*TASKS, applications[0]).stdout
    assert "profile-exec-2.jfr, is unlike the rest: SparkApp.odd" in tool.run(*TASKS, applications[1]).stdout


def test_fewer_executors_are_no_change(tool, applications, tmp_path):
    for name in "profile-exec-0.jfr", "profile-exec-1.jfr":
        (tmp_path / name).symlink_to(applications[0] / name)
    tool.run("--diff", "--max-change", "10", *TASKS, applications[0], tmp_path)
    assert "SparkApp.odd" in tool.run("--diff", *TASKS, *applications).stdout


def test_a_folder_with_an_empty_and_a_cut_file_gives_one_profile(tool, applications, tmp_path):
    recordings = sorted(applications[0].iterdir())
    for recording in recordings:
        (tmp_path / recording.name).symlink_to(recording)
    (tmp_path / "profile-exec-8.jfr").touch()
    (tmp_path / "profile-exec-9.jfr").write_bytes((applications[1] / "profile-exec-0.jfr").read_bytes()[:50000])
    assert tool.stacks(tmp_path) == tool.stacks(*recordings)
    assert tool.sources(tmp_path) == {"profile-driver.jfr", *(f"profile-exec-{id}.jfr" for id in range(3))}
    warnings = tool.run("-q", tmp_path, tmp_path / "all.pb.gz").stderr
    assert "profile-exec-8.jfr" in warnings and "profile-exec-9.jfr" in warnings
    assert tool.stacks(tmp_path) == tool.stacks(*recordings)
