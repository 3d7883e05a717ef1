"""Finding and changing elements in XML bytes, which leaves the rest exactly as it was spelled."""

import re
from functools import cache

_UNWRITABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})"
)
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}
_NEEDS_ENTITY = re.compile(f"[{''.join(_ENTITIES)}]")
# Any character that either of those may match.
_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f\ud800-\udfff\ufffe\uffff_&<>"]')


@cache
def element(name: str) -> re.Pattern[bytes]:
    """Match an element that never nests. Groups: its tag, its attributes, its content."""
    return re.compile(rb"(?s)<((?:\w+:)?%b)(\s[^>]*?|)(?:/>|>(.*?)</\1\s*>)" % name.encode())


@cache
def _attribute(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"""\s(?:%b)\s*=\s*["']([^"']*)["']""" % name.encode())


def attribute(attributes: bytes, name: str) -> bytes:
    match = _attribute(name).search(attributes)
    return match[1] if match else b""


def without(attributes: bytes, names: str) -> bytes:
    """Drop the attributes whose `names` are separated by "|"."""
    return _attribute(names).sub(b"", attributes)


def appended(xml: bytes, parent: str, children: str, count: int | None = None) -> bytes:
    """Add unprefixed `children` at the end of an element. `count` is its new number of them."""
    match = element(parent).search(xml)
    if match is None:
        raise ValueError(f"no {parent}")
    tag, attributes, content = match.groups(b"")
    if count is not None:
        attributes = b' count="%d"' % count + without(attributes, "count")
    added = re.sub(rb"</?", lambda start: start[0] + tag[: -len(parent)], children.encode())
    new = b"<%b%b>%b%b</%b>" % (tag, attributes, content, added, tag)
    return xml[: match.start()] + new + xml[match.end() :]


def escaped(text: str) -> str:
    """Text as a workbook's XML spells it."""
    if not _NEEDS_ESCAPE.search(text):
        return text
    text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    return _NEEDS_ENTITY.sub(lambda match: _ENTITIES[match[0]], text)
