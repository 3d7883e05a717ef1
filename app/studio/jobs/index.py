"""A project's analysis in memory. It follows a person's work without running any model."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.mentions.coded import CodedTexts, Correction, Mask
from bushu.analysis.records.record import Records
from bushu.analysis.records.sampling import sample_records
from bushu.analysis.summary.adding import recount
from bushu.analysis.summary.filters import Filter, select
from bushu.analysis.summary.results import Check, Summary
from bushu.analysis.summary.summarise import summarise
from bushu.analysis.summary.tally import Tally
from bushu.studio.jobs.batches import Batches
from bushu.studio.jobs.checks import CountCheck, rule_digest
from bushu.studio.jobs.learning import Predictions, outcome
from bushu.studio.jobs.memory import release_freed_memory
from bushu.studio.jobs.narrowing import EVERY_ROW, Narrowing
from bushu.studio.jobs.packed_clauses import PackedClauses
from bushu.studio.jobs.rows import Rows
from bushu.studio.storage.names import shown_names
from bushu.studio.storage.work import StoredCheck, Work
from bushu.tables.detect.names import unused_names

T = TypeVar("T")
# From names alone, a model guesses well enough to speed up labelling, but not to be counted.
FEWEST_LABELS = 10


class AnalysisIndex:
    """Safe to share between threads. Each step keeps its latest result."""

    def __init__(self, rows: Rows, clauses: PackedClauses) -> None:
        self.rows, self.clauses = rows, clauses
        self.batches = Batches(rows.records, clauses)
        self._matched = self.code(Codebook())
        self._latest: dict[str, tuple[object, Any]] = {}
        self._lock = threading.RLock()

    def at(self, work: Work, predictions: Predictions | None) -> "Analysis":
        return Analysis(self, work, predictions)

    def kept(self, name: str, key: object, make: Callable[[], T]) -> T:
        with self._lock:
            if name not in self._latest or self._latest[name][0] != key:
                # The old result goes first, so that the two never take memory at once.
                self._latest.pop(name, None)
                self._latest[name] = key, make()
                release_freed_memory()
            return self._latest[name][1]

    def code(self, codebook: Codebook) -> CodedTexts:
        return CodedTexts(self.rows.records, self.clauses, codebook, self.batches.find(codebook))

    def matched(self, codebook: Codebook) -> CodedTexts:
        with self._lock:
            if codebook != self._matched.codebook:
                # All that was counted under the old codebook goes first.
                self._latest.clear()
                self._matched = self.batches.rematched(self._matched, codebook)
            return self._matched

    def sample(self) -> tuple[Records, Clauses]:
        """What the command finds topics in."""
        sample, _ = sample_records([self.rows.records])
        chosen = {(record.source, record.row) for record in sample.items}
        records = enumerate(self.rows.records.items)
        places = [at for at, record in records if (record.source, record.row) in chosen]
        return sample, self._matched.take(places).clauses

    def corrections(self, work: Work) -> dict[int, Correction]:
        return {
            int(self.rows.places[row]): Correction(sentiment, said, is_counted)
            for row, (sentiment, topics, is_counted) in work.corrections.items()
            if row in self.rows
            for said in [{work.topics[t].name: side for t, side in topics if t in work.topics}]
            if sentiment or said or is_counted
        }


@dataclass
class _Counted:
    """A tally, and the texts that it is a tally of."""

    tally: Tally
    coded: CodedTexts


@dataclass(frozen=True, eq=False)
class Analysis:
    """The analysis under one state of a person's work, and of the model that they taught."""

    index: AnalysisIndex
    work: Work
    predictions: Predictions | None

    @cached_property
    def taught_names(self) -> dict[int, str]:
        """Each category's name as a topic, once a model that has seen labels gives it to rows."""
        labels = self.work.labels
        is_taught = self.predictions and labels.given.answered.sum() >= FEWEST_LABELS
        names = labels.names if is_taught else {}
        taken = [shown for topic in self.work.codebook.places for shown in shown_names(topic)]
        unused = unused_names(list(names.values()), taken)
        return dict(zip(names, unused, strict=True))

    @cached_property
    def ids(self) -> dict[str, int]:
        """Of each topic. A taught one has its category's, with a minus sign."""
        return self.work.topic_ids | {name: -own for own, name in self.taught_names.items()}

    @cached_property
    def uncorrected(self) -> CodedTexts:
        index, work = self.index, self.work
        matched = index.matched(work.codebook)

        def with_taught() -> CodedTexts:
            given = outcome(work.labels, self.predictions)
            taught = {n: given.having(own)[index.rows.ids] for own, n in self.taught_names.items()}
            topics = (Topic(name, "taught", basis=work.labels.lesson) for name in taught)
            return replace(matched, codebook=Codebook((*work.codebook, *topics)), taught=taught)

        key = matched, self.predictions, self.predictions and work.labels.lesson
        return index.kept("uncorrected", key, with_taught)

    @cached_property
    def coded(self) -> CodedTexts:
        """Ask for the topics of a batch or of a few records. Those of all take too much memory."""
        return replace(self.uncorrected, corrections=self.index.corrections(self.work))

    @cached_property
    def is_uncovered(self) -> Mask:
        """No topic of the codebook has it. With one category a text, a taught one always does."""
        return self.coded.is_counted & ~self.has_topic[:, : len(self.work.codebook)].any(axis=1)

    @cached_property
    def has_topic(self) -> Mask:
        """`(records, topics)`."""
        return self._corrected(self._by_rule, _has_topic)

    def meeting(self, filters: Sequence[Filter], question: str | None) -> Mask:
        """The records that meet all of them, by their answers to that question if there is one."""

        def test(coded: CodedTexts) -> Mask:
            answers = replace(coded, question=question)
            return np.logical_and.reduce([select(answers, each) for each in filters])

        return self._corrected(self._tested("meeting", (filters, question), test), test)

    def rows_of(self, name: str) -> NDArray[np.intp]:
        """The ids of a topic's rows."""
        return self.index.rows.ids[self.has_topic[:, self.coded.codebook.places[name]]]

    def check(self, name: str) -> CountCheck:
        """It samples what the rule gives, since the rows that a person corrected are not random."""
        codebook, stored = self.coded.codebook, self.work.checks.get(self.ids[name], StoredCheck())
        rows = self.index.rows.ids[self._by_rule[:, codebook.places[name]]]
        return CountCheck(rule_digest(codebook, name), rows, stored)

    @cached_property
    def checks(self) -> dict[str, CountCheck]:
        """Those that have been begun."""
        return {name: self.check(name) for name, own in self.ids.items() if own in self.work.checks}

    def summary(self, narrowing: Narrowing = EVERY_ROW) -> Summary:
        is_whole = narrowing == EVERY_ROW
        # A check speaks of all a topic's rows. Of a part, it can only warn that it failed.
        checks = {n: c for n, c in self.checks.items() if c.is_done and (is_whole or c.is_failed)}
        standing = self._failed_earlier() | checks
        results = {name: (check.right, len(check.sample)) for name, check in standing.items()}

        def make() -> Summary:
            summary = summarise(self._tally(narrowing), self.work.measure, results)
            return self._with_estimates(summary, checks) if is_whole else summary

        key = self.uncorrected, self.coded.corrections, narrowing, self.work.measure, results
        return self.index.kept(f"summary {is_whole}", key, make)

    def _failed_earlier(self) -> dict[str, CountCheck]:
        """A file that joins reopens a check. Until it is finished again, a failure stands."""
        rows, failed = self.index.rows, {}
        for name, check in self.checks.items():
            parts = (
                replace(check, rows=check.rows[rows.places[check.rows] < table.stop])
                for table in reversed(rows.tables)
            )
            last = None if check.is_done else next((part for part in parts if part.is_done), None)
            if last and last.is_failed:
                failed[name] = last
        return failed

    @property
    def _by_rule(self) -> Mask:
        return self._tested("by rule", None, _has_topic)

    def _tested(self, name: str, key: object, test: Callable[[CodedTexts], Mask]) -> Mask:
        """Of every record without its correction, so that it outlasts the next one."""
        batches = self.index.batches.of(self.uncorrected)
        return self.index.kept(
            name, (self.uncorrected, key), lambda: np.concatenate([test(b) for _, b in batches])
        )

    def _corrected(self, tested: Mask, test: Callable[[CodedTexts], Mask]) -> Mask:
        if places := sorted(self.coded.corrections):
            tested = tested.copy()
            tested[places] = test(self.coded.take(places))
        return tested

    def _tally(self, narrowing: Narrowing) -> Tally:
        coded = replace(self.coded, question=narrowing.question)
        among = narrowing.mask(coded.records)

        def count() -> _Counted:
            tally = Tally(coded.codebook, self.index.rows.columns)
            tally.sources.numbers([table.source for table in self.index.rows.tables])
            for span, batch in self.index.batches.of(coded):
                tally.add(batch, among[span])
            return _Counted(tally, coded)

        name, key = f"tally {narrowing == EVERY_ROW}", (self.uncorrected, narrowing)
        counted = self.index.kept(name, key, count)
        if counted.coded.corrections != coded.corrections:
            recount(counted.tally, counted.coded, coded, among)
            counted.coded = coded
        return counted.tally

    def _with_estimates(self, summary: Summary, checks: Mapping[str, CountCheck]) -> Summary:
        def estimate(name: str) -> Check:
            rows = self.rows_of(name)
            return checks[name].estimate(len(rows), len(np.setdiff1d(rows, checks[name].rows)))

        topics = [
            replace(each, check=estimate(each.topic)) if each.topic in checks else each
            for each in summary.topics
        ]
        return replace(summary, topics=topics)


def _has_topic(coded: CodedTexts) -> Mask:
    found = np.zeros((len(coded), len(coded.codebook)), bool)
    found[coded.codes.record, coded.codes.topic] = True
    return found
