"""An .xlsx file as a zip archive of linked XML parts."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, fromstring

from bushu.core.errors import BushuError
from bushu.tables import limits

CONTENT_TYPES = "[Content_Types].xml"


class Link(NamedTuple):
    id: str
    type: str
    part: str


class Package:
    """Part names are matched as Excel matches them: in any case, and with either slash."""

    def __init__(self, source: str, file: IO[bytes]) -> None:
        self.source = source
        with explaining_damage(source):
            self._archive = zipfile.ZipFile(file)
        entries = self._archive.infolist()
        self._entries = {part_key(entry.filename): entry for entry in entries}
        # zipfile stops reading at the stated size, so an understated one does no harm.
        packed = sum(entry.compress_size for entry in entries)
        plausible = max(limits.HARMLESS_WORKBOOK_BYTES, limits.MAX_PACKING_RATIO * packed)
        if sum(entry.file_size for entry in entries) > min(limits.MAX_WORKBOOK_BYTES, plausible):
            raise BushuError(
                "{source} unpacks to more than the limit of {megabytes} MB, or to over {ratio} "
                "times its size. Save the sheet as CSV.",
                source=source,
                megabytes=limits.MAX_WORKBOOK_BYTES // 10**6,
                ratio=limits.MAX_PACKING_RATIO,
            )
        self.workbook = self.linked("", "officeDocument") or "xl/workbook.xml"

    def __contains__(self, part: object) -> bool:
        return part_key(str(part)) in self._entries

    def parts(self) -> list[str]:
        return [entry.filename.replace("\\", "/").lstrip("/") for entry in self._entries.values()]

    def read(self, part: str) -> bytes:
        with explaining_damage(self.source):
            return self._archive.read(self._entries[part_key(part)])

    def xml(self, part: str) -> Element:
        with explaining_damage(self.source):
            return fromstring(self.read(part))

    def children(self, part: str, path: str) -> Iterator[Element]:
        """Stream the children of the element at `path`, which starts with the root's tag."""
        # Twice as fast as iterparse, which reports every element.
        builder = TreeBuilder()
        document = builder.start("document", {})
        parser = XMLParser(target=builder)
        with self._archive.open(self._entries[part_key(part)]) as file:
            # Small chunks leave the garbage collector few elements to walk.
            while chunk := file.read(1 << 12):
                parser.feed(chunk)
                if (parent := document.find(path)) is not None:
                    yield from parent[:-1]  # the last may be unfinished
                    del parent[:-1]
        parser.close()
        yield from document.iterfind(path + "/*")

    def links(self, part: str) -> list[Link]:
        if links_part(part) not in self:
            return []
        folder = posixpath.join("/", posixpath.dirname(part))
        return [
            Link(
                link.get("Id", ""),
                link.get("Type", ""),
                posixpath.normpath(posixpath.join(folder, _slashed(link.get("Target", ""))))[1:],
            )
            for link in self.xml(links_part(part))
        ]

    def all_linked(self, part: str, kind: str) -> list[str]:
        """The parts of one kind, such as "styles", that `part` links to."""
        links = self.links(part)
        return [link.part for link in links if link.type.endswith("/" + kind) and link.part in self]

    def linked(self, part: str, kind: str) -> str | None:
        return next(iter(self.all_linked(part, kind)), None)

    def has_macros(self) -> bool:
        return b"macroEnabled.main" in self.read(CONTENT_TYPES)


def part_key(part: str) -> str:
    return unquote(_slashed(part)).lstrip("/").lower()


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", name + ".rels")


def _slashed(name: str) -> str:
    return name.replace("\\", "/")


@contextmanager
def explaining_damage(source: str) -> Iterator[None]:
    try:
        yield
    except BushuError:
        raise
    except MemoryError as error:
        raise BushuError(
            "{source} does not fit in memory. Save the sheet as CSV.", source=source
        ) from error
    except Exception as error:  # zipfile and the XML parser raise a dozen kinds
        raise BushuError(
            "{source} cannot be read as an .xlsx workbook: it is damaged or cut off. "
            "Copy it again, or open it and save it as .xlsx or CSV.",
            source=source,
        ) from error
