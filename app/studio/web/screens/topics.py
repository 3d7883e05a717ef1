"""The codebook: its topics and their words, each with the rows that it catches."""

from collections.abc import Callable

from fastapi import APIRouter, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter

from bushu.analysis.codebook.layouts import join_words, split_words
from bushu.analysis.codebook.reading import read_codebook
from bushu.analysis.codebook.topics import Topic
from bushu.core.errors import BushuError
from bushu.core.messages import Message
from bushu.report.summary.layout import topic_tree
from bushu.studio.jobs import discovery
from bushu.studio.storage.copies import on_disk
from bushu.studio.storage.correction_store import live_topic, topics_said
from bushu.studio.storage.names import check_topic_name
from bushu.studio.storage.topic_store import TopicStore, add_topic, extend_topic
from bushu.studio.storage.work_store import Action, fingerprint
from bushu.studio.web.fields import Flag, Number, Text, Texts
from bushu.studio.web.highlights import excerpt
from bushu.studio.web.responses import Note
from bushu.studio.web.visit import Visit, Visiting

router = APIRouter()
# A proposed topic goes to the page and back as its name, words and exceptions.
_PROPOSED = TypeAdapter(tuple[str, list[str], list[str]])


@router.get("/topics")
def topics(visit: Visiting, topic: int | None = None, uncovered: bool = False) -> Response:
    summary, work = visit.analysis.summary(), visit.analysis.work
    chosen = work.topics.get(topic or 0)
    return visit.page(
        "topics.html", tree=list(topic_tree(summary)), uncovered=uncovered,
        topic=topic if chosen else None, stored=chosen, seen=fingerprint(chosen),
        counts=next((t for t in summary.topics if chosen and t.topic == chosen.name), None),
        below=work.codebook.descendants(chosen.name) if chosen else [],
        version=fingerprint(work.codebook),
    )  # fmt: skip


@router.get("/topics/preview")
def preview(
    visit: Visiting, topic: int = 0, name: str = "", words: str = "", exclude: bool = False
) -> Response:
    """The very action is tried, so the count is the one that saving gives."""
    analysis, given, store = visit.analysis, split_words([words]), visit.workspace.store
    if not given and not name.strip():
        return Response()
    if topic:
        name = live_topic(visit.work, topic).name
        changed = store.trial(lambda draft: extend_topic(draft, topic, given, exclude))
    else:
        changed = store.trial(lambda draft: add_topic(draft, name, given))
        name = next(own for own in changed.topic_ids if own not in visit.work.topic_ids)
    found, items = discovery.preview_topic(analysis, changed, name), visit.rows.records.items
    marked = given or changed.codebook[name].words
    examples = [excerpt(items[place], marked) for place in found.examples]
    return visit.page("topic_preview.html", found=found, examples=examples, is_new=not topic)


@router.get("/topics/suggestions")
async def suggestions(visit: Visiting, topic: int) -> Response:
    def find() -> list[discovery.Proposal]:
        name = live_topic(visit.work, topic).name
        return discovery.suggested_words(visit.analysis, name, visit.studio.worker)

    return await _proposals(visit, find, topic)


@router.get("/topics/proposals")
async def proposals(visit: Visiting) -> Response:
    def find() -> list[discovery.Proposal]:
        return discovery.proposed_topics(visit.analysis.index, visit.work, visit.studio.worker)

    return await _proposals(visit, find, None)


@router.post("/topics/add")
def add(visit: Visiting, name: Text = "", words: Text = "") -> Response:
    return _show_named(visit, visit.editor(TopicStore).add(name, split_words([words])), "topic")


@router.post("/topics/accept")
def accept(visit: Visiting, proposed: Texts) -> Response:
    def tidy(words: list[str]) -> tuple[str, ...]:
        return tuple(split_words([join_words(words)]))

    chosen = [
        Topic(check_topic_name(name), "found", tidy(words), tidy(others))
        for name, words, others in map(_PROPOSED.validate_json, proposed)
    ]
    if not chosen:
        raise BushuError("Tick at least one.")
    return visit.done(visit.editor(TopicStore).add_found(chosen))


@router.post("/topics/extend")
def extend(visit: Visiting, words: Texts, topic: Number = 0, exclude: Flag = False) -> Response:
    """With no topic, the words make a new one."""
    store, given = visit.editor(TopicStore), split_words(words)
    if exclude and not topic:
        raise BushuError("Choose the topic to exclude it from.")
    return visit.done(store.extend(topic, given, exclude) if topic else store.add("", given))


@router.post("/topics/drop")
def drop(visit: Visiting, topic: Number, word: Text = "", exception: Text = "") -> Response:
    return visit.done(visit.editor(TopicStore).drop(topic, word or exception, bool(exception)))


@router.post("/topics/rename")
def rename(visit: Visiting, topic: Number, seen: Text, name: Text = "") -> Response:
    return visit.done(visit.editor(TopicStore).rename(topic, name, seen))


@router.post("/topics/nest")
def nest(
    visit: Visiting, topic: Number, seen: Text, parent: Number = 0, heading: Text = ""
) -> Response:
    return visit.done(visit.editor(TopicStore).nest(topic, heading.strip() or parent or None, seen))


@router.post("/topics/merge")
def merge(visit: Visiting, topic: Number, seen: Text, into: Number) -> Response:
    analysis = visit.analysis
    names = [each.name for own, each in analysis.work.topics.items() if own in (topic, into)]
    rows = {row for name in names for row in analysis.rows_of(name).tolist()}
    action = visit.editor(TopicStore).merge(topic, into, rows, seen)
    return visit.done(action, visit.url("topics", topic=into))


@router.post("/topics/split")
def split(visit: Visiting, topic: Number, seen: Text, words: Texts, name: Text = "") -> Response:
    action = visit.editor(TopicStore).split(topic, words, name, _caught(visit, topic), seen)
    return _show_named(visit, action, "other")


@router.post("/topics/delete")
def delete(visit: Visiting, topic: Number, seen: Text) -> Response:
    return visit.done(visit.editor(TopicStore).delete(topic, seen), visit.url("topics"))


@router.post("/topics/codebook")
def replace_codebook(visit: Visiting, file: UploadFile) -> Response:
    notes: list[Message] = []
    with on_disk(file.file, file.filename or "") as (path, sent):
        codebook = read_codebook(path, notes.append)
    action = visit.editor(TopicStore).replace(codebook, sent.name)
    count = Message("The codebook has {count:,} topics.", count=len(codebook))
    unread: list[Note] = [
        ("warning", Message("Only the sheet {sheet!r} was read, not {choices}.", **note.fields))
        for note in notes
        if note.fields.keys() >= {"sheet", "choices"}
    ]
    return visit.done(action, visit.url("topics"), ("accent", count), *unread)


def _caught(visit: Visit, topic: int) -> dict[int, set[str | None]]:
    """What gives the topic to each corrected row: its words, and `None` for a topic under it."""
    work = visit.analysis.work
    name = live_topic(work, topic).name
    family = {name, *work.codebook.descendants(name)}
    rows = [
        row for row in work.corrections if row in visit.rows and topic in topics_said(work, row)
    ]
    coded, places = visit.rows.take(visit.analysis.uncorrected, rows)
    return {
        row: {e.word if e.topic == name else None for e in coded.evidence(at) if e.topic in family}
        for row, at in places.items()
    }


def _show_named(visit: Visit, action: Action, fact: str) -> Response:
    """Go on to the topic that the action has made."""
    topic = visit.workspace.store.current().topic_ids.get(action.description.facts[fact])
    return visit.done(action, visit.url("topics", topic=topic))


async def _proposals(
    visit: Visit, find: Callable[[], list[discovery.Proposal]], topic: int | None
) -> Response:
    """One at a time. A person who clicks through the topics waits only for the last."""
    async with visit.request.app.state.finding:
        if await visit.request.is_disconnected():
            return Response()
        found = await run_in_threadpool(find)
    items = visit.rows.records.items
    shown = [(each, excerpt(items[each.example], each.topic.words)) for each in found]
    return visit.page("proposals.html", proposals=shown, topic=topic, join_words=join_words)
