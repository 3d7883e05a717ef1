"""What `bushu.analyze` returns."""

from dataclasses import asdict
from datetime import date
from typing import TYPE_CHECKING, Any

from bushu.analysis.results import Subset, Summary
from bushu.analysis.summary import summarise
from bushu.analysis.tally import Tally
from bushu.core.errors import BushuError
from bushu.core.files import StrPath
from bushu.core.messages import Option, Wording
from bushu.core.translations import wording
from bushu.report.summary import wording as words
from bushu.report.summary.page import write_summary_page

if TYPE_CHECKING:
    import pandas as pd

_SHARES = ["complaints", "share", "share_low", "share_high"]
_SIDES = ["mentions", "positive", "neutral", "negative", "mixed"]


class Analysis:
    """The rows that `bushu.analyze` read, and their summary. `str()` gives its opening sentences.

    It pickles. `a + b`, or `sum(analyses)`, is one summary of them all, and holds no rows.

    Example:
        >>> first, second = (bushu.analyze(half) for half in (reviews[:100], reviews[100:]))
        >>> (first + second).to_dict()["texts"]
        240
    """

    def __init__(
        self, tally: Tally, ui_lang: str | None, rows: Any = None, facts: Summary | None = None
    ) -> None:
        self._tally, self._ui_lang, self._rows, self._summarised = tally, ui_lang, rows, facts

    def __add__(self, other: "Analysis") -> "Analysis":
        if not isinstance(other, Analysis):
            return NotImplemented
        return Analysis(self._tally + other._tally, self._ui_lang or other._ui_lang)

    def __radd__(self, other: int) -> "Analysis":
        return self if other == 0 else NotImplemented

    def __repr__(self) -> str:
        return f"<Analysis of {self._facts.texts:,} texts, {self._facts.complaints:,} complaints>"

    def __str__(self) -> str:
        return "\n".join(map(self._wording.render, words.opening(self._facts)))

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
        """A row for each topic, the most complained of first, with a typical complaint."""
        records = [
            [t.topic, self._name(t.topic), t.complaints, t.share, *t.interval]
            + [getattr(t, side) for side in _SIDES]
            + [t.quotations[0].text if t.quotations else None]
            for t in self._facts.topics
        ]
        return _frame(records, ["topic", "name", *_SHARES, *_SIDES, "quotation"])

    @property
    def groups(self) -> "pd.DataFrame":
        """A row for each value of `by`, with its complaints in all and of each topic."""
        return self._subsets("group", [(group.name, group) for group in self._facts.groups])

    @property
    def trend(self) -> "pd.DataFrame":
        """The same for each month or week that has texts."""
        return self._subsets("start", [(period.start, period) for period in self._facts.trend])

    def to_dict(self) -> dict[str, Any]:
        """The whole summary, as `--json` prints it.

        Example:
            >>> sorted(bushu.analyze(reviews).to_dict()["sentiment"])
            ['negative', 'neutral', 'positive']
        """
        facts, render = self._facts, self._wording.render
        plain = _plain(asdict(facts))
        for topic in plain["topics"]:
            topic["name"] = self._name(topic["topic"])
        for entry, finding in zip(plain["findings"], facts.findings, strict=True):
            entry["sentence"] = render(words.finding_sentence(facts, finding))
        return {
            "sentences": list(map(render, words.opening(facts))),
            **plain,
            "notes": list(map(render, words.notes(facts))),
        }

    def write_report(self, path: StrPath) -> None:
        """Write the summary as one page that needs no other file.

        Args:
            path: An HTML file.

        Example:
            >>> bushu.analyze(reviews, ui_lang="en").write_report("summary.html")
        """
        write_summary_page(path, self._facts, self._ui_lang)

    @property
    def _facts(self) -> Summary:
        if self._summarised is None:
            self._summarised = summarise(self._tally)
        return self._summarised

    @property
    def _wording(self) -> Wording:
        return wording(words.language(self._facts, self._ui_lang))

    def _name(self, topic: str) -> str:
        return self._wording.render(words.topic_name(topic))

    def _subsets(self, key: str, subsets: list[tuple[Any, Subset]]) -> "pd.DataFrame":
        topics = list(self._tally.topics)
        records = [
            [name, s.texts, s.complaints, s.share, *s.interval, *map(s.topics.get, topics)]
            for name, s in subsets
        ]
        return _frame(records, [key, "texts", *_SHARES, *(f"topic_{name}" for name in topics)])


def _frame(records: list[list[Any]], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(records, columns=columns)


def _plain(value: Any) -> Any:
    match value:
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
        case date():
            return value.isoformat()
    return value
