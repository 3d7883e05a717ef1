"""From a model's scores to the words of the original texts that caused them."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.weights import Floats
from bushu.classify.results import Explanation, Prediction, Span
from bushu.classify.runtime.scorer import Scorer
from bushu.classify.runtime.spans import strongest_runs
from bushu.datasets.text.characters import GAP, IDEOGRAPH, PUNCTUATION, SPACE, Characters
from bushu.datasets.text.encoder import COMPONENT_MARK, TextEncoder
from bushu.datasets.text.radicals import is_han, printable
from bushu.lexicon.vectors import word_splitter

_MAX_DELETIONS = 60
# Given texts and a direction for each, what their characters add to the logits along it.
Weigh = Callable[[Sequence[str], Floats], NDArray]


def explain(
    manifest: Manifest,
    weigh: Weigh,
    texts: list[str],
    predictions: list[Prediction],
    scores: Floats,
) -> list[Explanation]:
    encoder = manifest.encoder
    normalised = encoder.normalise(texts)
    characters = Characters.of(normalised)
    rows, directions = manifest.task.directions(scores)
    found = weigh([normalised[row] for row in rows.tolist()], directions)
    # Of several labels, a character counts for the one that it does most for.
    lengths, weights = characters.lengths[rows], np.where(characters.real, -np.inf, 0)
    shifts = characters.starts[rows] - (np.cumsum(lengths) - lengths)
    np.maximum.at(weights, np.repeat(shifts, lengths) + np.arange(len(found)), found.astype(float))

    spans = _spans(characters, weights, encoder.lang)
    is_new = (characters.kinds == IDEOGRAPH) & ~encoder.alphabet_mask.take(characters.codes)
    has_unseen, aligned = characters.count(is_new).tolist(), encoder.are_aligned(texts, normalised)
    explanations = []
    for row, (text, own) in enumerate(zip(texts, spans, strict=True)):
        origins = None if aligned[row] else encoder.origins(text)
        located = own if origins is None else _located(own, origins)
        evidence = tuple([Span(a, b, text[a:b], weight) for a, b, weight in located])
        unseen = _unseen_parts(encoder, text, normalised[row], origins) if has_unseen[row] else {}
        explanations.append(Explanation(text, predictions[row], evidence, unseen))
    return explanations


def by_deletion(scorer: Scorer) -> Weigh:
    """For any architecture: how far the score falls when each word, or group, is deleted."""
    task, splitter = scorer.manifest.task, word_splitter(scorer.manifest.encoder.lang)

    def weigh_one(text: str, direction: Floats) -> NDArray:
        weights = np.zeros(len(text))
        starts = np.flatnonzero(splitter.starts(Characters.of([text]))[GAP:-GAP])
        if text:
            groups = np.array_split(starts, min(len(starts), _MAX_DELETIONS))
            edges = [*(group[0] for group in groups), len(text)]
            shortened = [text[:a] + text[b:] for a, b in zip(edges, edges[1:], strict=False)]
            margins = task.logits(scorer.score([text, *shortened])[0]) @ direction
            sizes = np.array([len(group) for group in groups])
            weights[starts] = np.repeat((margins[0] - margins[1:]) / sizes, sizes)
        return weights

    return lambda texts, directions: np.concatenate(list(map(weigh_one, texts, directions)))


def _spans(
    characters: Characters, weights: NDArray, lang: str
) -> list[list[tuple[int, int, float]]]:
    """Each text's strongest runs of whole words, by their places in the normalised text."""
    starts = np.flatnonzero(word_splitter(lang).starts(characters))
    sizes = np.diff(starts, append=len(weights))
    is_break = np.isin(characters.kinds[starts], (SPACE, PUNCTUATION))
    by_word = np.where(is_break, 0, np.add.reduceat(weights, starts))
    texts, first, last, totals = strongest_runs(
        by_word, sizes, np.searchsorted(starts, characters.starts)
    )
    offsets = characters.starts[texts]
    columns = (starts[first] - offsets, starts[last] + sizes[last] - offsets, totals)
    runs = list(zip(*(column.tolist() for column in columns), strict=True))
    bounds = np.searchsorted(texts, np.arange(len(characters.starts) + 1)).tolist()
    return [runs[a:b] for a, b in zip(bounds, bounds[1:], strict=False)]


def _located(
    runs: list[tuple[int, int, float]], origins: list[tuple[int, int]]
) -> list[tuple[int, int, float]]:
    """By their places in the original. Two that came from one character of it cannot both stay."""
    located: list[tuple[int, int, float]] = []
    for first, stop, weight in runs:
        start, end = origins[first][0], origins[stop - 1][1]
        if all(end <= a or b <= start for a, b, _ in located):
            located.append((start, end, weight))
    return located


def _unseen_parts(
    encoder: TextEncoder, text: str, normalised: str, origins: list[tuple[int, int]] | None
) -> dict[str, str]:
    """The known parts of each Han character that training never showed."""
    unseen = {}
    for character in dict.fromkeys(normalised):
        if not encoder.alphabet_mask[ord(character)] and is_han(character):
            symbols = encoder.character_symbols(character)
            parts = "".join(s.lstrip(COMPONENT_MARK) for s in symbols if s in encoder.symbol_ids)
            at = normalised.index(character)
            if parts:
                unseen[text[slice(*origins[at])] if origins else text[at]] = printable(parts)
    return unseen
