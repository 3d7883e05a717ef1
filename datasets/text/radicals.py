"""Tables that split a Han character into parts, and the rules for how far to split."""

import lzma
import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import resources
from pathlib import Path

import numpy as np

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.datasets.text.normalise import code_points

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
PARTS_PER_CHARACTER = 3
MAX_COMPONENTS = 6
SPLITTING_RULES = ("leaves", "fit")
MAX_TABLE_BYTES = 50_000_000
RadicalFiles = StrPath | Iterable[StrPath] | None

_HAN_CHARACTER = re.compile(f"[{HAN}]")
# A part that Unicode lacks is given a private-use code point, so that every part is one character.
_FIRST_NAMELESS = 0x100000
_IDS_PART = re.compile(r"&[^;]+;|\{\d+\}|[^\u2ff0-\u2fff\u303e?？]")
_IDS_LINE = re.compile(r"(?im)^ *(?:U[+-][0-9A-F]+|CDP-\w+)[ \t]+(&[^;]+;|\S)[ \t]+(.+)$")
_BABELSTONE_SEQUENCE = re.compile(r"\^(.*?)\$")
_SUBTRACTION = "\u31ef"


def is_han(character: str) -> bool:
    return _HAN_CHARACTER.match(character) is not None


def check_splitting(rule: str) -> str:
    if rule not in SPLITTING_RULES:
        raise BushuError("Unknown splitting rule {rule!r}. Choose leaves or fit.", rule=rule)
    return rule


def printable(parts: str) -> str:
    """Show each part that Unicode lacks as a dotted circle."""
    return "".join("◌" if ord(part) >= _FIRST_NAMELESS else part for part in parts)


@dataclass(frozen=True)
class RadicalTable:
    """A line for each character: the character, then the parts of its first split, if any."""

    text: str = field(default="", repr=False)

    @classmethod
    def from_parts(cls, table: Mapping[str, Sequence[str]]) -> "RadicalTable":
        nameless: dict[str, str] = {}

        def single(name: str) -> str:
            if len(name) == 1:
                return name
            return nameless.setdefault(name, chr(_FIRST_NAMELESS + len(nameless)))

        lines = ("".join(map(single, [name, *parts])) for name, parts in table.items())
        return cls("\n".join(sorted(lines)))

    @cached_property
    def _line_index(self) -> tuple[array, array]:
        """The characters' codes in order, and where each line starts. A dict would take 13 MB."""
        codes = code_points(self.text)
        is_break = codes == ord("\n")
        starts = np.flatnonzero(np.append(True, is_break)[:-1] & ~is_break)
        starts = starts[np.argsort(codes[starts], kind="stable")]
        return array("I", codes[starts].tolist()), array("I", starts.tolist())

    def _first_split(self, character: str) -> str | None:
        codes, starts = self._line_index
        at = bisect_right(codes, ord(character)) - 1 if len(character) == 1 else -1
        if at < 0 or codes[at] != ord(character):
            return None
        end = self.text.find("\n", starts[at])
        return self.text[starts[at] + 1 : end if end > 0 else None]

    def __contains__(self, character: str) -> bool:
        return self._first_split(character) is not None

    def __len__(self) -> int:
        return len(self._line_index[0])

    def _step(self, part: str) -> str:
        return self._first_split(part) or part

    def split(self, character: str, rule: str = "leaves") -> str:
        """At most three parts in reading order, for the radical paper's model.

        `leaves` splits until nothing splits and keeps the first three. `fit` splits a part
        only while three parts or fewer result, so that fewer characters look the same.
        """
        parts = self._step(character)
        # The bound ends the cycles that published tables contain.
        for _ in range(16):
            parts = before = parts[:PARTS_PER_CHARACTER]
            for index, part in enumerate(parts):
                trial = parts[:index] + self._step(part) + parts[index + 1 :]
                if trial != parts and (rule == "leaves" or len(trial) <= PARTS_PER_CHARACTER):
                    parts = trial
                    break
            if parts == before:
                break
        return parts[:PARTS_PER_CHARACTER]

    def components(self, character: str) -> str:
        """The distinct parts of the first two splits, for the default model.

        A character that does not split is its own component, which ties 木 to 林 and 森.
        """
        if character not in self:
            return ""
        first = self._step(character)
        second = "".join(map(self._step, first))
        return "".join(dict.fromkeys(first + second))[:MAX_COMPONENTS]


@cache
def bundled_table() -> RadicalTable:
    packed = resources.files("bushu.datasets").joinpath("data/radicals.txt.xz").read_bytes()
    return RadicalTable(lzma.decompress(packed).decode())


def load_table(source: RadicalFiles) -> RadicalTable:
    """The bundled table, or CHISE or BabelStone files, or the `.txt` files of a folder."""
    if source is None:
        return bundled_table()
    named = [source] if not isinstance(source, Iterable) or isinstance(source, str) else source
    table: dict[str, list[str]] = {}
    for path in map(Path, named):
        files = _files_in(path)
        entries = {name: parts for file in files for name, parts in _read_ids(file)}
        if not entries:
            raise BushuError(
                "{path} holds no ideographic description sequences. A CHISE or BabelStone "
                "table has lines such as 'U+597D<tab>好<tab>⿰女子'.",
                path=path,
            )
        table |= entries
    if not table:
        raise BushuError("No radical table was named. Give a file, or leave the option out.")
    return RadicalTable.from_parts(table)


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.suffix.lower() == ".txt")


def _read_ids(path: Path) -> Iterable[tuple[str, list[str]]]:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise BushuError(
                "{path} is over {limit:,} bytes: not a radical table.",
                path=path,
                limit=MAX_TABLE_BYTES,
            )
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BushuError(
            "Cannot read the radical table {path}: {reason}.", path=path, reason=error.strerror
        ) from error
    except UnicodeDecodeError as error:
        raise BushuError(
            "{path} is not UTF-8, as published radical tables are.", path=path
        ) from error
    for name, columns in _IDS_LINE.findall(text):
        sequences = _BABELSTONE_SEQUENCE.findall(columns) or columns.split()[:1]
        # "上 minus 一" describes a character but names no part of it.
        usable = next((ids for ids in sequences if _SUBTRACTION not in ids), "")
        parts = _IDS_PART.findall(usable)
        yield name, parts if len(parts) > 1 and name not in parts else []
