"""A user's own topics: checking one, and a quick look at what it would catch."""

from dataclasses import dataclass
from itertools import islice

from bushu.analysis.clauses import split_clauses
from bushu.analysis.topics import TopicFinder, Topics
from bushu.analysis.topics_file import read_topics
from bushu.core.errors import BushuError
from bushu.core.messages import Listed, ignore
from bushu.core.translations import LANGUAGE_TAGS, wording
from bushu.datasets.text.characters import chunks
from bushu.report.summary.wording import TOPIC_NAMES
from bushu.studio import limits
from bushu.studio.database import storable
from bushu.studio.names import check_name
from bushu.studio.rows import Rows
from bushu.studio.worker import Worker
from bushu.tables.labels import label_key

_CHARACTERS_TRIED, _EXAMPLES, _MOST_WORDS = 60_000, 8, 200
Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class Catch:
    """Of `tried` rows drawn at random, `caught` speak of the topic."""

    tried: int
    caught: int
    examples: dict[int, Spans]


def check_words(given: str) -> list[str]:
    try:
        (words,) = read_topics({"-": [storable(given)]}, ignore).values()
    except BushuError:
        words = []
    if not 0 < len(words) <= _MOST_WORDS:
        raise BushuError(
            "Give 1 to {limit} words or phrases, with commas between.", limit=_MOST_WORDS
        )
    return list(words)


def check_new_name(given: str, own: Topics) -> str:
    name = check_name(given)
    shown = (wording(lang).render(each) for each in TOPIC_NAMES.values() for lang in LANGUAGE_TAGS)
    if label_key(name) in map(label_key, [*TOPIC_NAMES, *shown, *own]):
        raise BushuError("There is a topic called {name} already.", name=Listed([name]))
    if len(own) >= limits.MAX_OWN_TOPICS:
        raise BushuError(
            "A project may have {limit} topics of your own.", limit=limits.MAX_OWN_TOPICS
        )
    return name


def try_topic(rows: Rows, words: list[str], worker: Worker) -> Catch:
    """The worker that learns holds the lexicon already, and widening the words needs it."""
    order = rows.draw_order.tolist()
    first_texts = [rows.texts[row] for row in order[:2_000]]
    sample = order[next(chunks(first_texts, _CHARACTERS_TRIED))]
    # A rare word may be missing from the sample, and its rows are still worth showing.
    wanted = rows.fold(words[:10])
    others = (row for row in order[len(sample) :] if any(w in rows.searchable[row] for w in wanted))
    tried = [*sample, *islice(others, _EXAMPLES)]
    spans = worker.call(_clauses_with_topic, [rows.texts[row] for row in tried], words, rows.lang)
    found = {row: own for row, own in zip(tried, spans, strict=True) if own}
    return Catch(len(sample), len(found.keys() & sample), dict(islice(found.items(), _EXAMPLES)))


def _clauses_with_topic(texts: list[str], words: list[str], lang: str) -> list[Spans]:
    spans = [split_clauses(text, lang) for text in texts]
    clauses = [text[a:b] for text, own in zip(texts, spans, strict=True) for a, b in own]
    has_topic = iter(TopicFinder(lang, {"-": words}).find(clauses)[:, 0])
    return [[span for span in own if next(has_topic)] for own in spans]
