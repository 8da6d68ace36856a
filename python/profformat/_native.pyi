"""The library's calls. Each that takes a Setting releases the interpreter's lock, and raises through _errors.fail."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

# A context, each option's name and value, and a list that receives the warnings.
Setting: TypeAlias = tuple[object, tuple[tuple[str, bytes], ...], list[str]]
# A name, and the bytes or a way to read them. With None, the name is a path.
Input: TypeAlias = tuple[bytes, bytes | Callable[[int], bytes] | None]
Output: TypeAlias = tuple[bytes, Callable[[bytes], None] | None]

def version() -> str: ...
def options() -> list[tuple[str, str | None, str | None, bool]]:
    """Each row's name, flag and preset, and whether setting it again adds to it."""

def context() -> object: ...
def convert(setting: Setting, inputs: tuple[Input, ...], output: Output, /) -> None: ...
def read(setting: Setting, inputs: tuple[Input, ...], base_count: int = -1, /) -> object:
    """With `base_count`, compares that many inputs with the rest."""

def filter(setting: Setting, profile: object, /) -> object: ...
def write(setting: Setting, profile: object, inputs: tuple[Input, ...], output: Output, /) -> None:
    """The output may not be one of the inputs."""

def rank(
    setting: Setting, profile: object, question: Literal["top", "hot_set", "gate"], /
) -> tuple[object, str, float, bool]:
    """The table, the kind, the change, and whether that is over the limit."""

def diagnose(setting: Setting, profile: object, /) -> tuple[Any, ...]:
    """The fields of a Diagnosis, with a tuple for each struct."""

def samples(setting: Setting, profile: object, /) -> object: ...
def stacks(setting: Setting, profile: object, /) -> object: ...
def events(setting: Setting, inputs: tuple[Input, ...], /) -> object: ...
def describe_profile(profile: object, /) -> tuple[str, str, list[str], list[str]]:
    """The format, the producer, the kinds and the comments."""

def describe_table(table: object, /) -> tuple[int, list[tuple[str, str]]]:
    """The number of rows, and each column's name and unit."""

def stream(table: object, /) -> object: ...
