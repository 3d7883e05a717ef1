"""What `bushu.analyze` returns."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bushu.analysis.codebook.names import topic_name
from bushu.analysis.mentions.columns import Measure
from bushu.analysis.summary import storing
from bushu.analysis.summary.adding import added
from bushu.analysis.summary.results import Subset, Summary
from bushu.analysis.summary.summarise import summarise
from bushu.analysis.summary.tally import Tally
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Option, Wording
from bushu.core.translations import wording
from bushu.report.summary import terms
from bushu.report.summary.opening import opening
from bushu.report.summary.plain import summary_dict
from bushu.report.summary.writing import write_summary

if TYPE_CHECKING:
    import pandas as pd

_PICKLE_VERSION = 2
_SHARES = ["complaints", "share", "share_low", "share_high"]
_SIDES = ["mentions", "positive", "neutral", "negative", "mixed"]
_ABOUT = ["requests", "kind", "parent"]


class Analysis:
    """The rows that `bushu.analyze` read, and their summary. `str()` gives its opening sentences.

    It pickles. `a + b`, or `sum(analyses)`, is one summary of them all, and holds no rows. It keeps
    the topics that have the same rule in each, and names the others.

    Example:
        >>> first, second = (bushu.analyze(half) for half in (reviews[:100], reviews[100:]))
        >>> (first + second).to_dict()["texts"]
        240
    """

    def __init__(
        self,
        tally: Tally,
        measure: Measure,
        ui_lang: str | None,
        rows: Any = None,
        summary: Summary | None = None,
        stated: dict[str, Any] | None = None,
    ) -> None:
        self._tally, self._measure, self._ui_lang, self._rows = tally, measure, ui_lang, rows
        # What the first pickled analyses had found, which stays as they stated it.
        self._stated = stated
        if summary is not None:
            self._summary = summary

    def __reduce__(self) -> tuple[Any, ...]:
        plain = {"measure": self._measure, "ui_lang": self._ui_lang, "rows": self._rows}
        plain |= {"tally": storing.to_plain(self._tally), "stated": self._stated}
        return _unpickle, (_PICKLE_VERSION, plain)

    def __add__(self, other: "Analysis") -> "Analysis":
        if not isinstance(other, Analysis):
            return NotImplemented
        tally = added(self._tally, other._tally)
        return Analysis(tally, self._measure, self._ui_lang or other._ui_lang)

    def __radd__(self, other: int) -> "Analysis":
        return self if other == 0 else NotImplemented

    def __repr__(self) -> str:
        summary = self._summary
        return f"<Analysis of {summary.texts:,} texts, {summary.complaints:,} complaints>"

    def __str__(self) -> str:
        return "\n".join(map(self._wording.render, opening(self._summary)))

    @property
    def rows(self) -> "pd.DataFrame":
        """The table with its new columns. From a Polars DataFrame, it is one too."""
        if self._rows is None:
            raise BushuError(
                "The rows are held only by an analysis of one table with no {option}.",
                option=Option("output"),
            )
        return self._rows

    @property
    def summary(self) -> "pd.DataFrame":
        """A row for each topic, in the order of the ranking, with a typical quotation."""
        records = [
            [t.topic, self._wording.render(topic_name(t.topic)), t.complaints, t.share, *t.interval]
            + [getattr(t, side) for side in _SIDES]
            + [t.quotations[0].text if t.quotations else None]
            + [getattr(t, key) for key in _ABOUT]
            for t in self._summary.topics
        ]
        return _frame(records, ["topic", "name", *_SHARES, *_SIDES, "quotation", *_ABOUT])

    @property
    def groups(self) -> "pd.DataFrame":
        """A row for each group, with its complaints and its count of each topic.

        With several columns of groups, a last column `by` names each group's.
        """
        tables = self._summary.cross_tables
        frame = self._subsets("group", [(g.name, g) for table in tables for g in table.groups])
        if tables[1:]:
            frame["by"] = [table.by for table in tables for _ in table.groups]
        return frame

    @property
    def questions(self) -> "pd.DataFrame":
        """The same for each open question of a survey that has several."""
        return self._subsets("question", [(each.name, each) for each in self._summary.questions])

    @property
    def trend(self) -> "pd.DataFrame":
        """The same for each period that has texts."""
        return self._subsets("start", [(period.start, period) for period in self._summary.trend])

    def to_dict(self) -> dict[str, Any]:
        """The whole summary, as `--json` prints it.

        Example:
            >>> sorted(bushu.analyze(reviews).to_dict()["sentiment"])
            ['negative', 'neutral', 'positive']
        """
        return summary_dict(self._summary, self._ui_lang)

    def write_report(self, path: StrPath) -> None:
        """Write the summary as one file that needs no other.

        Args:
            path: An `.html` page, or an `.xlsx` workbook with charts.

        Example:
            >>> bushu.analyze(reviews, ui_lang="en").write_report("summary.html")
        """
        write_summary(path, self._summary, self._ui_lang)

    @cached_property
    def _summary(self) -> Summary:
        if self._stated is None:
            return summarise(self._tally, self._measure)
        return storing.as_stated(summarise(self._tally, unit=self._stated["period"]), self._stated)

    @property
    def _wording(self) -> Wording:
        return wording(terms.language(self._summary, self._ui_lang))

    def _subsets(self, key: str, subsets: Sequence[tuple[Any, Subset]]) -> "pd.DataFrame":
        topics = list(self._tally.codebook.places)
        records = [
            [name, s.texts, s.complaints, s.share, *s.interval]
            + [s.count(topic, self._measure) for topic in topics]
            for name, s in subsets
        ]
        return _frame(records, [key, "texts", *_SHARES, *(f"topic_{name}" for name in topics)])


def _unpickle(version: int, plain: dict[str, Any]) -> Analysis:
    """Stored pickles name this function, so it must never move."""
    if version > _PICKLE_VERSION:
        raise BushuError("A newer bushu made this analysis. Upgrade bushu to open it.")
    tally = storing.from_plain(plain["tally"])
    return Analysis(tally, plain["measure"], plain["ui_lang"], plain["rows"], None, plain["stated"])


def _frame(records: list[list[Any]], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(records, columns=columns)
