"""Writing a workbook: a copy of a package with some parts changed, and perhaps one more sheet."""

import posixpath
import re
import zipfile
from collections.abc import Container, Iterable, Mapping
from itertools import chain, count, islice, product
from typing import IO

from bushu.tables.ooxml.markup import appended, attribute, element, escaped
from bushu.tables.ooxml.package import (
    CONTENT_TYPES,
    Package,
    explaining_damage,
    links_part,
    part_key,
)
from bushu.tables.write.cell_xml import DECLARATION, cell_xml
from bushu.tables.write.new_sheet import AddSheet, Cell, NewSheet

PART_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
PLAIN_STYLES = (
    '<styleSheet xmlns="{namespace}">'
    '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_FORMATS = list(product([False, True], repeat=3))  # bold, percent, wrap


def save_workbook(
    file: IO[bytes],
    package: Package,
    sheet_part: str,
    sheet: Iterable[bytes],
    changed: Mapping[str, bytes],
    add_sheet: AddSheet | None,
) -> None:
    """`sheet` is streamed into `sheet_part`. `add_sheet` is called once that is done."""
    edits = _Edits(package, changed)
    names = {part_key(part): part for part in package.parts()}
    # Level 3 takes half the time of the default, for a tenth more bytes.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        if add_sheet is None:  # programs that tell a file's type look for this part first
            archive.writestr(names.pop(part_key(CONTENT_TYPES)), edits.read(CONTENT_TYPES))
        with archive.open(names.pop(part_key(sheet_part)), "w") as part:
            rows = iter(sheet)
            while some := list(islice(rows, 100)):
                part.write(b"".join(some))
        if add_sheet is not None:
            new = add_sheet()
            with explaining_damage(package.source):
                edits.add_sheet(new)
        for name in [*names.values(), *edits.new_parts]:
            archive.writestr(name, edits.read(name))


class _Edits:
    def __init__(self, package: Package, changed: Mapping[str, bytes]) -> None:
        self._package = package
        self._changed = {part_key(part): xml for part, xml in changed.items()}
        self.new_parts: list[str] = []

    def read(self, part: str) -> bytes:
        return self._changed.get(part_key(part)) or self._package.read(part)

    def add_sheet(self, new: NewSheet) -> None:
        package, book = self._package, self._package.xml(self._package.workbook)
        # A strict workbook has namespaces of its own.
        namespace = book.tag[1:].partition("}")[0]
        entries = book.findall("{*}sheets/{*}sheet")
        links = next(key[1:-3] for key in entries[0].attrib if key.endswith("}id"))
        styles = package.linked(package.workbook, "styles")
        if styles is None:
            styles, _ = self._add_part("styles", PLAIN_STYLES.format(namespace=namespace), links)
        self._changed[part_key(styles)], first_style = _with_formats(self.read(styles))
        _, link = self._add_part("worksheet", _sheet_xml(new, namespace, first_style), links)
        name = _unused_name(new.name, {entry.get("name", "").casefold() for entry in entries})
        number = 1 + max(int(entry.get("sheetId", 0)) for entry in entries)
        self._append(
            package.workbook,
            "sheets",
            f'<sheet xmlns:r="{links}" name="{escaped(name)}" sheetId="{number}" r:id="{link}"/>',
        )

    def _add_part(self, kind: str, xml: str, links: str) -> tuple[str, str]:
        """Returns its name, and the id of the workbook's link to it."""
        book = self._package.workbook
        stem = "worksheets/sheet" if kind == "worksheet" else kind
        for number in count(1):
            target = f"{stem}{number}.xml"
            if (part := posixpath.join(posixpath.dirname(book), target)) not in self._package:
                break
        taken = self.read(links_part(book))
        link = next(f"rId{n}" for n in count(taken.count(b"Id")) if b"rId%d" % n not in taken)
        self.new_parts.append(part)
        self._changed[part_key(part)] = (DECLARATION + xml).encode()
        self._append(
            links_part(book),
            "Relationships",
            f'<Relationship Id="{link}" Type="{links}/{kind}" Target="{target}"/>',
        )
        self._append(
            CONTENT_TYPES,
            "Types",
            f'<Override PartName="/{part}" ContentType="{PART_TYPE.format(kind)}"/>',
        )
        return part, link

    def _append(self, part: str, parent: str, child: str) -> None:
        self._changed[part_key(part)] = appended(self.read(part), parent, child)


def _with_formats(styles: bytes) -> tuple[bytes, int | None]:
    """Add every format that a `Cell` can have. Also gives the index of the first."""
    fonts, formats = (_children(styles, *names) for names in [("fonts", "font"), ("cellXfs", "xf")])
    if not fonts or not formats:  # damaged, so the sheet goes without
        return styles, None
    usual = re.sub(rb"(</?)\w+:", rb"\1", element("b").sub(b"", fonts[0][3] or b"")).decode()
    styles = appended(styles, "fonts", f"<font><b/>{usual}</font>", len(fonts) + 1)
    if not element("numFmts").search(styles):
        styles = re.sub(rb"<(\w+:|)fonts\b", rb"<\1numFmts/>\g<0>", styles, count=1)
    used = (int(attribute(code[2], "numFmtId")) for code in element("numFmt").finditer(styles))
    percent_id = 1 + max([163, *used])  # lower ids are built in
    styles = appended(
        styles,
        "numFmts",
        f'<numFmt numFmtId="{percent_id}" formatCode="0.0%"/>',
        len(_children(styles, "numFmts", "numFmt")) + 1,
    )
    added = "".join(
        f'<xf numFmtId="{percent_id * percent}" fontId="{len(fonts) * bold}" fillId="0" '
        'borderId="0" xfId="0" applyNumberFormat="1" applyFont="1" applyAlignment="1">'
        f'<alignment vertical="top" wrapText="{wrap:d}"/></xf>'
        for bold, percent, wrap in _FORMATS
    )
    return appended(styles, "cellXfs", added, len(formats) + len(_FORMATS)), len(formats)


def _children(xml: bytes, parent: str, child: str) -> list[re.Match[bytes]]:
    found = element(parent).search(xml)
    return list(element(child).finditer(found[3] or b"")) if found else []


def _sheet_xml(new: NewSheet, namespace: str, first_style: int | None) -> str:
    def cell(row: int, column: int, content: object) -> str:
        given = content if isinstance(content, Cell) else Cell(None)
        index = _FORMATS.index((given.bold, given.percent, given.wrap))
        style = "" if first_style is None else str(first_style + index)
        return cell_xml(row, column, given.value if given is content else content, style)

    widths = "".join(
        f'<col min="{column}" max="{column}" width="{min(width, 255)}" customWidth="1"/>'
        for column, width in enumerate(new.widths, 1)
    )
    rows = "".join(
        f'<row r="{row}">{"".join(cell(row, *each) for each in enumerate(cells, 1))}</row>'
        for row, cells in enumerate(new.rows, 1)
    )
    columns = f"<cols>{widths}</cols>" if widths else ""
    return f'<worksheet xmlns="{namespace}">{columns}<sheetData>{rows}</sheetData></worksheet>'


def _unused_name(wanted: str, taken: Container[str]) -> str:
    """Excel allows a sheet's name 31 characters, and not all of them."""
    wanted = re.sub(r"[\x00-\x1f\[\]:*?/\\]", " ", wanted)
    endings = chain([""], (f" ({number})" for number in count(2)))
    names = ((wanted[: 31 - len(end)].strip("' ") or "Sheet") + end for end in endings)
    return next(name for name in names if name.casefold() not in taken)
