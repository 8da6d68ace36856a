"""Fills a template of the manual page or a shell's completions from the command's --help.

Usage: generate.py PROF_CONVERT TEMPLATE OUTPUT
"""

import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

FLAG = re.compile(r"^  (?:-(\w), )?--([\w-]+)(?: ([A-Z][A-Z=_]*)(?= |$))?(.*(?:\n {8,}.*)*)", re.MULTILINE)
KINDS = [
    "cpu",
    "wall",
    "native",
    "alloc",
    "live",
    "nativemem",
    "lock",
    "wait",
    "nativelock",
    "pinned",
    "trace",
    "io",
    "exception",
    "off_cpu",
]


@dataclass
class Flag:
    letter: str
    name: str
    value: str
    text: str


def flags_in(section: str) -> list[Flag]:
    return [Flag(letter, name, value, " ".join(text.split())) for letter, name, value, text in FLAG.findall(section)]


class Help:
    def __init__(self, text: str) -> None:
        self.sections = text.strip().split("\n\n")
        self.flags = flags_in(text)
        # Some flags appear only in another's description, as --wall does in that of --cpu.
        listed = {flag.name for flag in self.flags}
        for flag in list(self.flags):
            for name in re.findall(r"--([\w-]+)", flag.text):
                if name not in listed:
                    listed.add(name)
                    self.flags.append(Flag("", name, "", f"like --{flag.name}"))

    def body(self, heading: str) -> list[str]:
        return next(section for section in self.sections if section.startswith(heading)).splitlines()[1:]

    def formats(self, ability: str) -> list[str]:
        rows = [line.split() for line in self.body("Formats")]
        return [row[0] for row in rows if ability in row[1:3]]

    def choices(self, flag: Flag) -> str:
        """The usual values of a flag, with spaces between."""
        if flag.name == "output":
            return " ".join(["pb.gz", *self.formats("write")])
        if flag.name == "limit":
            return " ".join(line.split()[0] + "=" for line in self.body("Limits"))
        return " ".join({"FORMAT": self.formats("read"), "KIND": KINDS}.get(flag.value, []))


def spellings(flag: Flag) -> list[str]:
    return [f"-{flag.letter}", f"--{flag.name}"] if flag.letter else [f"--{flag.name}"]


def bash_values(usage: Help) -> list[str]:
    return [
        f"    {' | '.join(spellings(flag))}) words='{usage.choices(flag)}' ;;"
        for flag in usage.flags
        if flag.value not in ("", "FILE")
    ]


def zsh_flags(usage: Help) -> list[str]:
    lines = []
    for flag in usage.flags:
        text = re.sub(r"([][:\\])", r"\\\1", flag.text).replace("'", r"'\''")
        action = "_files" if flag.value == "FILE" else f"({usage.choices(flag)})"
        value = f":{flag.value}:{action}" if flag.value else ""
        lines += [f"    '*{spelling}[{text}]{value}'" for spelling in spellings(flag)]
    return lines


def fish_flags(usage: Help) -> list[str]:
    lines = []
    for flag in usage.flags:
        letter = f" -s {flag.letter}" if flag.letter else ""
        value = {"": "", "FILE": " -r"}.get(flag.value, f" -x -a '{usage.choices(flag)}'")
        text = re.sub(r"(['\\])", r"\\\1", flag.text)
        lines.append(f"complete -c prof-convert{letter} -l {flag.name}{value} -d '{text}'")
    return lines


def scdoc(text: str) -> str:
    return re.sub(r"([\\*_]|^[-.#|\[\]])", r"\\\1", text)


def manual_flags(usage: Help) -> list[str]:
    lines = []
    for section in filter(flags_in, usage.sections):
        lines += [f"## {section.splitlines()[0].rstrip(':')}", ""]
        for flag in flags_in(section):
            names = ", ".join(f"*{spelling}*" for spelling in spellings(flag))
            lines += [f"{names} _{scdoc(flag.value)}_" if flag.value else names, f"\t{scdoc(flag.text)}", ""]
    return lines


def verbatim(lines: list[str]) -> list[str]:
    return ["```", *(line.removeprefix("  ").replace("\\", "\\\\") for line in lines), "```"]


PARTS: dict[str, Callable[[Help], list[str]]] = {
    "NAMES": lambda usage: [" ".join(f"--{flag.name}" for flag in usage.flags)],
    "BASH_VALUES": bash_values,
    "ZSH_FLAGS": zsh_flags,
    "FISH_FLAGS": fish_flags,
    "FLAGS": manual_flags,
    "EXAMPLES": lambda usage: verbatim(usage.body("Examples")),
    "FORMATS": lambda usage: verbatim(usage.body("Formats")),
    "LIMITS": lambda usage: verbatim(usage.body("Limits")),
}


def main(command: str, template: str, output: str) -> None:
    usage = Help(subprocess.check_output([Path(command).resolve(), "--help"], encoding="utf-8"))
    text = Path(template).read_text(encoding="utf-8")
    Path(output).write_text(re.sub(r"@([A-Z_]+)@", lambda part: "\n".join(PARTS[part[1]](usage)), text), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
