"""A project's state, rows and next turn, as the page's data."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from bushu.core.messages import Wording
from bushu.core.translations import LANGUAGE_TAGS
from bushu.report.summary.wording import topic_name
from bushu.studio import evaluation as judging
from bushu.studio import evidence, filters, order
from bushu.studio.assignment import Categories
from bushu.studio.background import Background
from bushu.studio.labels import Labels
from bushu.studio.project import Project
from bushu.studio.rows import Rows
from bushu.studio.topics import Catch
from bushu.studio.workspace import Workspace

PAGE_ROWS = 50
_GROUPS_OFFERED = 500
Data = dict[str, Any]


def project_view(project: Project) -> Data:
    settings = project.settings()
    shown = {key: settings[key] for key in ("name", "file_name", "columns", "rows_version")}
    return shown | {"id": project.id, "path": str(project.path)}


def state_view(workspace: Workspace, wording: Wording) -> Data:
    rows, labels, analysing = workspace.rows, workspace.book.current(), workspace.analysing
    return project_view(workspace.project) | {
        "lang": LANGUAGE_TAGS[rows.lang],
        "texts": len(rows.draw_order),
        "own_topics": list(workspace.project.topics().items()),
        "analysis": {
            "is_possible": analysing.is_possible,
            "is_behind": analysing.is_behind,
            "key": analysing.key and str(hash(analysing.key)),
            "share": analysing.share,
            "seconds_left": None if math.isnan(analysing.seconds_left) else analysing.seconds_left,
            "problem": _problem(analysing.background, wording),
        },
        "revision": labels.revision,
        "last_action": labels.last_action,
        "multi_label": labels.multi_label,
        **_teaching(workspace, labels, wording),
    }


def _teaching(workspace: Workspace, labels: Labels, wording: Wording) -> Data:
    teaching, draw_order = workspace.teaching, workspace.rows.draw_order
    quality, has_model = teaching.quality(labels), teaching.predictions(labels) is not None
    given, totals = labels.given.counts(), teaching.outcome(labels).counts()
    reserve = order.reserved(draw_order)
    return {
        "categories": [
            {"id": own, "name": name, "labelled": given[own], "total": totals[own]}
            | {"quality": quality and _quality(quality.categories[own])}
            for own, name in labels.names.items()
        ],
        "retired": [
            {"id": each.id, "name": each.name, "merged_into": labels.successor(each.id)}
            for each in labels.categories.values()
            if not each.is_live
        ],
        "no_category": totals[None],
        "labelled": int(labels.given.answered.sum()),
        "skipped": int(labels.skipped.sum()),
        "checks": {
            "done": len(order.checks(draw_order, labels)),
            "left": len(reserve) - len(order.drawn(draw_order, labels)),
            "needed": judging.FEWEST_CHECKS,
            "good_f1": judging.GOOD_F1,
        },
        "quality": quality and {"rows": quality.rows, "accuracy": asdict(quality.accuracy)},
        "learning": {
            "has_model": has_model,
            "is_behind": teaching.background.is_busy,
            "suggested_at": teaching.suggested_at,
            "predicted_at": teaching.predicted_at,
            "problem": _problem(teaching.background, wording),
        },
    }


def _quality(own: judging.CategoryQuality) -> Data:
    return asdict(own) | {"f1": own.f1 and asdict(own.f1), "verdict": own.verdict}


def _problem(background: Background, wording: Wording) -> str | None:
    return wording.render(problem) if (problem := background.problem) else None


def turn_view(workspace: Workspace, only_checks: bool, row: int | None = None) -> Data | None:
    """The row to label: the next, or the one that is named."""
    labels, teaching = workspace.book.current(), workspace.teaching
    if row is None or not 0 <= row < len(workspace.rows):
        turn = teaching.next_turn(labels, only_checks)
    else:
        turn = order.Turn(row, order.is_check(workspace.rows.draw_order, labels, row))
    if turn is None:
        return None
    guess = teaching.guess(labels, turn.row)
    highlights = evidence.of_spans(guess.spans) if guess and guess.categories else []
    return _row(workspace.rows, turn.row, highlights) | {
        "is_check": turn.is_check,
        "given": _ids(labels.given[turn.row]),
        "guess": guess and {"categories": _ids(guess.categories), "confidence": guess.confidence},
    }


def rows_view(workspace: Workspace, wanted: filters.Filter, offset: int, wording: Wording) -> Data:
    labels, rows, understanding = (
        workspace.book.current(),
        workspace.rows,
        workspace.analysing.result,
    )
    found = filters.find(workspace, labels, wanted)
    page = found[offset : offset + PAGE_ROWS].tolist()
    highlights = evidence.highlights(workspace, labels, wanted, page)
    predictions = workspace.teaching.predictions(labels)
    held_out = workspace.teaching.held_out(labels) if wanted.by in ("check", "mistake") else {}

    def view(row: int) -> Data:
        sentiment, *sides = understanding.sides(row) if understanding else [None]
        topics = zip(understanding.topics if understanding else (), sides, strict=True)
        return _row(rows, row, highlights[row]) | {
            "sentiment": sentiment,
            "topics": [(topic, side) for topic, side in topics if side],
            "given": _ids(labels.given[row]),
            "predicted": predictions and _ids(predictions.categories[row]),
            "confidence": predictions and float(predictions.confidence[row]),
            "held_out": _ids(held_out.get(row)),
        }

    return {
        "count": len(found),
        "rows": list(map(view, page)),
        "page_rows": PAGE_ROWS,
        "topics": [
            (topic, wording.render(topic_name(topic)))
            for topic in (understanding.topics if understanding else ())
        ],
        "groups": rows.commonest_groups[:_GROUPS_OFFERED],
    }


def catch_view(rows: Rows, catch: Catch) -> Data:
    examples = [
        _row(rows, row, [(*span, "match") for span in clauses])
        for row, clauses in catch.examples.items()
    ]
    return {"tried": catch.tried, "caught": catch.caught, "examples": examples}


def _row(rows: Rows, row: int, highlights: Iterable[evidence.Highlight]) -> Data:
    return {
        "id": row,
        "number": int(rows.numbers[row]),
        "pieces": evidence.pieces(rows.texts[row], highlights),
        "group": rows.group_names[rows.groups[row]][:200],
        "day": rows.day(row),
    }


def _ids(categories: Categories | None) -> list[int] | None:
    return None if categories is None else sorted(categories)
