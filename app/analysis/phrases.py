"""What the topics miss: the phrases that mark out negative clauses with no topic."""

from collections import defaultdict
from collections.abc import Iterator
from math import log
from statistics import mode

from bushu.analysis.analyser import sentiment_model
from bushu.analysis.quotations import typical
from bushu.analysis.results import Phrase
from bushu.analysis.stop_words import BREAKS, LOOSE_ENDS
from bushu.analysis.tally import Tally
from bushu.datasets.text.characters import Characters
from bushu.datasets.text.normalise import normalise_all
from bushu.lexicon.vectors import word_splitter

MOST_PHRASES = 10
_FEWEST_TEXTS = 3
_LONGEST = 12
_CHARACTERS_READ = 50  # of a clause: few are longer, and it bounds the memory
_MOST_CANDIDATES = 1_000
# How many times commoner a phrase must be than in the other clauses.
_SMALLEST_LIFT = 2.0
# An n-gram that goes on in one way this often is part of a longer phrase.
_PART_SHARE = 0.7

# Where an n-gram occurs: the index of a clause, and its start there.
_Places = list[tuple[int, int]]


def missed_phrases(tally: Tally) -> list[Phrase]:
    clauses = tally.unexplained.clauses()
    if tally.lang is None or len(clauses) < _FEWEST_TEXTS:
        return []
    folding = sentiment_model(tally.lang).encoder.folding
    spelt = normalise_all([clause.text[:_CHARACTERS_READ] for clause in clauses])
    texts = folding.apply(spelt)
    others = "\n".join(folding.apply(normalise_all([c.text for c in tally.background.clauses()])))
    candidates = sorted(_repeated(texts, tally.lang), key=lambda each: (-len(each[1]), each[0]))
    size, scored = sum(map(len, texts)), []
    for phrase, places in candidates[:_MOST_CANDIDATES]:
        expected = (others.count(phrase) + 0.5) * size / max(len(others), size)
        if len(places) >= _SMALLEST_LIFT * expected:
            scored.append((-len(places) * log(len(places) / expected), phrase, places))
    found: list[Phrase] = []
    taken: defaultdict[int, list[range]] = defaultdict(list)
    for _, phrase, places in sorted(scored):
        spans = {at: range(start, start + len(phrase)) for at, start in places}
        rows = {(clauses[at].source, clauses[at].row) for at in spans}
        repeats = sum(_is_repeat(span, taken[at]) for at, span in spans.items())
        if len(rows) < _FEWEST_TEXTS or 2 * repeats >= len(spans):
            continue
        for at, span in spans.items():
            taken[at].append(span)
        spelling = mode(spelt[at][span.start : span.stop] for at, span in spans.items())
        (quotation,) = typical([clauses[at] for at in spans], 1, tally.lang)
        found.append(Phrase(spelling, len(rows), quotation))
        if len(found) == MOST_PHRASES:
            break
    return sorted(found, key=lambda phrase: -phrase.texts)


def _is_repeat(span: range, taken: list[range]) -> bool:
    """A clause yields two phrases at most, or one much-copied review would fill the list."""
    return len(taken) > 1 or any(span.start < t.stop and t.start < span.stop for t in taken)


def _repeated(texts: list[str], lang: str) -> Iterator[tuple[str, _Places]]:
    """The runs of whole words between stop words that recur, and are not parts of longer ones."""
    characters = Characters.of(texts)
    is_bound = word_splitter(lang).starts(characters)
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
