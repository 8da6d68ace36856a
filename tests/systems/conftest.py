"""Runs Spark, JMH and Flink on loopback, and checks prof-convert's answers. See docs/systems/README.md."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "interop"))


class Tool:
    path = Path(os.environ.get("PROF_CONVERT") or ROOT / "build" / "converters" / "prof-convert").resolve()

    def run(self, *arguments, status=0, stdin=None):
        done = subprocess.run([self.path, *arguments], input=stdin, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    def stacks(self, *arguments, stdin=None):
        lines = self.run("-o", "collapsed", *arguments, "-", stdin=stdin).stdout.splitlines()
        return Counter({stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)})

    def hottest(self, *arguments, stdin=None):
        """The name, less its package, of the function with the most samples of its own."""
        return self.stacks("--depth", "1", "--simple", *arguments, stdin=stdin).most_common(1)[0][0]

    def sources(self, *arguments):
        return {stack.split(";")[0] for stack in self.stacks("--root", "source", *arguments)}


@pytest.fixture(scope="session")
def tool():
    return Tool()


@pytest.fixture(scope="session")
def spark_home():
    """$SPARK_HOME, or else the Spark that comes with pyspark."""
    import peers

    def install(directory):
        peers.run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", directory, "pyspark==4.0.1")

    return Path(os.environ.get("SPARK_HOME") or peers.installed("pyspark", "4.0.1", install) / "pyspark")


@pytest.fixture(scope="session")
def spark_submit(spark_home, tmp_path_factory):
    """Compiles a one-file Spark program and runs it on a cluster of separate executor processes."""
    import peers

    def submit(source, executors, *arguments, settings=()):
        folder = tmp_path_factory.mktemp("submit")
        peers.run("javac", "-proc:none", "-cp", spark_home / "jars" / "*", "-d", folder / "classes", source)
        peers.run("jar", "cf", folder / "job.jar", "-C", folder / "classes", ".")
        environment = {
            "SPARK_HOME": str(spark_home),
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        }
        settings = [
            "spark.ui.enabled=false",
            "spark.executor.memory=512m",
            f"spark.cores.max={executors}",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime=300s",
            *settings,
        ]
        command = [spark_home / "bin" / "spark-submit", "--master", f"local-cluster[{executors},1,512]"]
        command += [word for setting in settings for word in ("--conf", setting)]
        command += ["--class", source.stem, folder / "job.jar", *arguments]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False
        )
        (folder / "log").write_text(done.stdout + done.stderr)
        assert done.returncode == 0, done.stderr[-5000:]
        return done

    return submit
