"""What each kind of action did, in words. The history stores the kind and its facts."""

from typing import Any

from bushu.analysis.codebook.names import topic_name
from bushu.core.messages import Counted, Listed, Message

POLARITY_NAMES = {
    "negative": Message("Negative"),
    "neutral": Message("Neutral"),
    "positive": Message("Positive"),
    "mixed": Message("Mixed"),
}
# Projects hold these keys, so none may be renamed.
_SENTENCES = {
    "label": Message("Row {row}: labelled {names}"),
    "label_none": Message("Row {row}: no category applies"),
    "unlabel": Message("Row {row}: label removed"),
    "skip": Message("Row {row}: skipped"),
    "import": Message("Took the labels of {count} from {names}"),
    "import_several": Message(
        "Took the labels of {count} from {names}, and allowed several categories per text"
    ),
    "name_categories": Message("Saved the categories {names}"),
    "merge_category": Message("Merged the category {names} into {others}"),
    "delete_category": Message("Deleted the category {names}"),
    "restore_category": Message("Restored the category {names}"),
    "one_per_text": Message("Switched to one category per text"),
    "several_per_text": Message("Switched to several categories per text"),
    "add_topics": Message("Added the topics {names}"),
    "add_topic": Message("Added the topic “{topic}”"),
    "rename_topic": Message("Renamed “{topic}” as “{other}”"),
    "add_words": Message("“{topic}”: added {names}"),
    "add_exceptions": Message("“{topic}”: excluded {names}"),
    "drop_word": Message("“{topic}”: dropped {names}"),
    "drop_exception": Message("“{topic}”: no longer excludes {names}"),
    "nest_topic": Message("Put “{topic}” under “{other}”"),
    "unnest_topic": Message("Moved “{topic}” to the top level"),
    "merge_topic": Message("Merged “{topic}” into “{other}”"),
    "split_topic": Message("Split “{other}” off from “{topic}”"),
    "delete_topic": Message("Deleted the topic “{topic}”"),
    "replace_codebook": Message("Replaced the topics by those of {names}"),
    "measure_complaints": Message("Switched to counting complaints"),
    "measure_mentions": Message("Switched to counting mentions"),
    "sentiment": Message("Row {row}: sentiment set to “{polarity}”"),
    "give_topic": Message("Row {row}: “{topic}” set to “{polarity}”"),
    "remove_topic": Message("Row {row}: not about “{topic}”"),
    "remove_wrong_rows": Message("Took {count} out of “{topic}”"),
    "count_row": Message("Row {row}: counted again"),
    "clear_correction": Message("Row {row}: corrections removed"),
    "right": Message("Check of “{topic}”: row {row} is right"),
    "wrong": Message("Check of “{topic}”: row {row} is wrong"),
    # Schema 1 did not say more.
    "earlier_label": Message("Row {row}: labelled or skipped"),
    "earlier_import": Message("Took the labels of {count} from a column"),
    "earlier_categories": Message("Edited the categories"),
    "earlier_mode": Message("Switched between one category per text and several"),
}
_FIELDS: dict[str, Any] = {
    "names": lambda names: Listed(names, 5),
    "others": Listed,
    "topic": topic_name,
    "other": topic_name,
    "polarity": POLARITY_NAMES.get,
    "count": lambda count: Counted(count, "row"),
    "row": int,
}


class Description:
    def __init__(self, kind: str, /, **facts: Any) -> None:
        self.kind, self.facts = kind, facts

    @property
    def message(self) -> Message:
        fields = {name: _FIELDS[name](value) for name, value in self.facts.items()}
        return Message(_SENTENCES[self.kind].template, **fields)
