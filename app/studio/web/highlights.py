"""Texts cut into pieces, each with what it shows: a clause's side, a topic's word, a match."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from re import escape, finditer
from typing import NamedTuple

from bushu.analysis.clauses.table import NEGATIVE, NEUTRAL, POLARITIES
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.mentions.matching import word_spans
from bushu.analysis.records.record import Answer, Record
from bushu.analysis.summary.filters import Filter
from bushu.classify.results import Span
from bushu.datasets.text.normalise import MAX_CHARACTERS, origins
from bushu.studio.storage.row_store import fold

_MOST_MARKS = 50
# What an excerpt keeps on either side of its marks.
_MARGIN = 24


class Highlight(NamedTuple):
    """`kind` is a clause's polarity, `word` for a topic's, `for` for a model's, or `match`."""

    start: int
    end: int
    kind: str
    topic: str | None = None
    word: str | None = None


class Piece(NamedTuple):
    text: str
    kinds: str = ""
    # The word of a topic that it is, or is a part of.
    caught: Highlight | None = None
    # That of the answer which starts with it.
    question: str | None = None


def pieces(
    text: str, highlights: Iterable[Highlight], answers: Iterable[Answer] = ()
) -> list[Piece]:
    """The text in order, as far as a model reads."""
    shown, own, found = text[:MAX_CHARACTERS], list(highlights), []
    questions = {answer.start: answer.question for answer in answers}
    cuts = {0, len(shown), *questions, *(at for each in own for at in each[:2])}
    for start, end in pairwise(sorted(at for at in cuts if at <= len(shown))):
        over = [each for each in own if each.start <= start < each.end]
        kinds = " ".join(sorted({each.kind for each in over}))
        caught = next((each for each in over if each.topic), None)
        found.append(Piece(shown[start:end], kinds, caught, questions.get(start)))
    return found + [Piece("…")] * (len(text) > len(shown))


def excerpt(record: Record, words: Iterable[str]) -> list[Piece]:
    """The part of a text around the first of some words of a codebook."""
    text = record.text[:MAX_CHARACTERS]
    spans = sorted(span for word in words for span in word_spans(text, word, record.lang))
    first = spans[0][0] if spans else 0
    start, end = max(first - _MARGIN, 0), first + 2 * _MARGIN
    marks = (Highlight(a - start, b - start, "word") for a, b in spans if a < end)
    own = pieces(text[start:end], marks)
    return [Piece("…")] * (start > 0) + own + [Piece("…")] * (end < len(text))


def of_spans(spans: Iterable[Span]) -> list[Highlight]:
    return [Highlight(span.start, span.end, "for") for span in spans if span.weight > 0]


def of_matches(text: str, words: Sequence[str]) -> Iterator[Highlight]:
    """`words` are folded."""
    folded = fold([text])[0] if words else ""
    sources = origins(text) if any(word in folded for word in words) else []
    for word in words:
        for found in islice(finditer(escape(word), folded), _MOST_MARKS):
            yield Highlight(sources[found.start()][0], sources[found.end() - 1][1], "match")


def of_analysis(coded: CodedTexts, place: int, wanted: Filter) -> Iterator[Highlight]:
    """Why a record meets a filter. With no topic, the words of every topic are marked."""
    record, clauses = coded.records.items[place], coded.judged
    family: Collection[str] = coded.codebook.places
    if wanted.topic in coded.codebook.places:
        family = [wanted.topic, *coded.codebook.descendants(wanted.topic)]
    evidence = [each for each in coded.evidence(place) if each.topic in family][:_MOST_MARKS]
    for topic, start, end, word, _ in evidence:
        for a, b in word_spans(record.text[start:end], word, record.lang) if word else ():
            yield Highlight(start + a, start + b, "word", topic, word)
    spans = {(each.start, each.end) for each in evidence if each.origin != "person"}
    for at in clauses.of_record(place)[:_MOST_MARKS]:
        span, polarity = (int(clauses.start[at]), int(clauses.end[at])), clauses.polarity[at]
        if wanted.topic is not None:
            is_shown = span in spans
        elif wanted.phrase or wanted.mark == "unexplained":
            is_shown = coded.is_clause_unexplained[at]
        elif wanted.mark == "request":
            is_shown, polarity = clauses.is_request[at], NEUTRAL
        else:
            is_complaint = wanted.mark == "complaint" and polarity == NEGATIVE
            is_shown = is_complaint or (wanted.mark == POLARITIES[polarity] and polarity != NEUTRAL)
        if is_shown:
            yield Highlight(*span, POLARITIES[polarity])
