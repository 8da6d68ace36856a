"""Inputs, outputs, options, failures and signals."""

import html
import io
import os
import pickle
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import polars as pl
import profformat
import pytest


def test_every_sort_of_input_and_output(command, recording, tmp_path):
    data, expected = recording.read_bytes(), command(recording, "-o", "pprof", "-")
    with recording.open("rb") as file:
        for source in (recording, str(recording), [recording], data, bytearray(data), memoryview(data), file):
            assert profformat.convert(source, format="pprof") == expected
    with (tmp_path / "file.pprof").open("wb") as file:
        profformat.convert(io.BytesIO(data), file)
    odd_name = tmp_path / os.fsdecode(b"\xff.pprof")
    profformat.convert(recording, odd_name if os.uname().sysname == "Linux" else tmp_path / "path.pprof")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [expected, expected]
    assert profformat.convert([b"a 1\n", io.BytesIO(b"a 2\nb 1\n")], format="collapsed") == b"a 3\nb 1\n"


def test_an_output_that_takes_a_part_gets_the_rest(recording):
    class Slow(io.BytesIO):
        def write(self, data):
            return super().write(data[:100])

    output = Slow()
    profformat.convert(recording, output, format="collapsed")
    assert output.getvalue() == profformat.convert(recording, format="collapsed")


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"alloc": True, "total": True, "no_class": True, "lines": False}, ["--alloc", "--total", "--no-class"]),
        ({"kinds": ["wall"], "weight": "total", "depth": 2, "skip": None}, ["--wall", "--total", "--depth=2"]),
        ({"wall": True, "include": [".*park", ".*sleep"]}, ["--wall", "-I", ".*park", "-I", ".*sleep"]),
        ({"wall": True, "where": {"thread": "main"}}, ["--wall", "--where", "thread=main"]),
        ({"from_": timedelta(milliseconds=500), "to": "-1s"}, ["--from", "500ms", "--to=-1s"]),
        ({"minwidth": 2.5, "jobs": 1, "limit": {"memory": "1G"}}, ["--minwidth", "2.5"]),
    ],
)
def test_keywords_are_the_flags(command, recording, keywords, flags):
    expected = command(*flags, recording, "-")
    assert expected != command(recording, "-")
    assert profformat.convert(recording, format="collapsed", **keywords) == expected
    assert profformat.read(recording).write(format="collapsed", **keywords) == expected
    assert profformat.read(recording, **keywords).write(format="collapsed") == expected


def test_a_time_from_a_table_selects_that_moment(recording):
    times = pl.DataFrame(profformat.read(recording, cpu=True))["time"].sort()
    assert len(profformat.read(recording, cpu=True, from_=times[100]).samples()) == len(times) - 100


def test_every_flag_of_the_command_is_a_keyword(command):
    flags = set(re.findall(r"^  (?:-\w, )?--([a-z-]+)", command("--help").decode(), re.MULTILINE))
    assert len(flags) > 50
    for flag in flags - {"diff", "quiet", "help", "version"}:
        profformat.read(b"a 1\n", **{flag.replace("-", "_"): None})


@pytest.mark.parametrize(
    ("keywords", "raised", "message"),
    [
        ({"no_idel": True}, TypeError, "did you mean 'no_idle'"),
        ({"depth": [1, 2]}, TypeError, "one value"),
        ({"cpu": "false"}, TypeError, "True or False"),
        ({"depth": -1}, profformat.UsageError, "`depth` takes a whole number"),
        ({"include": "a\0b"}, ValueError, "null"),
        ({"rules": "/nowhere.yaml"}, profformat.FileError, "/nowhere.yaml"),
        ({"limit": {"depth": 1}}, profformat.Error, "frames in a stack"),
    ],
)
def test_bad_options(keywords, raised, message):
    with pytest.raises(raised, match=message):
        profformat.read(b"a;b 1\n", **keywords)


def test_an_option_that_would_do_nothing_is_refused(recording):
    profile = profformat.read(recording)
    for call in (
        lambda: profile.top(raw_weights=True),
        lambda: profile.write(format="pfz", raw_names=True),
        lambda: profformat.read(recording, events="all"),
        lambda: profformat.convert(recording, format="top", max_change=5),
    ):
        with pytest.raises(TypeError, match=r"(read|events|diff)\(\)"):
            call()


def test_text_files_are_refused():
    with pytest.raises(TypeError, match="'rb'"):
        profformat.read(io.StringIO("a 1\n"))
    with pytest.raises(TypeError, match="'wb'"):
        profformat.convert(b"a 1\n", io.StringIO(), format="collapsed")


def test_an_error_has_the_file_the_place_and_the_cause(tmp_path):
    (tmp_path / "bad.txt").write_text("a 1\nb many\n")
    with pytest.raises(profformat.Error, match=r"bad\.txt.*line 2") as caught:
        profformat.convert(tmp_path / "bad.txt", tmp_path / "out.pb.gz", input_format="collapsed")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.line, str(error)) == (profformat.Status.CORRUPT, 2, str(caught.value))
    assert not (tmp_path / "out.pb.gz").exists()


def test_statuses_are_the_header_s(root):
    header = (root / "libfmt/include/profformat.h").read_text()
    names = re.findall(r"^    PROF_ERR_(\w+)", header, re.MULTILINE)
    assert [(status.value, status.name) for status in profformat.Status] == list(enumerate(names, 1))


def test_an_input_is_never_replaced(tmp_path):
    path = tmp_path / "own.txt"
    path.write_text("a 1\n")
    with pytest.raises(profformat.Error):
        profformat.read(path).write(path, force=True, hide="a")
    assert path.read_text() == "a 1\n"


def test_a_warning_points_at_the_caller(recording):
    with pytest.warns(profformat.ProfileWarning) as caught:
        profformat.read(recording.read_bytes() + recording.read_bytes()[:1000])
    assert caught[0].filename == __file__


@pytest.mark.parametrize("jobs", [1, 4])
def test_a_file_s_own_exception_comes_through(recording, jobs):
    class Broken:
        def read(self, size):
            raise ZeroDivisionError

        write = read

    for call in (profformat.read, profformat.events):
        with pytest.raises(ZeroDivisionError):
            call([recording, Broken()], jobs=jobs)
    for name in ("pb.gz", "pfz", "collapsed"):
        with pytest.raises(ZeroDivisionError):
            profformat.convert(recording, Broken(), format=name, jobs=jobs)


@pytest.mark.parametrize("flows", [True, False])
def test_other_threads_run_and_ctrl_c_stops_a_call(tmp_path, flows):
    """The input is a pipe that a Python thread fills, so nothing would come if the call kept the lock."""
    pipe, stopped, main = tmp_path / "pipe", threading.Event(), threading.get_ident()
    os.mkfifo(pipe)

    def feed():
        with open(pipe, "wb", buffering=0) as output:
            output.write(b"main;work 1\n" * 100_000)
            time.sleep(0 if flows else 0.5)
            signal.pthread_kill(main, signal.SIGINT)
            deadline = time.monotonic() + 20
            while flows and time.monotonic() < deadline:
                output.write(b"main;work 1\n" * 100_000)
            return stopped.wait(20)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt):
        fed = pool.submit(feed)
        try:
            profformat.convert(pipe, tmp_path / "out.pb.gz")
        finally:
            stopped.set()
    signal.signal(signal.SIGINT, before)
    assert isinstance(fed.exception(), BrokenPipeError) if flows else fed.result()
    assert list(tmp_path.iterdir()) == [pipe]


def test_threads_can_share_a_profile(recording):
    profile = profformat.read(recording)
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: profile.write(format="pb.gz"), range(16)))) == 1


def test_a_notebook_gets_the_flame_graph_as_an_attribute():
    profile = profformat.read(b'main;"></iframe><script>alert(1)</script> 1\n')
    frame = re.fullmatch(r'<iframe sandbox="allow-scripts" [^<>]* srcdoc="([^"<>]*)"></iframe>', profile._repr_html_())
    assert html.unescape(frame[1]) == profile.write(format="html").decode()
