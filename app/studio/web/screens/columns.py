"""The project's files, and which of a file's columns are the text, date, groups and rating."""

from fastapi import APIRouter, Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.studio.jobs.admission import check_readable
from bushu.studio.jobs.columns import preview
from bushu.studio.storage.project import Columns
from bushu.studio.storage.row_store import has_work
from bushu.studio.web.fields import Flag, Number, Text, Texts
from bushu.studio.web.responses import language, notice
from bushu.studio.web.visit import Visiting

router = APIRouter()
# As the value of `sheet`, it is every sheet with the table's header. No sheet's name has a star.
ALL_SHEETS = "*"
_ENCODINGS = {
    "utf_8": "UTF-8", "utf_16": "UTF-16", "gb18030": "GB18030 / GBK", "big5hkscs": "Big5",
    "cp932": "Shift_JIS", "euc_jis_2004": "EUC-JP",
}  # fmt: skip


@router.get("/columns")
def columns(
    visit: Visiting,
    file: int | None = None,
    sheet: str = "",
    encoding: str = "",
    no_header: bool = False,
    reread: bool = False,
) -> Response:
    own = next((each for each in visit.files if each.id == file), visit.files[-1])
    given = own.columns or Columns()
    if reread:
        given = Columns(
            sheet=None if sheet in ("", ALL_SHEETS) else sheet,
            encoding=encoding or None,
            no_header=no_header,
        )
    found, rows = preview(visit.project, own, given), visit.workspace.analysis.rows
    tables = [table for table in rows.tables if table.file == own.id] if rows else []
    return visit.page(
        "columns.html", file=own, preview=found, roles=_roles(found.columns), encodings=_ENCODINGS,
        is_locked=has_work(visit.project, own), all_sheets=ALL_SHEETS,
        notes=[note for table in tables for note in table.notes[language(visit.request)]],
    )  # fmt: skip


@router.post("/columns")
async def choose(
    visit: Visiting,
    file: Number,
    name: Texts,
    sheet: Text = "",
    all_sheets: Flag = False,
    encoding: Text = "",
    no_header: Flag = False,
    count_all: Flag = False,
) -> Response:
    """The field `role-0` says what the first of the columns in `name` is."""
    form = await visit.request.form()

    def named(role: str) -> tuple[str, ...]:
        return tuple(own for at, own in enumerate(name) if form.get(f"role-{at}") == role)

    if not named("text"):
        raise BushuError("Which column holds the text to read?")
    if named("date")[1:] or named("rating")[1:]:
        raise BushuError("Choose only one column for the date, and one for the rating.")
    chosen = Columns(
        named("text"), next(iter(named("date")), None), named("group"),
        next(iter(named("rating")), None), sheet or None, all_sheets, encoding or None, no_header,
        count_all,
    )  # fmt: skip
    await run_in_threadpool(visit.studio.choose_columns, visit.project, file, chosen)
    return notice(visit.request, location=visit.url("summary"))


@router.post("/files")
def add_file(visit: Visiting, file: UploadFile) -> Response:
    check_readable(file.file, file.filename or "")
    new = visit.project.add_file(file.file, file.filename or "")
    is_known = any(each.id == new for each in visit.files)
    notes = [("warning", Message("The project has that file already."))] * is_known
    return notice(visit.request, notes, location=visit.url("columns", file=new))


@router.post("/files/remove")
def remove_file(visit: Visiting, file: Number) -> Response:
    visit.project.remove_file(file)
    return notice(visit.request, location=visit.url("columns"))


def _roles(chosen: Columns) -> dict[str | None, str]:
    roles = {chosen.date: "date", chosen.rating: "rating"} | dict.fromkeys(chosen.groups, "group")
    return roles | dict.fromkeys(chosen.text, "text")
