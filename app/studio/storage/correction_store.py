"""The actions on what the analysis says of a row: correcting it, and checking it."""

from collections.abc import Collection, Mapping

from bushu.analysis.mentions.columns import Measure
from bushu.studio.errors import Conflict
from bushu.studio.storage.database import as_json
from bushu.studio.storage.descriptions import Description
from bushu.studio.storage.work import StoredCheck, StoredCorrection, StoredTopic, Work
from bushu.studio.storage.work_store import Draft, Editor, action, fingerprint


def correction_state(work: Work, row: int, text: str) -> str:
    return fingerprint(text, work.corrections.get(row))


def live_topic(work: Work, topic: int) -> StoredTopic:
    if topic not in work.topics:
        raise Conflict("That topic has just been merged or deleted. Choose again.")
    return work.topics[topic]


def put_topics(draft: Draft, row: int, topics: Mapping[int, str | None]) -> None:
    """In place of all that the person has said of the row's topics."""
    old = draft.work.corrections.get(row, StoredCorrection())
    _put(draft, row, old._replace(topics=tuple(sorted(topics.items()))))


def topics_said(work: Work, row: int) -> dict[int, str | None]:
    return dict(work.corrections.get(row, StoredCorrection()).topics)


class CorrectionStore(Editor):
    """`seen` is the `correction_state` that the person saw."""

    @action
    def set_sentiment(
        self, draft: Draft, row: int, sentiment: str, seen: str | None = None
    ) -> Description:
        number, old = _seen(draft, row, seen)
        _put(draft, row, old._replace(sentiment=sentiment))
        return Description("sentiment", row=number, polarity=sentiment)

    @action
    def set_topic(
        self, draft: Draft, row: int, topic: int, polarity: str | None, seen: str | None = None
    ) -> Description:
        """With no polarity, the row is not about the topic."""
        (number, old), name = _seen(draft, row, seen), live_topic(draft.work, topic).name
        put_topics(draft, row, dict(old.topics) | {topic: polarity})
        if polarity is None:
            return Description("remove_topic", row=number, topic=name)
        return Description("give_topic", row=number, topic=name, polarity=polarity)

    @action
    def count(self, draft: Draft, row: int, seen: str | None = None) -> Description:
        """Bring back a row that was left out."""
        number, old = _seen(draft, row, seen)
        _put(draft, row, old._replace(is_counted=True))
        return Description("count_row", row=number)

    @action
    def clear(self, draft: Draft, row: int, seen: str | None = None) -> Description:
        number, _ = _seen(draft, row, seen)
        _put(draft, row, StoredCorrection())
        return Description("clear_correction", row=number)

    @action
    def remove_rows(self, draft: Draft, topic: int, rows: Collection[int]) -> Description:
        name = live_topic(draft.work, topic).name
        for row in rows:
            put_topics(draft, row, topics_said(draft.work, row) | {topic: None})
        return Description("remove_wrong_rows", topic=name, count=len(rows))

    @action
    def judge(
        self, draft: Draft, check: int, name: str, rule: str, row: int, is_right: bool
    ) -> Description:
        """One answer of a check. Those given under another rule are dropped."""
        old = draft.work.checks.get(check, StoredCheck())
        verdicts = dict(old.verdicts if old.rule == rule else ())
        if verdicts.setdefault(row, is_right) != is_right:
            raise Conflict(
                "This row has changed since it was shown, perhaps in another tab. Choose again."
            )
        draft.put("checks", check, StoredCheck(rule, tuple(verdicts.items())))
        return Description("right" if is_right else "wrong", topic=name, row=draft.row(row)[0])

    @action
    def set_measure(self, draft: Draft, measure: Measure) -> Description:
        draft.put("settings", "measure", [as_json(measure)])
        return Description(f"measure_{measure}")


def _seen(draft: Draft, row: int, seen: str | None) -> tuple[int, StoredCorrection]:
    number, text = draft.row(row)
    if seen not in (None, correction_state(draft.work, row, text)):
        raise Conflict(
            "This row has changed since it was shown, perhaps in another tab. Choose again."
        )
    return number, draft.work.corrections.get(row, StoredCorrection())


def _put(draft: Draft, row: int, correction: StoredCorrection) -> None:
    draft.put("corrections", row, None if correction == StoredCorrection() else correction)
