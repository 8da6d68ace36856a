"""Fresh recordings of programs that measure themselves. These scenes come out alike however busy the machine is."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "truth"))
import measure


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("truth")
    measure.compile_scenes(directory)
    return directory


@pytest.mark.parametrize(
    ("name", "jdk"),
    [(name, 17) for name in ("late", "live", "tlab")]
    + [(name, 25) for name in ("crowd", "late-virtual", "storm", "malloc", "ratelimit")],
)
def test_the_estimate_is_what_the_program_measured(prof_convert, scenes, name, jdk):
    recording = measure.record(next(case for case in measure.CASES if case.name == name), jdk, scenes)
    truths = measure.truths(recording)
    assert truths
    for kind, method, truth in truths:
        # Five standard errors of the scene with the fewest samples.
        assert measure.total(prof_convert, recording, kind, method, "--total") == pytest.approx(truth, rel=0.25)
        assert measure.total(prof_convert, recording, kind, method, *measure.RAW) != pytest.approx(truth, rel=0.25)
