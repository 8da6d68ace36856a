"""Writes files, one after the other, as a C array: embed.py NAME OUTPUT FILE..."""

import sys
from pathlib import Path


def main(name: str, output: str, *inputs: str) -> None:
    data = b"".join(Path(path).read_bytes() for path in inputs)
    rows = (",".join(map(str, data[at : at + 32])) for at in range(0, len(data), 32))
    body = ",\n".join(rows)
    Path(output).write_text(f"static const unsigned char {name}[] = {{\n{body}\n}};\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
