"""From a model's scores to the spans of the original text that caused them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bushu.datasets.text import characters as kinds
from bushu.datasets.text import ngrams
from bushu.datasets.text.characters import Characters
from bushu.datasets.text.encoder import COMPONENT_MARK, TextEncoder
from bushu.datasets.text.normalise import origins
from bushu.datasets.text.radicals import is_han, printable
from bushu.results import Span
from bushu.runtime.attribution import character_weights
from bushu.runtime.numpy_scorer import NumpyScorer
from bushu.runtime.scorer import Scorer

MOST_FOR, MOST_AGAINST = 5, 3
# A span grows while a neighbour has this share of its peak, and by at most so many pieces.
_GROWTH_SHARE, _LONGEST = 0.3, 4
_WEAKEST_SHARE = 0.15
_MOST_DELETIONS = 60

Explainer = Callable[[str, str, NDArray], tuple[Span, ...]]


def by_attribution(scorer: NumpyScorer) -> Explainer:
    def weigh(normalised: str, starts: NDArray, direction: NDArray) -> NDArray:
        return np.add.reduceat(character_weights(scorer, normalised, direction), starts)

    def inseparable(normalised: str) -> NDArray:
        characters, index = Characters.of([normalised]), scorer.manifest.encoder.ngrams
        assert index is not None
        ids = index.find(ngrams.hashes(characters)[:2, characters.real])
        singles, pairs = scorer.weights.frequencies[ids]
        return pairs[1:] >= np.maximum(np.minimum(singles[1:], singles[:-1]) / 2, 3)

    return partial(_find_spans, weigh, inseparable)


def by_deletion(scorer: Scorer) -> Explainer:
    return partial(_find_spans, partial(_deletion_weights, scorer), lambda _: np.array(False))


def _find_spans(
    weigh: Callable[[str, NDArray, NDArray], NDArray],
    inseparable: Callable[[str], NDArray],
    text: str,
    normalised: str,
    directions: NDArray,
) -> tuple[Span, ...]:
    """The spans that most raise or lower the logits along any of the directions."""
    kind = Characters.of([normalised]).kinds[kinds.GAP : -kinds.GAP]
    places = np.array(origins(text))
    # No span ends inside a piece: a word, or what came from one character of the original.
    joined = (kind[1:] == kinds.LETTER) & (kind[:-1] == kinds.LETTER) | (np.diff(places[:, 0]) == 0)
    joined |= inseparable(normalised) & (kind[1:] >= kinds.HIRAGANA) & (kind[1:] == kind[:-1])
    starts = np.flatnonzero(np.append(True, ~joined))
    stops = np.append(starts[1:], len(kind))
    weights = np.max([weigh(normalised, starts, direction) for direction in directions], axis=0)
    breaks = np.isin(kind[starts], (kinds.SPACE, kinds.PUNCTUATION))
    spans = []
    for first, last in _runs(np.where(breaks, 0, weights)):
        start, end = int(places[starts[first], 0]), int(places[stops[last] - 1, 1])
        spans.append(Span(start, end, text[start:end], float(weights[first : last + 1].sum())))
    spans.sort(key=lambda span: -abs(span.weight))
    return tuple(s for s in spans if abs(s.weight) >= _WEAKEST_SHARE * abs(spans[0].weight))


def _runs(weights: NDArray) -> list[tuple[int, int]]:
    runs = []
    for sign, most in ((1, MOST_FOR), (-1, MOST_AGAINST)):
        left = np.pad(sign * weights, 1)
        for _ in range(most):
            first = last = int(left.argmax())
            least = _GROWTH_SHARE * left[first]
            if least <= 0:
                break
            while last - first + 1 < _LONGEST and max(left[first - 1], left[last + 1]) >= least:
                if left[first - 1] > left[last + 1]:
                    first -= 1
                else:
                    last += 1
            # The pieces beside a span are its fringe, and would make poor spans themselves.
            left[first - 1 : last + 2] = 0
            runs.append((first - 1, last - 1))
    return runs


def _deletion_weights(model: Scorer, text: str, starts: NDArray, direction: NDArray) -> NDArray:
    """For any architecture: how far the score falls when each piece, or group, is deleted."""
    groups = np.array_split(np.arange(len(starts)), min(len(starts), _MOST_DELETIONS))
    edges = [*(starts[group[0]] for group in groups), len(text)]
    shortened = [text[:start] + text[stop:] for start, stop in zip(edges, edges[1:], strict=False)]
    margins = model.manifest.task.logits(model.score([text, *shortened])[0]) @ direction
    sizes = np.array([len(group) for group in groups])
    return np.repeat((margins[0] - margins[1:]) / sizes, sizes)


def unseen_parts(encoder: TextEncoder, text: str, normalised: str) -> dict[str, str]:
    """The known parts of each Han character that training never showed."""
    unseen = {}
    places: list[tuple[int, int]] = []
    for character in dict.fromkeys(normalised):
        if is_han(character) and character not in encoder.alphabet:
            symbols = encoder.character_symbols(character)
            parts = "".join(s.lstrip(COMPONENT_MARK) for s in symbols if s in encoder.symbol_ids)
            if parts:
                places = places or origins(text)
                unseen[text[slice(*places[normalised.index(character)])]] = printable(parts)
    return unseen
