"""Topics found with no labels beside BERTopic's and a word list, own words, and suggested words.

    pip install bertopic
    python benchmarks/discovery.py DATA [--only PART]

DATA holds themes/. BERTopic's run is recorded, so it is made once.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import log
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import pandas as pd
from common import RESULTS, Record, parser, print_markdown

import bushu
from bushu.analysis.clauses.models import fold
from bushu.analysis.discovery import word_lists
from bushu.analysis.discovery.meanings import meanings
from bushu.lexicon.vectors import word_splitter
from bushu.lexicon.vocabulary import NOUN, VERB, vocabulary

SETS = ("laptop_zh", "laptop_ja", "phone_zh", "phone_ja", "intents_zh", "trades_ja")
# These have three words for each category.
WORDED_SETS = SETS[:4]
MERGED_TOPICS = 50
Rows = set[int]


class Labelled:
    """A set's texts, and the rows of each category. A text of none has the blank one."""

    def __init__(self, data: Path, name: str) -> None:
        table = pd.read_csv(data / "themes" / f"{name}.csv", keep_default_na=False)
        self.name, self.lang, self.frame = name, name[-2:], table[["text"]]
        self.labels = [label.split("|") for label in table.label]
        self.truth: dict[str, Rows] = defaultdict(set)
        for row, labels in enumerate(self.labels):
            for label in filter(None, labels):
                self.truth[label].add(row)

    def rows(self, codebook: Any) -> dict[str, Rows]:
        """Those that `analyze` gives each topic."""
        rows = bushu.analyze(self.frame, topics=codebook, count_all=True, verbose=False).rows
        return {
            column.removeprefix("topic_"): set(rows.index[rows[column].fillna("") != ""])
            for column in rows
            if column.startswith("topic_")
        }

    def merged_f1(self, topics: Iterable[Rows]) -> float:
        """Each of the largest topics stands for the label that is commonest among its rows."""
        answers: dict[str, Rows] = defaultdict(set)
        for rows in sorted(filter(None, topics), key=len, reverse=True)[:MERGED_TOPICS]:
            labels = Counter(label for row in sorted(rows) for label in self.labels[row])
            answers[labels.most_common(1)[0][0]] |= rows
        return fmean(f1(answers[label], truth) for label, truth in self.truth.items())

    def words(self, data: Path) -> dict[str, list[str]]:
        table = pd.read_csv(data / "themes" / f"words_{self.lang}.csv")
        return {name: words.split("、") for name, words in table.values if name in self.truth}


def f1(found: Rows, truth: Rows) -> float:
    return 200 * len(found & truth) / (len(found) + len(truth))


def precision(found: Rows, truth: Rows) -> float:
    return 100 * len(found & truth) / max(len(found), 1)


def figures(name: str, values: Sequence[float]) -> list[str]:
    return [name, *(f"{value:.1f}" for value in [*values, fmean(values)])]


def run_bertopic(data: Path) -> dict[str, Any]:
    """Each text's topic and the CPU seconds, without those of importing, loading and compiling."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")

    def fit(texts: list[str]) -> list[int]:
        model = BERTopic(language="multilingual", embedding_model=encoder)
        model.umap_model.random_state = 0
        return list(map(int, model.fit_transform(texts)[0]))

    fit(list(Labelled(data, "intents_zh").frame.text[:300]))
    results = {}
    for name in SETS:
        texts, started = list(Labelled(data, name).frame.text), time.process_time()
        results[name] = {"topics": fit(texts), "seconds": time.process_time() - started}
    return results


class WordList:
    """The plainest way: each topic is one of the nouns most overused against general text."""

    def __init__(self, lang: str) -> None:
        known, self._lang = vocabulary(lang), lang
        self._splitter = word_splitter(lang)
        # A Japanese verb would come once for each of its forms.
        wanted = (NOUN, VERB) if lang == "zh" else (NOUN,)
        words = zip(
            known.words, known.parts_of_speech.tolist(), known.rarities.tolist(), strict=True
        )
        self._usual = {w: 0.5**rarity for w, part, rarity in words if part in wanted and w[1:]}

    def topics(self, texts: list[str]) -> list[Rows]:
        # One call splits them all, and a mark between two texts is a word of its own.
        pieces = self._splitter.split("¶".join(fold(texts, self._lang)))
        split = [text.split() for text in " ".join(pieces).split("¶")]
        counts = Counter(word for words in split for word in words)
        total = counts.total()
        overuse = {
            word: count * log(count / total / self._usual[word])
            for word, count in counts.items()
            if word in self._usual
        }
        chosen = sorted(overuse, key=lambda word: (-overuse[word], word))[:MERGED_TOPICS]
        return [{row for row, words in enumerate(split) if word in words} for word in chosen]


@contextmanager
def thinned_lists() -> Iterator[None]:
    """With one in four of the listed things and faults, as on a subject that they hardly know."""
    read, caches = word_lists.read_groups, (word_lists.word_lists, meanings)

    def thinned(lang: str) -> Iterator[word_lists.Group]:
        groups = enumerate(read(lang))
        return (own for at, own in groups if at % 4 == 0 or own.section not in ("things", "faults"))

    with patch.object(word_lists, "read_groups", thinned):
        for cached in caches:
            cached.cache_clear()
        yield
    for cached in caches:
        cached.cache_clear()


def run_bushu(sets: list[Labelled], count: int) -> tuple[list[float], list[float]]:
    """Each set's merged F1 and CPU seconds. As for BERTopic, loading is not timed."""
    for each in sets[:2]:
        bushu.find_topics(each.frame[:300], verbose=False)
    scores, seconds = [], []
    for each in sets:
        started = time.process_time()
        codebook = bushu.find_topics(each.frame, count=count, verbose=False)
        seconds.append(time.process_time() - started)
        rows = each.rows(codebook)
        scores.append(each.merged_f1(rows[name] for name in codebook.topic))
    return scores, seconds


def found_topics(data: Path, record: Record) -> None:
    sets = [Labelled(data, name) for name in SETS]
    peer = record.run("bertopic", run_bertopic, data)
    scores, seconds = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    scores["bushu, 50 topics"], seconds["bushu"] = run_bushu(sets, MERGED_TOPICS)
    scores["bushu, 30 topics"] = run_bushu(sets, 30)[0]
    with thinned_lists():
        scores["bushu, 50 topics, a quarter of its lists"] = run_bushu(sets, MERGED_TOPICS)[0]
    for each in sets:
        word_list, started = WordList(each.lang), time.process_time()
        topics = word_list.topics(list(each.frame.text))
        seconds["the 50 most overused words"].append(time.process_time() - started)
        scores["the 50 most overused words"].append(each.merged_f1(topics))
    for each in sets if peer else []:
        own = pd.Series(peer[each.name]["topics"])
        clusters = (set(own.index[own == topic]) for topic in range(own.max() + 1))
        scores["BERTopic"].append(each.merged_f1(clusters))
        seconds["BERTopic"].append(peer[each.name]["seconds"])
    for title, table in (("Merged F1", scores), ("CPU seconds", seconds)):
        print_markdown(title, ["", *SETS, "mean"], (figures(*row) for row in table.items()))


def as_cells(words: dict[str, list[str]]) -> dict[str, str]:
    return {name: "、".join(own) for name, own in words.items()}


def own_topics(data: Path) -> None:
    scores, worst = defaultdict(list), defaultdict(list)
    for each in (Labelled(data, name) for name in WORDED_SETS):
        words, texts = each.words(data), fold(list(each.frame.text), each.lang)
        plain = {
            name: {row for row, text in enumerate(texts) if any(word in text for word in own)}
            for name, own in words.items()
        }
        methods = {"plain matching": plain, "bushu": each.rows(as_cells(words))}
        methods["bushu, suggestions ticked"] = ticked(each, words, methods["bushu"])
        for method, rows in methods.items():
            for measure, score in (("precision", precision), ("macro F1", f1)):
                values = {name: score(rows[name], each.truth[name]) for name in words}
                scores[f"{measure}: {method}"].append(fmean(values.values()))
            worst[method] += [(value, f"{each.name}, {name}") for name, value in values.items()]
    table = (figures(name, scores[name]) for name in sorted(scores, key=lambda name: name[0]))
    print_markdown("Three words for each topic", ["", *WORDED_SETS, "mean"], table)
    lowest = ([method, min(own)[1], f"{min(own)[0]:.1f}"] for method, own in worst.items())
    print_markdown("The worst topic", ["", "topic", "F1"], lowest)


def ticked(each: Labelled, words: dict[str, list[str]], rows: dict[str, Rows]) -> dict[str, Rows]:
    """The labels stand in for a person: in the order shown, a word is kept if it raises F1."""
    codebook = bushu.find_topics(each.frame, count=0, topics=as_cells(words), verbose=False)
    suggested = {
        name: re.findall(r"([^、]+) \(\d+\)", cell)
        for name, cell in zip(codebook.topic, codebook.suggested, strict=True)
    }
    distinct = sorted({word for own in suggested.values() for word in own})
    caught: dict[str, Rows] = {}
    for first in range(0, len(distinct), 200):
        caught |= each.rows({f"={word}": [word] for word in distinct[first : first + 200]})
    kept = dict(rows)
    for name, own in suggested.items():
        for more in (caught[f"={word}"] for word in own):
            if f1(kept[name] | more, each.truth[name]) > f1(kept[name], each.truth[name]):
                kept[name] = kept[name] | more
    return kept


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--only", choices=["found", "own"])
    given = options.parse_args()
    if given.only != "own":
        found_topics(given.data, Record(RESULTS / "discovery.jsonl", given.tables))
    if given.only != "found":
        own_topics(given.data)
