"""The SVG has the figures of collapsed text and of the report, and other programs can draw it."""

import json
import random
import re
import struct
from collections import Counter
from xml.etree import ElementTree

import peers
import pytest

SVG = "{http://www.w3.org/2000/svg}"
GRAPH_WIDTH = 1180


@pytest.fixture
def draw(prof_convert, tmp_path):
    """Takes arguments, or the bytes of a file to stand for one. Returns the picture, which rsvg-convert must draw."""

    def draw(*given):
        arguments = list(given)
        for i, argument in enumerate(given):
            if isinstance(argument, bytes):
                arguments[i] = tmp_path / f"in{i}.txt"
                arguments[i].write_bytes(argument)
        peers.run(prof_convert, "-f", *arguments, tmp_path / "out.svg")
        peers.run("rsvg-convert", tmp_path / "out.svg", "-o", tmp_path / "out.png")
        picture = ElementTree.parse(tmp_path / "out.svg").getroot()
        size = struct.unpack(">II", (tmp_path / "out.png").read_bytes()[16:24])
        assert size == (int(picture.get("width")), int(picture.get("height")))
        assert {node.tag.removeprefix(SVG) for node in picture.iter()} <= {"svg", "g", "title", "rect", "text"}
        return picture

    return draw


def boxes(picture):
    """Each box's title, and its rectangle's attributes."""
    return [(box.findtext(f"{SVG}title"), box.find(f"{SVG}rect").attrib) for box in picture.iter(f"{SVG}g")]


def caption(picture):
    return picture.findall(f"{SVG}text")[1].text


@pytest.mark.parametrize("options", [[], ["--reverse"], ["--inverted"]])
def test_every_box_has_its_place_and_its_weight(draw, options):
    generator = random.Random(5)
    stacks = Counter(tuple(generator.sample("abcdef", generator.randint(1, 4))) for _ in range(900))
    tiers = ["_[j]", "_[i]", "_[0]"]
    text = "".join(";".join(name + generator.choice(tiers) for name in stack) + " 1\n" for stack in stacks.elements())
    drawn = boxes(draw(text.encode(), *options))
    weights, starts, whole = Counter(), {}, 0
    turned = {stack[:: -1 if "--reverse" in options else 1]: weight for stack, weight in stacks.items()}
    for stack in sorted(turned, key=lambda stack: (*stack, "~")):
        for depth in range(len(stack) + 1):
            starts.setdefault(stack[:depth], whole)
            weights[stack[:depth]] += turned[stack]
        whole += turned[stack]
    root_y, step = int(drawn[0][1]["y"]), 17 if options else -17
    expected = {
        (round(10 + GRAPH_WIDTH * starts[path] / whole, 1), root_y + step * len(path)): (("all", *path)[-1], weight)
        for path, weight in weights.items()
    }
    found = {
        (float(rect["x"]), int(rect["y"])): (title.split()[0], int(re.search(r"\((\d+) sample", title)[1]))
        for title, rect in drawn
    }
    assert len(drawn) == len(expected) and found == expected


@pytest.mark.parametrize("kind", ["cpu", "wall", "alloc"])
def test_it_gives_the_reports_shares(draw, prof_convert, root, kind):
    arguments = "--kind", kind, root / "examples/recording.jfr"
    report = json.loads(peers.run(prof_convert, "-o", "json", *arguments, "-"))
    picture = draw("--reverse", *arguments)
    leaves = [re.fullmatch(r"(.*) \(.*, ([\d.]+)%\)", title) for title, rect in boxes(picture) if rect["y"] == "71"]
    expected = {item["name"]: item["self"]["share"] for item in report["functions"] if item["self"]["value"]}
    assert {leaf[1]: float(leaf[2]) for leaf in leaves} == pytest.approx(expected, abs=0.01)
    assert ("without idle threads" in caption(picture)) == (kind == "wall")


def test_a_comparison_keeps_what_is_gone_and_greys_noise(draw):
    picture = draw("--diff", b"m;same 5000\nm;gone 5000\n", b"m;same 510\nm;new 490\n")
    assert caption(picture) == "base 10,000 samples → new 1,000 samples, each scaled to 100%"
    assert [(title, rect["fill"]) for title, rect in boxes(picture)[2:]] == [
        ("gone (5,000 samples, 50% → 0 samples, 0%; -50 pp)", "#4094ff"),
        ("new (0 samples, 0% → 490 samples, 49%; +49 pp)", "#ff8010"),
        ("same (5,000 samples, 50% → 510 samples, 51%; +1 pp, noise)", "#dedede"),
    ]


@pytest.mark.parametrize(
    "wanted, share, marked", [("byte[]", "20.0%", ["byte[]"]), ("^(a|b)$", "30.0%", ["a", "b"]), ("<&", "0.0%", [])]
)
def test_highlight_marks_frames_and_gives_their_share(draw, wanted, share, marked):
    picture = draw(b"m;a;b 1\nm;a;byte[] 2\nm;c 7\n", "--highlight", wanted)
    assert caption(picture) == f"10 samples · {wanted}: {share}"
    assert [title.split()[0] for title, rect in boxes(picture) if rect["fill"] == "#f56ef5"] == marked


def test_names_stay_text(draw):
    names = ["</text><script>alert(1)</script>", "&lt<!--]]>", "\"'%s%n", "日本語 😀"]
    text = "".join(f"{name} 1\n" for name in names).encode() + b"blk\x01x\x7f\xef\xbf\xbf 1\ncaf\xe9 1\n"
    picture = draw(text, "--title", "<a>&\x02\udcff")
    shown = sorted([*names, "blk\u2401x\u2421\ufffd", "café"])
    assert [title.rpartition(" (")[0] for title, _ in boxes(picture)[1:]] == shown
    assert picture.find(f"{SVG}text").text == "<a>&\u2402\ufffd"


def test_deep_stacks_do_not_make_it_illegible(draw):
    recursion = draw(b"main;" + b"f;" * 3000 + b"leaf 1\n")
    assert [title.rpartition(" (")[0] for title, _ in boxes(recursion)] == ["all", "main", "f ×3,000", "leaf"]
    hairline = draw(b"wide 1000\n" + b"a;b;" * 100 + b"c 1\n")
    assert int(hairline.get("height")) < 250 and "narrowest frames are not drawn" in caption(hairline)
    assert "deepest frames are not drawn" in caption(draw(b"a;b;" * 1500 + b"c 1\n"))
