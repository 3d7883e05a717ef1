"""What the topics miss: the phrases that mark out negative clauses with no topic."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import log
from statistics import mode

import numpy as np

from bushu.analysis.summary.filters import Filter
from bushu.analysis.summary.masking import masked
from bushu.analysis.summary.quotations import typical
from bushu.analysis.summary.results import Phrase
from bushu.analysis.summary.samples import Sample, SampledClause
from bushu.analysis.summary.stop_words import BREAKS, LOOSE_ENDS
from bushu.analysis.word_index import Joined, WordIndex
from bushu.datasets.text.characters import Characters
from bushu.datasets.text.normalise import normalise
from bushu.datasets.text.words import WordSplitter
from bushu.lexicon.vectors import word_splitter

MOST_PHRASES = 10
_FEWEST_TEXTS = 3
_LONGEST = 12
# Phrases are proposed from this much of the sample, and then counted in all of it.
_CLAUSES_READ, _CHARACTERS_READ, _CLAUSES_QUOTED = 1_500, 50, 40
_MOST_CANDIDATES = 1_000
# How many times commoner a phrase must be than in the other clauses.
_SMALLEST_LIFT = 2.0
# An n-gram that goes on in one way this often is part of a longer phrase.
_PART_SHARE = 0.7

# Where an n-gram occurs: the index of a clause, and its start there.
_Places = list[tuple[int, int]]


def missed_phrases(unexplained: Sample, background: Sample, lang: str | None) -> list[Phrase]:
    clauses = unexplained.clauses
    if lang is None or len(clauses) < _FEWEST_TEXTS:
        return []
    read = tuple(clause.folded for clause in clauses[:_CLAUSES_READ])
    chosen = _chosen(read, tuple(clause.folded for clause in background.clauses), lang)
    joined = Joined.of([clause.folded for clause in clauses])
    found, phrases = WordIndex(chosen).find(joined), []
    for number, phrase in enumerate(chosen):
        places = np.unique(joined.owners(found.starts[found.words == number]))
        own = [clauses[at] for at in places.tolist()]
        if (texts := len({(clause.source, clause.row) for clause in own})) >= _FEWEST_TEXTS:
            (quotation,) = typical(own[:_CLAUSES_QUOTED], 1, lang)
            spelling = mode(_as_spelt(phrase, clause) for clause in own[:_CLAUSES_QUOTED])
            phrases.append(Phrase(spelling, texts, quotation, Filter(phrase=phrase)))
    return sorted(phrases, key=lambda phrase: -phrase.texts)


def _as_spelt(phrase: str, clause: SampledClause) -> str:
    """In the writer's script. Folding a script moves no character."""
    start = clause.folded.index(phrase)
    spelt = normalise(clause.text)[start : start + len(phrase)]
    return spelt if len(spelt) == len(phrase) else phrase


@lru_cache(maxsize=2)
def _chosen(clauses: tuple[str, ...], others: tuple[str, ...], lang: str) -> list[str]:
    texts = [masked(clause)[:_CHARACTERS_READ] for clause in clauses]
    candidates = sorted(_repeated(texts, lang), key=lambda each: (-len(each[1]), each[0]))
    candidates = candidates[:_MOST_CANDIDATES]
    background = Joined.of(others)
    found = WordIndex([phrase for phrase, _ in candidates]).find(background)
    counts = np.bincount(found.words, minlength=len(candidates)).tolist()
    size, scored = sum(map(len, texts)), []
    for (phrase, places), count in zip(candidates, counts, strict=True):
        expected = (count + 0.5) * size / max(len(background.codes), size)
        if len(places) >= max(_SMALLEST_LIFT * expected, _FEWEST_TEXTS):
            scored.append((-len(places) * log(len(places) / expected), phrase, places))
    chosen: list[str] = []
    taken: defaultdict[int, list[range]] = defaultdict(list)
    for _, phrase, places in sorted(scored):
        spans = {at: range(start, start + len(phrase)) for at, start in places}
        repeats = sum(_is_repeat(span, taken[at]) for at, span in spans.items())
        if 2 * repeats < len(spans) and len(chosen) < MOST_PHRASES:
            chosen.append(phrase)
            for at, span in spans.items():
                taken[at].append(span)
    return chosen


def _is_repeat(span: range, taken: list[range]) -> bool:
    """A clause yields two phrases at most, or one much-copied review would fill the list."""
    return len(taken) > 1 or any(span.start < t.stop and t.start < span.stop for t in taken)


def _repeated(texts: list[str], lang: str) -> Iterator[tuple[str, _Places]]:
    """The runs of whole words between stop words that recur, and are not parts of longer ones."""
    characters = Characters.of(texts)
    # An index of every word would take more memory than all the counts. A blank keeps the ranks.
    pieces = {text[at : at + size] for text in texts for at in range(len(text)) for size in (1, 2)}
    words = [word if word[:2] in pieces else "" for word in word_splitter(lang).words]
    is_bound = WordSplitter(words).starts(characters)
    bounds = [is_bound[start:] for start in characters.starts]
    texts = [BREAKS[lang].sub(lambda found: " " * len(found[0]), text) + " " for text in texts]
    level = {"": [(at, start) for at, text in enumerate(texts) for start in range(len(text) - 1)]}
    for length in range(1, _LONGEST + 2):
        grown: defaultdict[str, _Places] = defaultdict(list)
        for places in level.values():
            for at, start in places:
                if texts[at][start + length - 1] != " ":
                    grown[texts[at][start : start + length]].append((at, start))
        longer = {ngram: own for ngram, own in grown.items() if len(own) >= _FEWEST_TEXTS}
        parts = {
            part
            for ngram, own in longer.items()
            for part in (ngram[1:], ngram[:-1])
            if len(own) >= _PART_SHARE * len(level[part]) and not LOOSE_ENDS[lang].search(ngram)
        }
        for ngram, places in level.items():
            if len(ngram) > 1 and ngram not in parts and not LOOSE_ENDS[lang].search(ngram):
                yield (
                    ngram,
                    [(at, s) for at, s in places if bounds[at][s] and bounds[at][s + len(ngram)]],
                )
        level = longer
