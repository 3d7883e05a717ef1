"""What must hold after any action, and after any undo, in whichever order they come."""

from collections.abc import Iterable

from bushu.analysis.codebook.layouts import Entry
from bushu.analysis.codebook.reading import checked_codebook
from bushu.analysis.codebook.topics import Codebook
from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message
from bushu.datasets.text.normalise import normalise
from bushu.studio import limits
from bushu.studio.errors import Conflict
from bushu.studio.storage.labels import Labels
from bushu.studio.storage.work import Work
from bushu.tables.label_lists import check_label_name
from bushu.tables.labels import label_key


def check_change(old: Work, new: Work) -> None:
    before, after = old.labels, new.labels
    if after is not before and after.lacks_a_category:
        raise built_upon()
    if (after.categories, after.multi_label) != (before.categories, before.multi_label):
        _check_categories(after)
    if new.every_topic is not old.every_topic:
        _check_topics(new)


def checked(entries: Iterable[Entry]) -> Codebook:
    """A fault is said to be in the topics, where the command would name a file."""
    try:
        return checked_codebook("", entries)
    except BushuError as error:
        places = dict.fromkeys(error.fields.keys() & {"source", "where"}, Message("Topics"))
        raise BushuError(error.message.template, **error.fields | places) from error


def built_upon() -> Conflict:
    return Conflict("A later step has changed the same thing, so this one stays as it is.")


def _check_categories(labels: Labels) -> None:
    """The names are those of a model's labels, so `bushu train` must tell them apart too."""
    for category in labels.categories:
        line = [category]
        while (into := labels.categories[line[-1]].merged_into) is not None:
            if into in line or into not in labels.categories:
                raise built_upon()
            line.append(into)
    if len(labels.names) > limits.MAX_CATEGORIES:
        raise BushuError(
            "That makes {count:,} categories, and a project may have {limit}.",
            count=len(labels.names),
            limit=limits.MAX_CATEGORIES,
        )
    keys = set()
    for name in labels.names.values():
        if not label_key(name):
            raise BushuError("{name} cannot be a category's name.", name=Listed([name]))
        if label_key(name) in keys:
            raise BushuError(
                "There is a category called {name} already. Rename one of them, or merge them.",
                name=Listed([name]),
            )
        keys.add(label_key(name))
        if labels.multi_label:
            check_label_name(name)


def _check_topics(work: Work) -> None:
    """The codebook must read back from its download as the same topics."""
    corrected = {topic for each in work.corrections.values() for topic, _ in each.topics}
    parents = {topic.parent for topic in work.topics.values()} - {None}
    if not corrected <= work.every_topic.keys() or not parents <= work.topics.keys():
        raise built_upon()
    keys = set()
    for topic in work.codebook:
        if normalise(topic.name) in keys:
            raise BushuError("There is a topic called {name} already.", name=Listed([topic.name]))
        keys.add(normalise(topic.name))
        if topic.is_sum and (topic.parent or topic.exceptions):
            raise BushuError(
                "{name} has no words of its own, so it cannot have exceptions or stand under "
                "another topic. Give it a word first.",
                name=Listed([topic.name]),
            )
    rows = [topic for topic in work.codebook if not topic.is_sum]
    entries = (Entry(None, t.name, [*t.words], [*t.exceptions], t.parent or "") for t in rows)
    read = checked(entries) if rows else Codebook()
    for topic in rows:
        if topic.name not in read.places or read[topic.name].parent != topic.parent:
            name = Listed([topic.parent or topic.name])
            raise BushuError("There is a topic called {name} already.", name=name)
