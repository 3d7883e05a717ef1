"""One row as a page shows it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bushu.analysis.clauses.table import POLARITIES
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.mentions.codes import BY_PERSON
from bushu.studio.jobs.index import Analysis
from bushu.studio.storage.assignment import Categories
from bushu.studio.storage.correction_store import correction_state
from bushu.studio.storage.label_store import label_state
from bushu.studio.storage.row_store import read_cells
from bushu.studio.storage.work import StoredCorrection
from bushu.studio.web.highlights import Highlight, pieces
from bushu.studio.web.visit import Visit


class RowTopic(NamedTuple):
    id: int
    name: str
    polarity: str
    is_corrected: bool


class RowView:
    """`coded` holds the row at `place`. While there is no analysis, it is `None`."""

    def __init__(
        self,
        visit: Visit,
        row: int,
        highlights: Iterable[Highlight],
        cells: Sequence[str],
        coded: CodedTexts | None,
        place: int,
    ) -> None:
        self._visit, self._coded, self._place = visit, coded, place
        self.id, self.record = row, visit.rows.record(row)
        # A question that every row answers says nothing about one of them.
        answers = self.record.answers if visit.rows.questions[1:] else ()
        self.pieces = pieces(self.record.text, highlights, answers)
        shown = {"", *(answer.question for answer in answers)}
        pairs = zip(visit.rows.table(row).header, cells, strict=False)
        self.cells = [(heading, cell) for heading, cell in pairs if cell.strip() not in shown]
        self.correction = visit.work.corrections.get(row, StoredCorrection())
        self.is_corrected = row in visit.work.corrections
        self.correction_state = correction_state(visit.work, row, self.record.text)
        self.given = visit.work.labels.given[row]
        self.label_state = label_state(visit.work.labels, row, self.record.text)

    @property
    def predicted(self) -> Categories | None:
        predictions = self._visit.predictions
        return predictions.categories[self.id] if predictions else None

    @property
    def confidence(self) -> float:
        """A model is never certain, whatever rounding says."""
        predictions = self._visit.predictions
        return min(float(predictions.confidence[self.id]), 0.99) if predictions else 0

    @cached_property
    def left_out(self) -> str:
        if self._coded is not None:
            values, codes = self._coded.left_out
            return values[codes[self._place]]
        return self.record.left_out or ""

    @property
    def sentiment(self) -> str | None:
        if self._coded is None or self.left_out:
            return None
        return POLARITIES[self._coded.judged.text_polarity[self._place]]

    @cached_property
    def topics(self) -> list[RowTopic]:
        """Those of the codebook. The taught ones are the row's label."""
        if self._coded is None:
            return []
        analysis = self._visit.analysis
        codes, codebook = self._coded.codes, analysis.work.codebook
        own = codes.take(np.arange(*np.searchsorted(codes.record, [self._place, self._place + 1])))
        return [
            RowTopic(analysis.ids[name], name, POLARITIES[bits % 4], bool(bits & BY_PERSON))
            for topic, bits in zip(own.topic.tolist(), own.bits.tolist(), strict=True)
            if topic < len(codebook)
            for name in [codebook.topics[topic].name]
        ]

    @property
    def removed_topics(self) -> list[str]:
        topics = self._visit.work.topics
        return [topics[t].name for t, side in self.correction.topics if not side and t in topics]


def row_views(
    visit: Visit, highlights: Mapping[int, Iterable[Highlight]], analysis: Analysis | None = None
) -> list[RowView]:
    """Of the rows that are its keys. Only with `analysis` have they a sentiment and topics."""
    cells = read_cells(visit.project, list(highlights))
    coded, places = visit.rows.take(analysis.coded, highlights) if analysis else (None, {})
    return [
        RowView(visit, row, own, cells.get(row, ()), coded, places.get(row, 0))
        for row, own in highlights.items()
    ]
