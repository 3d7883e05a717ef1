"""Add an empty entry for each new sentence to the catalogues, and drop the unused entries."""

import argparse
import sys
from pathlib import Path

from babel.messages.pofile import escape, read_po

ROOT = Path(__file__).parent.parent
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n'


def read(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        return {entry.id: entry.string for entry in read_po(file) if entry.id}


def write(path: Path, entries: dict[str, str]) -> None:
    """One line a sentence and no locations, so that a diff shows only what changed."""
    blocks = (f"msgid {escape(key)}\nmsgstr {escape(own)}\n" for key, own in entries.items())
    path.write_text("\n".join([HEADER, *blocks]), "utf-8")


def update(folder: Path, part: str, templates: list[str]) -> None:
    parts = {path: read(path) for path in folder.glob("*.po")}
    new = [each for each in templates if not any(each in known for known in parts.values())]
    for path in {*parts, folder / f"{part}.po"}:
        entries = {key: own for key, own in parts.get(path, {}).items() if key in templates}
        if path.stem == part:
            entries |= dict.fromkeys(new, "")
        if entries != parts.get(path, {}):
            write(path, entries)
    print(f"{folder.name}/{part}.po: {len(new)} new")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", help="the catalogue for new sentences, such as core or report")
    part = parser.parse_args().part
    # The test holds the list of what is translated.
    sys.path.insert(0, str(ROOT / "tests"))
    from test_translations import templates

    for lang in ("zh", "ja"):
        update(ROOT / "app" / "core" / "translations" / lang, part, templates())
