"""Texts cut into pieces, each with what it shows: a clause's side, a telling word, a match."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from bushu.analysis.analyser import sentiment_model
from bushu.classifier import Classifier
from bushu.classify.results import Span
from bushu.datasets.text.normalise import MAX_CHARACTERS, origins
from bushu.studio.filters import Filter, search_words
from bushu.studio.labels import Labels
from bushu.studio.learning import Predictions
from bushu.studio.rows import Rows
from bushu.studio.understanding import StoredClause
from bushu.studio.workspace import Workspace

# A start, an end, and a kind: a clause's side, `for` or `match`.
Highlight = tuple[int, int, str]
_MOST_MATCHES, _MOST_CLAUSES_EXPLAINED = 50, 6


def pieces(text: str, highlights: Iterable[Highlight]) -> list[tuple[str, str]]:
    """The text in order, each piece with the kinds that cover it, as far as a model reads."""
    shown, own = text[:MAX_CHARACTERS], list(highlights)
    cuts = {0, len(shown), *(min(at, len(shown)) for each in own for at in each[:2])}
    found = [
        (shown[a:b], " ".join(sorted({kind for start, end, kind in own if start <= a < end})))
        for a, b in pairwise(sorted(cuts))
    ]
    return found + [("…", "")] * (len(text) > len(shown))


def of_spans(spans: Iterable[Span], offset: int = 0) -> list[Highlight]:
    return [(offset + s.start, offset + s.end, "for") for s in spans if s.weight > 0]


def of_matches(rows: Rows, row: int, words: Sequence[str]) -> Iterator[Highlight]:
    text = rows.searchable[row] if words else ""
    sources = origins(rows.texts[row]) if any(word in text for word in words) else []
    for word in words:
        at = -len(word)
        for _ in range(_MOST_MATCHES):
            if (at := text.find(word, at + len(word))) < 0:
                break
            yield sources[at][0], sources[at + len(word) - 1][1], "match"


def highlights(
    workspace: Workspace, labels: Labels, wanted: Filter, page: Sequence[int]
) -> dict[int, list[Highlight]]:
    """Why each of these rows meets the filter."""
    rows = workspace.rows
    words = search_words(rows, wanted) + rows.fold([wanted.phrase] if wanted.phrase else [])
    found = {row: list(of_matches(rows, row, words)) for row in page}
    if wanted.category is not None or wanted.by or wanted.least_sure_first:
        more = _of_model(workspace, labels, page)
    else:
        more = _of_analysis(workspace, wanted, page)
    for row, highlight in more:
        found[row].append(highlight)
    return found


def _of_model(
    workspace: Workspace, labels: Labels, page: Sequence[int]
) -> Iterator[tuple[int, Highlight]]:
    if predictions := workspace.teaching.predictions(labels):
        # Where a person overrode the model, its reasons are not those of the label shown.
        agreed = [row for row in page if labels.given[row] in (None, predictions.categories[row])]
        explained = _classifier(predictions).explain([workspace.rows.texts[row] for row in agreed])
        for row, each in zip(agreed, explained, strict=True):
            yield from ((row, own) for own in of_spans(each.spans))


def _of_analysis(
    workspace: Workspace, wanted: Filter, page: Sequence[int]
) -> Iterator[tuple[int, Highlight]]:
    understanding, texts = workspace.analysing.result, workspace.rows.texts
    if understanding is None or {wanted.topic, wanted.mark, wanted.phrase, wanted.row} == {None}:
        return
    telling: list[tuple[int, StoredClause]] = []
    for row in page:
        clauses = [each for each in understanding.clauses_of(row) if _is_wanted(each, wanted)]
        if not clauses and wanted.topic is None:
            # The text as a whole takes a side that none of its clauses takes alone.
            side = understanding.sides(row)[0] or "neutral"
            clauses = [StoredClause(0, len(texts[row]), side, [])]
        yield from ((row, (each.start, each.end, each.side)) for each in clauses)
        telling += [(row, c) for c in clauses if c.side != "neutral"][:_MOST_CLAUSES_EXPLAINED]
    explained = sentiment_model(workspace.rows.lang).explain(
        [texts[row][each.start : each.end] for row, each in telling]
    )
    for (row, clause), each in zip(telling, explained, strict=True):
        if each.prediction.label == clause.side:
            yield from ((row, own) for own in of_spans(each.spans[:2], clause.start))


def _is_wanted(clause: StoredClause, wanted: Filter) -> bool:
    if wanted.topic is not None and wanted.topic not in clause.topics:
        return False
    if wanted.phrase is not None or wanted.mark == "unexplained":
        return clause.side == "negative" and not clause.topics
    if wanted.mark == "complaint":
        return clause.side == "negative"
    if wanted.mark == "mixed":
        return clause.side != "neutral"
    return wanted.mark is None or clause.side == wanted.mark


@lru_cache(maxsize=1)
def _classifier(predictions: Predictions) -> Classifier:
    return predictions.classifier()
