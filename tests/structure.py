"""Holds the library's source to what docs/architecture.md says of it. Runs in the project's root."""

import re
import unittest
from pathlib import Path

LIBRARY = Path("libfmt")
SOURCES = sorted(path for path in LIBRARY.rglob("*.[ch]") if path.parts[1] != "include")


def layers():
    """Each folder of the architecture page's table, with all that it may use, directly or through those."""
    rows = re.findall(r"^\| `(\w+)` \|.*\|([\w, ]*)\|$", Path("docs/architecture.md").read_text(), re.MULTILINE)
    allowed = {}
    for folder, uses in rows:
        named = list(allowed) if uses.strip() == "all" else uses.replace(",", " ").split()
        allowed[folder] = {folder}.union(*(allowed[name] for name in named))
    return allowed


def includes(path):
    return re.findall(r'^#include "([^"]+)"', path.read_text(), re.MULTILINE)


class Structure(unittest.TestCase):
    maxDiff = None

    def test_includes_point_down(self):
        allowed = layers()
        self.assertEqual({path.parts[1] for path in SOURCES}, set(allowed))
        wrong = [
            f"{path}: {name}"
            for path in SOURCES
            for name in includes(path)
            if name.split("/")[0] in allowed.keys() - allowed[path.parts[1]]
        ]
        self.assertEqual(wrong, [])

    def test_programs_use_only_public_headers(self):
        programs = [path for folder in ("converters", "examples", "python") for path in Path(folder).rglob("*.[ch]")]
        self.assertGreater(len(programs), 5)
        wrong = [f"{path}: {name}" for path in programs for name in includes(path) if name.split("/")[0] in layers()]
        self.assertEqual(wrong, [])

    def test_only_what_people_read_spells_flags(self):
        flag = re.compile(r'"[^"\n]*(?<![\w-])--(?:{})(?![\w-])'.format("|".join(self.flags())))
        wrong = [
            f"{path}: {match[0]}"
            for path in SOURCES
            if path.parts[1] != "render" and path.name != "options.c"
            for match in flag.finditer(path.read_text())
        ]
        self.assertEqual(wrong, [])

    def flags(self):
        table = (LIBRARY / "convert/options.c").read_text()
        found = re.findall(r'"([a-z-]+)", (?:0|\'\w\'|NULL),', table) + re.findall(r'KIND\("([a-z-]+)"', table)
        self.assertIn("salvage", found)
        return [*found, "diff"]

    def test_every_public_call_is_exported_by_name(self):
        headers = "".join(path.read_text() for path in (LIBRARY / "include").glob("*.h"))
        declared = set(re.findall(r"PROF_API[^;(]*?\b(prof_\w+)\(", headers))
        self.assertEqual(set(re.findall(r"(prof_\w+);", (LIBRARY / "exports.map").read_text())), declared)


unittest.main()
