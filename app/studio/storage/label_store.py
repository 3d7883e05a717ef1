"""The actions of teaching: on the categories, and on the labels that a person gives."""

from collections.abc import Collection, Mapping, Sequence

from bushu.core.errors import BushuError
from bushu.core.messages import Counted
from bushu.studio.errors import Conflict
from bushu.studio.storage.database import as_json
from bushu.studio.storage.descriptions import Description
from bushu.studio.storage.labels import Answer, Category, Labels, Source
from bushu.studio.storage.names import check_name
from bushu.studio.storage.work_store import Draft, Editor, action, fingerprint
from bushu.tables.labels import label_key


def label_state(labels: Labels, row: int, text: str) -> str:
    given = labels.given[row]
    return fingerprint(text, labels.multi_label, None if given is None else sorted(given))


class LabelStore(Editor):
    @action
    def label(
        self, draft: Draft, row: int, categories: Collection[int] | None, seen: str | None = None
    ) -> Description:
        """With `None`, take the label away. `seen` is the `label_state` that the person saw."""
        labels, (number, text) = draft.work.labels, draft.row(row)
        if seen not in (None, label_state(labels, row, text)):
            raise Conflict(
                "This row has changed since it was shown, perhaps in another tab. Choose again."
            )
        if categories is None:
            draft.put("answers", row, None)
            return Description("unlabel", row=number)
        # A category that has been merged since it was ticked stands for the one that it joined.
        chosen = {_live(labels, labels.successor(category)) for category in categories}
        if len(chosen) != 1 and not labels.multi_label:
            raise Conflict("Choose one category for this row.")
        # A deleted category keeps its rows, in case it is restored.
        hidden = {c for c in labels.answer(row).categories if not labels.successor(c)}
        stored = chosen | hidden if labels.multi_label else chosen
        _put_answer(draft, row, Answer(Source.STUDIO, frozenset(stored), labels.multi_label))
        if not chosen:
            return Description("label_none", row=number)
        return Description("label", row=number, names=[labels.names[c] for c in sorted(chosen)])

    @action
    def skip(self, draft: Draft, row: int) -> Description:
        """A row that has a label keeps it."""
        labels, (number, _) = draft.work.labels, draft.row(row)
        if labels.given[row] is None:
            # It may hold a deleted category, which restoring should bring back.
            _put_answer(draft, row, Answer(Source.SKIPPED, labels.answer(row).categories))
        return Description("skip", row=number)

    @action
    def fill(
        self, draft: Draft, names: Mapping[int, Collection[str]], column: str, multi_label: bool
    ) -> Description:
        """Label rows by their categories' names, except those that have a label."""
        labels = draft.work.labels
        draft.put("settings", "multi_label", [as_json(multi_label)])
        ids = {label_key(name): own for own, name in labels.names.items()}
        spelt = dict.fromkeys(name for own in names.values() for name in own)
        for name in spelt:
            if label_key(name) not in ids:
                ids[label_key(name)] = _add(draft, name)
        by_name = {name: ids[label_key(name)] for name in spelt}
        unlabelled = [row for row in names if labels.given[row] is None]
        for row in unlabelled:
            own = frozenset(map(by_name.__getitem__, names[row]))
            _put_answer(draft, row, Answer(Source.COLUMN, own, multi_label))
        kind = "import" if multi_label == labels.multi_label else "import_several"
        return Description(kind, count=len(unlabelled), names=[column])

    @action
    def name_categories(
        self,
        draft: Draft,
        new: Sequence[str],
        renamed: Mapping[int, str] | None = None,
        multi_label: bool | None = None,
    ) -> Description:
        labels, renamed = draft.work.labels, renamed or {}
        if multi_label is not None:
            _put_mode(draft, multi_label)
        for category, name in renamed.items():
            draft.put("categories", _live(labels, category), Category(check_name(name)))
        for name in new:
            _add(draft, name)
        return Description("name_categories", names=[*map(check_name, [*renamed.values(), *new])])

    @action
    def merge(self, draft: Draft, category: int, into: int) -> Description:
        labels = draft.work.labels
        name, other = (labels.names[_live(labels, own)] for own in (category, into))
        if into != category:
            draft.put("categories", category, Category(name, merged_into=into))
        return Description("merge_category", names=[name], others=[other])

    @action
    def delete(self, draft: Draft, category: int) -> Description:
        name = draft.work.labels.names[_live(draft.work.labels, category)]
        draft.put("categories", category, Category(name, is_deleted=True))
        return Description("delete_category", names=[name])

    @action
    def restore(self, draft: Draft, category: int) -> Description:
        """Bring back a deleted or merged category, with the rows that were given it."""
        if (found := draft.work.labels.categories.get(category)) is None:
            raise _retired()
        draft.put("categories", category, Category(found.name))
        return Description("restore_category", names=[found.name])

    @action
    def set_multi_label(self, draft: Draft, multi_label: bool) -> Description:
        _put_mode(draft, multi_label)
        return Description("several_per_text" if multi_label else "one_per_text")


def _live(labels: Labels, category: int | None) -> int:
    if category is None or category not in labels.names:
        raise _retired()
    return category


def _retired() -> Conflict:
    return Conflict("That category has just been merged or deleted. Choose again.")


def _add(draft: Draft, name: str) -> int:
    draft.put("categories", new := draft.new_id("categories"), Category(check_name(name)))
    return new


def _put_mode(draft: Draft, multi_label: bool) -> None:
    others = int(draft.work.labels.given.where(lambda own: len(own) != 1).sum())
    if others and not multi_label:
        raise BushuError(
            "You gave {rows} several categories or none. Give each exactly one first.",
            rows=Counted(others, "row"),
        )
    draft.put("settings", "multi_label", [as_json(multi_label)])


def _put_answer(draft: Draft, row: int, answer: Answer) -> None:
    source, categories, is_complete = answer
    draft.put("answers", row, [source.name.lower(), sorted(categories), is_complete])
