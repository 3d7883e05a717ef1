"""What a table knows of the workbook's sheet that it came from."""

import re
import zipfile
from dataclasses import dataclass

_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})["']""")


@dataclass
class Sheet:
    archive: zipfile.ZipFile
    part: str
    stated_rows: int | None
    has_macros: bool

    def merged_rows(self, column: int) -> dict[int, int]:
        """The last row of each merged range that starts in this column, by its first row."""
        from openpyxl.utils import column_index_from_string

        ranges = _MERGED.findall(self.archive.read(self.part))
        return {
            int(first): int(last)
            for letters, first, last in ranges
            if column_index_from_string(letters.decode()) == column + 1
        }
