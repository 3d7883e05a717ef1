"""The actions on the codebook. Corrections go by a topic's id, so they outlive its changes."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from bushu.analysis.codebook.layouts import Entry
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.core.errors import BushuError
from bushu.core.messages import Listed
from bushu.datasets.text.normalise import normalise
from bushu.studio.errors import Conflict
from bushu.studio.storage.consistency import checked
from bushu.studio.storage.correction_store import live_topic, put_topics, topics_said
from bushu.studio.storage.descriptions import Description
from bushu.studio.storage.names import check_topic_name, shown_names
from bushu.studio.storage.work import StoredTopic, Work
from bushu.studio.storage.work_store import Draft, Editor, action, fingerprint


class TopicStore(Editor):
    """`seen` is the `fingerprint` of the topic as the person saw it."""

    @action
    def add(self, draft: Draft, name: str, words: Sequence[str]) -> Description:
        return Description("add_topic", topic=add_topic(draft, name, words))

    @action
    def add_found(self, draft: Draft, topics: Sequence[Topic]) -> Description:
        for topic in topics:
            _check_unused(draft.work, topic.name)
        put_topics_by_name(draft, topics)
        return Description("add_topics", names=[topic.name for topic in topics])

    @action
    def extend(
        self, draft: Draft, topic: int, words: Sequence[str], are_exceptions: bool = False
    ) -> Description:
        extend_topic(draft, topic, words, are_exceptions)
        kind = "add_exceptions" if are_exceptions else "add_words"
        return Description(kind, topic=draft.work.topics[topic].name, names=list(words))

    @action
    def drop(self, draft: Draft, topic: int, word: str, is_exception: bool = False) -> Description:
        old = live_topic(draft.work, topic)
        if is_exception:
            _put(draft, topic, old._replace(exceptions=_without(old.exceptions, [word])))
        else:
            _put_words(draft, topic, _without(old.words, [word]))
        kind = "drop_exception" if is_exception else "drop_word"
        return Description(kind, topic=old.name, names=[word])

    @action
    def rename(self, draft: Draft, topic: int, name: str, seen: str | None = None) -> Description:
        """A built-in topic is known by its name, so it goes under a heading of the new one."""
        old, name = _seen(draft.work, topic, seen), check_topic_name(name)
        _check_unused(draft.work, name, topic)
        if old.kind != "built_in":
            _put(draft, topic, old._replace(name=name))
        elif normalise(name) not in _spellings(old):
            _put(draft, topic, old._replace(parent=_create(draft, StoredTopic(name))))
            _drop_empty_heading(draft, old.parent, topic)
            return Description("nest_topic", topic=old.name, other=name)
        return Description("rename_topic", topic=old.name, other=name)

    @action
    def nest(
        self, draft: Draft, topic: int, parent: int | str | None, seen: str | None = None
    ) -> Description:
        """Under a topic, under a new heading of that name, or at the top."""
        old, name = _seen(draft.work, topic, seen), None
        if isinstance(parent, str):
            _check_unused(draft.work, name := check_topic_name(parent))
            parent = _create(draft, StoredTopic(name))
        elif parent is not None:
            name = live_topic(draft.work, parent).name
        _put(draft, topic, old._replace(parent=parent))
        if parent != old.parent:
            _drop_empty_heading(draft, old.parent, topic)
        if name is None:
            return Description("unnest_topic", topic=old.name)
        return Description("nest_topic", topic=old.name, other=name)

    @action
    def merge(
        self, draft: Draft, topic: int, into: int, rows: Collection[int], seen: str | None = None
    ) -> Description:
        """`rows` are those that have either topic now. They keep the merged one."""
        work = draft.work
        old, target = _seen(work, topic, seen), live_topic(work, into)
        if topic == into or target.name in work.codebook.descendants(old.name):
            raise BushuError("A topic cannot be merged into itself, or into one under it.")
        if "built_in" in (old.kind, target.kind):
            # A model has no words to join. Under the other, each text still counts once.
            _put(draft, topic, old._replace(parent=into))
            description = Description("nest_topic", topic=old.name, other=target.name)
        else:
            words = _joined(target.words, old.words)
            exceptions = _without(_joined(target.exceptions, old.exceptions), words)
            _put(draft, into, target._replace(words=words, exceptions=exceptions))
            _delete(draft, topic, heir=into)
            _merge_corrections(draft, topic, into, rows)
            description = Description("merge_topic", topic=old.name, other=target.name)
        if old.parent != into:
            _drop_empty_heading(draft, old.parent, topic)
        return description

    @action
    def split(
        self,
        draft: Draft,
        topic: int,
        words: Sequence[str],
        name: str,
        caught: Mapping[int, Collection[str | None]],
        seen: str | None = None,
    ) -> Description:
        """`caught` has each corrected row's words of the topic, and `None` for a topic under it."""
        old = _seen(draft.work, topic, seen)
        moved = tuple(word for word in old.words if word in words)
        if not moved:
            raise BushuError("Tick the words that the new topic takes.")
        _check_unused(draft.work, name := check_topic_name(name or moved[0]))
        new = _create(draft, StoredTopic(name, "own", moved, old.exceptions, old.parent))
        _put_words(draft, topic, _without(old.words, moved))
        for row in draft.work.corrections:
            said, own = topics_said(draft.work, row), set(caught.get(row, ()))
            if (topic, None) in said.items():
                # A row that is not about the whole is not about a part.
                put_topics(draft, row, said | {new: None})
            elif topic in said and own.intersection(moved):
                # A polarity goes with the words that it was given for.
                said[new] = said.pop(topic) if own.issubset(moved) else said[topic]
                put_topics(draft, row, said)
        return Description("split_topic", topic=old.name, other=name)

    @action
    def delete(self, draft: Draft, topic: int, seen: str | None = None) -> Description:
        old = _seen(draft.work, topic, seen)
        if not _delete(draft, topic, heir=old.parent):
            _drop_empty_heading(draft, old.parent, topic)
        return Description("delete_topic", topic=old.name)

    @action
    def replace(self, draft: Draft, codebook: Codebook, file_name: str) -> Description:
        for own, topic in draft.work.topics.items():
            draft.put("topics", own, topic._replace(is_deleted=True))
        put_topics_by_name(draft, codebook.topics)
        return Description("replace_codebook", names=[file_name])


def add_topic(draft: Draft, name: str, words: Sequence[str]) -> str:
    """As a row of a codebook: with no words, it is the built-in topic or is matched by its name."""
    name = check_topic_name(name or "".join(words[:1]))
    _check_unused(draft.work, name)
    (topic,) = checked([Entry(None, name, list(words), [], "")])
    _check_unused(draft.work, topic.name)
    put_topics_by_name(draft, [topic])
    return topic.name


def extend_topic(draft: Draft, topic: int, words: Sequence[str], are_exceptions: bool) -> None:
    old = live_topic(draft.work, topic)
    if not words:
        raise BushuError("Give at least one word.")
    if are_exceptions:
        _put_words(draft, topic, _without(old.words, words), _joined(old.exceptions, words))
    elif old.kind == "built_in":
        # Words would replace the model. In a topic under it, they add to it.
        name = check_topic_name(words[0])
        _check_unused(draft.work, name)
        _create(draft, StoredTopic(name, "own", tuple(words), (), topic))
    else:
        _put_words(draft, topic, _joined(old.words, words), _without(old.exceptions, words))


def put_topics_by_name(draft: Draft, topics: Sequence[Topic]) -> None:
    """A name that the project has had keeps its id, and so its corrections."""
    ids = dict(draft.work.topic_ids)
    for name, kind, words, exceptions, *_ in topics:
        ids[name] = _create(draft, StoredTopic(name, kind, words, exceptions))
    for name, kind, words, exceptions, parent, _ in topics:
        stored = StoredTopic(name, kind, words, exceptions, ids.get(parent or ""))
        draft.put("topics", ids[name], stored)


def _create(draft: Draft, topic: StoredTopic) -> int:
    earlier = {each.name: own for own, each in draft.work.every_topic.items()}
    own = (earlier | draft.work.topic_ids).get(topic.name) or draft.new_id("topics")
    draft.put("topics", own, topic)
    return own


def _seen(work: Work, topic: int, seen: str | None) -> StoredTopic:
    if seen not in (None, fingerprint(live_topic(work, topic))):
        raise Conflict("This topic has changed since it was shown. Look at it again.")
    return live_topic(work, topic)


def _put(draft: Draft, topic: int, new: StoredTopic) -> None:
    """A found topic that a person changes becomes their own."""
    if new != draft.work.topics[topic]:
        draft.put("topics", topic, new._replace(kind="own") if new.kind == "found" else new)


def _put_words(
    draft: Draft, topic: int, words: tuple[str, ...], exceptions: tuple[str, ...] | None = None
) -> None:
    old = draft.work.topics[topic]
    if old.words and not words and not draft.work.codebook.children(old.name):
        raise BushuError("A topic needs at least one word. Delete or rename the topic instead.")
    exceptions = old.exceptions if exceptions is None else exceptions
    _put(draft, topic, old._replace(words=words, exceptions=exceptions))


def _delete(draft: Draft, topic: int, heir: int | None) -> bool:
    """The topics under it go to `heir`. Gives whether there were any."""
    draft.put("topics", topic, draft.work.topics[topic]._replace(is_deleted=True))
    children = {own: each for own, each in draft.work.topics.items() if each.parent == topic}
    for own, child in children.items():
        draft.put("topics", own, child._replace(parent=heir))
    return bool(children)


def _drop_empty_heading(draft: Draft, heading: int | None, leaving: int) -> None:
    topics = draft.work.topics
    is_empty = all(each.parent != heading for own, each in topics.items() if own != leaving)
    if heading is not None and topics[heading].is_sum and is_empty:
        draft.put("topics", heading, topics[heading]._replace(is_deleted=True))


def _merge_corrections(draft: Draft, topic: int, into: int, rows: Collection[int]) -> None:
    for row in draft.work.corrections:
        said = topics_said(draft.work, row)
        if not (polarities := [said.pop(own) for own in (into, topic) if own in said]):
            continue
        if any(polarities) or row not in rows:
            said[into] = next(filter(None, polarities), None)
        put_topics(draft, row, said)


def _check_unused(work: Work, name: str, own: int | None = None) -> None:
    if any(normalise(name) in _spellings(t) for other, t in work.topics.items() if other != own):
        raise BushuError("There is a topic called {name} already.", name=Listed([name]))


def _spellings(topic: StoredTopic) -> set[str]:
    return set(map(normalise, shown_names(topic.name)))


def _joined(first: Iterable[str], second: Iterable[str]) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for word in [*first, *second]:
        spellings.setdefault(normalise(word), word)
    return tuple(spellings.values())


def _without(words: Iterable[str], dropped: Iterable[str]) -> tuple[str, ...]:
    keys = set(map(normalise, dropped))
    return tuple(word for word in words if normalise(word) not in keys)
