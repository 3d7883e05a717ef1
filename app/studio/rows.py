"""A project's rows in memory, by column, where a filter can go over them at once."""

from array import array
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.tally import group_key
from bushu.datasets.text.normalise import ScriptFolding, chinese_folding, normalise_all
from bushu.studio.project import Project

NO_DAY, UNREAD_DAY = 0, -1
_ROWS_AT_ONCE = 2_000


@dataclass(frozen=True, eq=False)
class Rows:
    """A row's id is its place in each list and array."""

    lang: str
    texts: list[str]
    numbers: NDArray[np.int32]
    group_names: list[str]
    groups: NDArray[np.int32]  # places in `group_names`
    days: NDArray[np.int32]  # ordinals, `NO_DAY` or `UNREAD_DAY`
    # The ids of the rows that have a text, in one random order.
    draw_order: NDArray[np.intp]

    @classmethod
    def of(cls, project: Project) -> "Rows":
        texts: list[str] = []
        facts = array("i")
        ordinal = cache(lambda day: date.fromisoformat(day).toordinal())
        names: dict[str, int] = {}
        for row in project.rows():
            texts.append(row.text)
            day = ordinal(row.day) if row.day else UNREAD_DAY if row.is_date_unread else NO_DAY
            group = names.setdefault(row.group, len(names))
            facts.extend((row.number, group, day, -1 if row.draw is None else row.draw))
        numbers, groups, days, draws = np.array(facts, np.int32).reshape(-1, 4).T.copy()
        order = np.argsort(draws)[(draws < 0).sum() :]
        return cls(project.settings()["lang"], texts, numbers, list(names), groups, days, order)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def has_text(self) -> NDArray[np.bool_]:
        return np.bincount(self.draw_order, minlength=len(self)) > 0

    @cached_property
    def searchable(self) -> list[str]:
        batches = (self.texts[at : at + _ROWS_AT_ONCE] for at in range(0, len(self), _ROWS_AT_ONCE))
        return [text for batch in batches for text in self.fold(batch)]

    @cached_property
    def commonest_groups(self) -> list[str]:
        """One spelling of each."""
        names: dict[str, str] = {}
        for place in np.argsort(-np.bincount(self.groups), kind="stable").tolist():
            names.setdefault(group_key(self.group_names[place]), self.group_names[place])
        return [name for key, name in names.items() if key]

    def fold(self, texts: list[str]) -> list[str]:
        """Without the width, case and script, which a search should not mind."""
        return _folding(self.lang).apply(normalise_all(texts))

    def in_group(self, name: str) -> NDArray[np.bool_]:
        key = group_key(name)
        return np.array([group_key(each) == key for each in self.group_names])[self.groups]

    def day(self, row: int) -> date | None:
        return date.fromordinal(self.days[row]) if self.days[row] > NO_DAY else None


def _folding(lang: str) -> ScriptFolding:
    return chinese_folding() if lang == "zh" else ScriptFolding()
