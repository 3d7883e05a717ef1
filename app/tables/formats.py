"""Telling a file's format, and saying what a file is when it holds no table."""

import re
from collections.abc import Container
from pathlib import Path

from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Message

ZIP, OLE, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"

_PICTURE = Message("a picture")
# Each is long enough, or odd enough, that no table's first line starts with it.
_SIGNATURES = [
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*", _PICTURE),
    (rb"\0\0..ftyp(?:avi[fs]|hei[cx]|mif1)|8BPS\0|\0\0\x01\0.\0", _PICTURE),
    (
        rb"\0\0..ftyp|RIFF....(?:WAVE|AVI )|ID3[\x02-\x04]|OggS\0|fLaC\0|\x1a\x45\xdf\xa3",
        Message("a sound or video file"),
    ),
    (rb"%PDF-", Message("a PDF")),
    (rb"\{\\rtf", Message("a word processor's document")),
    (
        rb"Rar!\x1a|7z\xbc\xaf|BZh\d1AY|\x28\xb5\x2f\xfd|PK\x05\x06|.{257}ustar[ \0]",
        Message("an archive"),
    ),
    (rb"SQLite format 3\0", Message("a database")),
    (rb"MIME-Version:|From: <Saved by", Message("a saved web page or e-mail")),
]
_CONTROL = re.compile(rb"[\0\x02-\x08\x0e-\x1a]")
_TAG = re.compile(r"\s*<[!?a-zA-Z]")
_PAGE_TAG = re.compile(r"(?i)<(?:!doctype|\?xml|html|head|meta|body|table|tr|svg|style|script)\b")


def format_suffix(path: StrPath) -> str:
    """The suffix that names the format: ".csv" for "a.CSV.gz"."""
    return Path(re.sub(r"\.(gz|xz)$", "", Path(path).name.lower())).suffix


def known_kind(head: bytes) -> Message | None:
    return next((kind for start, kind in _SIGNATURES if re.match(start, head, re.DOTALL)), None)


def is_binary(head: bytes) -> bool:
    """A text may have a stray NUL. In packed or random bytes, one in twelve is a control."""
    head = head[:8192]
    return len(_CONTROL.findall(head)) > 8 + len(head) / 25


def kind_of_zip(parts: Container[str], main_part: str) -> Message | None:
    """None for an .xlsx workbook."""
    if "word/document.xml" in parts:
        return Message("a word processor's document")
    if "ppt/presentation.xml" in parts:
        return Message("a presentation")
    if "content.xml" in parts:
        return Message("an OpenDocument file")
    if "xl/workbook.bin" in parts:
        return Message("a binary workbook (.xlsb)")
    return None if main_part in parts else Message("an archive")


def is_markup(head: str, suffix: str) -> bool:
    """A text may start with a tag such as <br>, so a page's own tag or suffix is needed too."""
    has_suffix = suffix in (".xls", ".xlsx", ".html", ".htm", ".xml", ".svg")
    if _TAG.match(head):
        return has_suffix or bool(_PAGE_TAG.search(head))
    return has_suffix and bool(re.search(r"(?i)<table\b", head))


def kind_of_markup(head: str) -> Message | None:
    """None for a web page, whose table can be read."""
    if re.search(r"(?i)<(?:html|body)\b", head):
        return None
    if re.search(r"<svg\b", head):
        return _PICTURE
    is_xml = head.lstrip().startswith("<?xml") and not re.search(r"(?i)<t[dh]\b", head)
    return Message("an XML document") if is_xml else None


def not_a_table(source: str, kind: Message) -> BushuError:
    return BushuError(
        "{source} is {kind}, which bushu does not read. "
        "Give a table of texts, saved as .xlsx or CSV.",
        source=source,
        kind=kind,
    )
