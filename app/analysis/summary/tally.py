"""All that a summary needs to know of any number of rows, in bounded memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bushu.analysis.clauses.polarity import SURE
from bushu.analysis.clauses.table import NEGATIVE, NEUTRAL, POLARITIES, POSITIVE
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.mentions.coded import CodedTexts, Mask
from bushu.analysis.mentions.codes import REQUEST, Codes
from bushu.analysis.mentions.matching import BY_MODEL, words_of
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.records.record import LEFT_OUT, Categorical, group_key
from bushu.analysis.summary import counts, periods
from bushu.analysis.summary.counts import Cells, CrossCounts, Integers, topic_column
from bushu.analysis.summary.ratings import RatingTally
from bushu.analysis.summary.samples import LONGEST_CLAUSE, ClausePool, Sample
from bushu.core.errors import BushuError
from bushu.core.messages import Option
from bushu.core.values import without_invisible

MAX_GROUPS = 10_000
# How many clauses are kept of each kind, for each topic or for none.
SAMPLE_SIZES = {
    "negative": 300,
    "positive": 60,
    "neutral": 60,
    "request": 60,
    "unexplained": 10_000,
    "background": 4_000,
}
# The columns of `Tally.marks`.
TOPIC_MARKS = (*POLARITIES, "request")


class Tally:
    """Counts of rows, overall, by group and by day, and samples of clauses to quote.

    It knows nothing of files or models. A parent is counted twice over: with its children, and by
    its own rule alone, under its index plus the number of topics. That second count is what
    remains of it when analyses whose found topics differ are added up.
    """

    def __init__(self, codebook: Codebook, columns: ColumnNames | None = None) -> None:
        self.codebook, self.columns = codebook, columns or ColumnNames()
        self.dropped_topics: set[str] = set()
        self.langs: Counter[str] = Counter()
        # Rows by what holds of them, or by why they are left out.
        self.rows: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        # For each reason, the source, row and text of the first row left out.
        self.examples: dict[str, tuple[str, int, str]] = {}
        self.marks = np.zeros((2 * len(codebook), len(TOPIC_MARKS)), np.int64)
        self.words: Counter[tuple[str, str]] = Counter()
        self.whole, self.sources, self.questions = CrossCounts(), CrossCounts(), CrossCounts()
        self.whole.numbers([""])
        self.by: defaultdict[str, CrossCounts] = defaultdict(CrossCounts)
        # Rows by column, group's key and spelling.
        self.spellings: Counter[tuple[str, str, str]] = Counter()
        self.samples: dict[tuple[str | None, str], Sample] = {}
        self.ratings = RatingTally(len(codebook))

    def sample(self, topic: str | None, kind: str) -> Sample:
        if (topic, kind) not in self.samples:
            # Phrases are counted by row, so their sample keeps a text that several rows have.
            is_distinct = kind not in ("unexplained", "background")
            self.samples[topic, kind] = Sample(SAMPLE_SIZES[kind], is_distinct)
        return self.samples[topic, kind]

    def add(self, coded: CodedTexts, among: Mask | None = None) -> None:
        """Count a batch, or only some of its records. After a correction, `recount` is quicker."""
        among = np.ones(len(coded), bool) if among is None else among
        kept = coded.is_counted & among
        self._add_rows(coded, kept)
        self.add_left_out(coded, among)
        self._add_topics(coded, kept)
        self._add_cells(coded, kept)
        self._add_samples(coded, kept & ~coded.records.is_copy, kept)
        self.ratings.add(coded, kept)

    def check_groups(self) -> None:
        for name, table in self.by.items():
            if len(table.groups) > MAX_GROUPS:
                raise BushuError(
                    "The column {name!r} has over {limit:,} different values, too many to "
                    "compare. Give {option} a column of products, shops or the like.",
                    name=name,
                    limit=MAX_GROUPS,
                    option=Option("by"),
                )

    def _add_rows(self, coded: CodedTexts, kept: Mask) -> None:
        self.langs.update(dict(_counted(coded.records.langs, kept)))
        self.rows.update(
            dict(_counted(Categorical([*POLARITIES], coded.judged.text_polarity.astype(int)), kept))
        )
        for mark in ("unexplained", "request", "unfamiliar", "corrected"):
            self.rows[mark] += int((getattr(coded, f"is_{mark}") & kept).sum())

    def add_left_out(self, coded: CodedTexts, among: Mask) -> None:
        for reason, count in _counted(coded.left_out, among):
            if reason:
                self.left_out[reason] += count
            if reason in LEFT_OUT and reason not in self.examples:
                record = coded.records.items[int((coded.left_out.equals(reason) & among).argmax())]
                self.examples[reason] = record.source, record.row, record.text[: 2 * LONGEST_CLAUSE]

    def _add_topics(self, coded: CodedTexts, kept: Mask) -> None:
        codes = self._codes(coded, kept)
        places = codes.topic * len(TOPIC_MARKS) + codes.polarity
        self.marks += np.bincount(places, minlength=self.marks.size).reshape(self.marks.shape)
        np.add.at(self.marks[:, -1], codes.topic[codes.bits & REQUEST > 0], 1)
        mentions = coded.counted_mentions
        records = coded.clauses.record[mentions.clause]
        keys = (mentions.topic << 16 | mentions.word) << 32 | records
        caught, _ = np.unique_counts(keys[kept[records] & (mentions.word != BY_MODEL)])
        keys, texts = np.unique_counts(caught >> 32)
        for key, count in zip(keys.tolist(), texts.tolist(), strict=True):
            word = words_of(self.codebook, key >> 16)[key & 0xFFFF]
            self.words[self.codebook.topics[key >> 16].name, word] += count

    def _codes(self, coded: CodedTexts, kept: Mask) -> Codes:
        parents = [self.codebook.places[t.parent] for t in self.codebook if t.parent is not None]
        own = coded.own_codes.take(np.isin(coded.own_codes.topic, parents))
        own = own._replace(topic=own.topic + len(self.codebook))
        pairs: Iterator[tuple[Any, Any]] = zip(coded.codes, own, strict=True)
        codes = Codes(*(np.append(*pair) for pair in pairs))
        return codes.take(kept[codes.record])

    def _cells(self, coded: CodedTexts, kept: Mask) -> tuple[Integers, Cells]:
        """A cell for each thing that holds of a record, in group 0, and that record."""
        codes = self._codes(coded, kept)
        faults = codes.take(codes.is_complaint)
        parts = [
            (np.flatnonzero(kept), counts.TEXTS),
            (np.flatnonzero(kept & coded.is_complaint), counts.COMPLAINTS),
            (np.flatnonzero(kept & coded.is_uncoded), counts.UNCODED),
            (codes.record, topic_column(codes.topic, False)),
            (faults.record, topic_column(faults.topic, True)),
        ]
        rows = np.concatenate([own for own, _ in parts])
        columns = np.concatenate([np.broadcast_to(column, len(own)) for own, column in parts])
        is_copy, ones = coded.records.is_copy[rows].astype(np.int64), np.ones_like(rows)
        return rows, Cells(ones - 1, coded.records.days[rows], is_copy, columns, ones)

    def _add_cells(self, coded: CodedTexts, kept: Mask) -> None:
        records, (rows, cells) = coded.records, self._cells(coded, kept)
        self.whole.add(cells)
        days = periods.coarsened(records.days)
        cells = cells._replace(day=days[rows])
        numbers = self.sources.numbers(records.sources.values)
        self.sources.add(cells._replace(group=numbers[records.sources.codes[rows]]))
        for name, groups in records.groups.items():
            table, numbers = self.by[name], np.full(len(groups.values), -1)
            sizes = np.bincount(groups.codes[kept], minlength=len(groups.values))
            for at in np.flatnonzero(sizes).tolist():
                if key := group_key(groups.values[at]):
                    spelling = " ".join(without_invisible(groups.values[at]).split())
                    self.spellings[name, key, spelling] += int(sizes[at])
                    numbers[at] = table.groups.setdefault(key, len(table.groups))
            grouped = cells._replace(group=numbers[groups.codes[rows]])
            table.add(grouped.take(grouped.group >= 0))
            self.check_groups()
        for question in records.answers[2].values if coded.question is None else []:
            answers = replace(coded, question=question)
            rows, cells = self._cells(answers, kept & answers.is_counted)
            (number,) = self.questions.numbers([question])
            self.questions.add(cells._replace(group=cells.group + number, day=days[rows]))

    def _add_samples(self, coded: CodedTexts, quotable: Mask, kept: Mask) -> None:
        clauses, codes, pool = coded.judged, coded.own_codes, ClausePool(coded)
        is_counted = coded.is_clause_counted & kept[clauses.record]
        is_unexplained = is_counted & coded.is_clause_unexplained
        is_bare = clauses.is_request & is_counted & quotable[clauses.record]
        is_bare[coded.counted_mentions.clause] = False
        with_no_topic = {
            "unexplained": is_unexplained,
            "background": is_counted & ~is_unexplained,
            "request": is_bare,
        }
        for kind, chosen in with_no_topic.items():
            own = np.flatnonzero(chosen)
            pool.fill([self.sample(None, kind)], np.zeros_like(own), own)

        mentions = coded.counted_mentions
        mentions = mentions.take(quotable[clauses.record[mentions.clause]])
        of_topic = codes.polarity[np.searchsorted(codes.pairs, coded.pairs_of(mentions))]
        pairs = [(mentions.clause, mentions.topic, of_topic), *_clauses_of_taught(coded, quotable)]
        clause, topic, of_topic = map(np.concatenate, zip(*pairs, strict=True))
        polarity, of_text = clauses.polarity[clause], clauses.text_polarity[clauses.record[clause]]
        # Against the rest of its text, a clause must be surer of its side to be quoted.
        is_sure = ~clauses.is_unsure[clause] & (of_topic & polarity > 0)
        is_sure &= (of_text == polarity) | (clauses.confidence[clause] >= SURE)
        kinds = {
            "negative": is_sure & (polarity == NEGATIVE),
            "positive": is_sure & (polarity == POSITIVE),
            "neutral": (polarity == NEUTRAL) | clauses.is_unsure[clause],
            "request": clauses.is_request[clause],
        }
        for kind, chosen in kinds.items() if clause.size else []:
            samples = [self.sample(name, kind) for name in self.codebook.places]
            pool.fill(samples, topic[chosen], clause[chosen])


def _clauses_of_taught(coded: CodedTexts, kept: Mask) -> Iterator[tuple[Integers, ...]]:
    """A classifier labels a whole text, so any clause of it may be quoted."""
    for name in coded.taught:
        codes = coded.own_codes.take(coded.own_codes.topic == coded.codebook.places[name])
        owners = coded.clauses.record
        clauses = np.flatnonzero(
            coded.is_clause_counted & (coded.having(codes.record) & kept)[owners]
        )
        own = codes.take(np.searchsorted(codes.record, owners[clauses]))
        yield clauses, own.topic, own.polarity.astype(np.int64)


def _counted(column: Categorical, chosen: Mask) -> Iterator[tuple[str, int]]:
    sizes = np.bincount(column.codes[chosen], minlength=len(column.values)).tolist()
    totals: Counter[str] = Counter()
    for value, size in zip(column.values, sizes, strict=True):
        totals[value] += size
    return ((value, size) for value, size in totals.items() if size)
