"""A topic, and the whole list of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from bushu.analysis.codebook.names import BUILT_IN
from bushu.datasets.text.normalise import normalise

Kind = Literal["built_in", "own", "found", "taught"]


class Topic(NamedTuple):
    """A built-in topic has its English name and no words. An own one with none is only a parent."""

    name: str
    kind: Kind = "own"
    words: tuple[str, ...] = ()
    # The column `except`.
    exceptions: tuple[str, ...] = ()
    parent: str | None = None
    # What else its count rests on, such as the model that taught it.
    basis: str = ""

    @property
    def is_sum(self) -> bool:
        """Whether it catches nothing by itself, and is only the sum of its children."""
        return self.kind in ("own", "found") and not self.words

    @property
    def rule(self) -> tuple[object, ...]:
        """Topics of one name and one rule catch the same clauses."""
        spellings = (frozenset(map(normalise, own)) for own in (self.words, self.exceptions))
        return (self.kind.replace("found", "own"), *spellings, self.basis)


@dataclass(frozen=True)
class Codebook:
    """Names are distinct, every parent is among the topics, and none is its own ancestor."""

    topics: tuple[Topic, ...] = ()

    @classmethod
    def of(cls, topics: Iterable[Topic]) -> "Codebook":
        """A parent with no row of its own gains one."""
        listed = list(topics)
        names = {topic.name for topic in listed}
        parents = {t.parent: t.kind for t in listed if t.parent and t.parent not in names}
        sums = (
            Topic(name, "found" if kind == "found" else "own") for name, kind in parents.items()
        )
        return cls((*listed, *sums))

    @classmethod
    def built_in(cls, names: Iterable[str] = BUILT_IN) -> "Codebook":
        return cls(tuple(Topic(name, "built_in") for name in names))

    def __iter__(self) -> Iterator[Topic]:
        return iter(self.topics)

    def __len__(self) -> int:
        return len(self.topics)

    def __getitem__(self, name: str) -> Topic:
        return self.topics[self.places[name]]

    @cached_property
    def places(self) -> dict[str, int]:
        """Each topic's index, by its name."""
        return {topic.name: at for at, topic in enumerate(self.topics)}

    def children(self, name: str) -> list[Topic]:
        return [topic for topic in self.topics if topic.parent == name]

    def ancestors(self, name: str) -> list[str]:
        """The parent first."""
        parent = self[name].parent
        return [] if parent is None else [parent, *self.ancestors(parent)]

    def descendants(self, name: str) -> list[str]:
        return [
            n for child in self.children(name) for n in (child.name, *self.descendants(child.name))
        ]
