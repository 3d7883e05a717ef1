"""Rebuild the bundled table of traditional characters and their simplified forms, with OpenCC.

The table has two lines, and each character of the first becomes the one below it.
"""

import argparse
from pathlib import Path

from opencc import OpenCC

OUTPUT = Path(__file__).parent.parent / "datasets" / "data" / "simplified.txt"
HAN_RANGES = (range(0x3400, 0xA000), range(0x20000, 0x32400))


def folded_pairs() -> list[tuple[str, str]]:
    characters = [chr(code) for codes in HAN_RANGES for code in codes]
    # A line each keeps OpenCC from choosing by context, which a character map could not follow.
    lines = "\n".join(characters)
    for converter in map(OpenCC, ("tw2s", "hk2s", "t2s")):
        lines = converter.convert(lines)
    folded = {
        old: new
        for old, new in zip(characters, lines.split("\n"), strict=True)
        if old != new and len(new) == 1
    }
    # Taiwan's 么 is another character, 幺. But 麼 becomes 么, which must then stay as it is.
    simplified = set(folded.values())
    return [(old, new) for old, new in folded.items() if old not in simplified]


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    lines = ("".join(side) + "\n" for side in zip(*folded_pairs(), strict=True))
    OUTPUT.write_text("".join(lines), "utf-8")
