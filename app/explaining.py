"""From a model's scores to the spans of the original text that caused them."""

import numpy as np
from numpy.typing import NDArray

from bushu.datasets import characters as kinds
from bushu.datasets.characters import Characters
from bushu.datasets.encoder import COMPONENT_MARK, TextEncoder
from bushu.datasets.normalise import origins
from bushu.datasets.radicals import is_han, printable
from bushu.loading import Scorer
from bushu.results import Span
from bushu.runtime.attribution import character_weights, inseparable
from bushu.runtime.model import NumpyModel

MOST_FOR, MOST_AGAINST = 5, 3
# A span grows while a neighbour has this share of its peak, and by at most so many pieces.
_GROWTH_SHARE, _LONGEST = 0.3, 4
_WEAKEST_SHARE = 0.15
_MOST_DELETIONS = 60


def find_spans(model: Scorer, text: str, normalised: str, scores: NDArray) -> tuple[Span, ...]:
    """The spans that most raise or lower the likeliest label's odds against its rivals."""
    rivals = scores.astype(np.float64) + 1e-12
    rivals[scores.argmax()] = 0
    direction = -rivals / rivals.sum()
    direction[scores.argmax()] = 1
    kind = Characters.of([normalised]).kinds[kinds.GAP : -kinds.GAP]
    places = np.array(origins(text))
    # No span ends inside a piece: a word, or what came from one character of the original.
    joined = (kind[1:] == kinds.LETTER) & (kind[:-1] == kinds.LETTER) | (np.diff(places[:, 0]) == 0)
    if isinstance(model, NumpyModel):
        unspaced = kind >= kinds.HIRAGANA
        joined |= inseparable(model, normalised) & unspaced[1:] & (kind[1:] == kind[:-1])
    starts = np.flatnonzero(np.append(True, ~joined))
    stops = np.append(starts[1:], len(kind))
    if isinstance(model, NumpyModel):
        weights = np.add.reduceat(character_weights(model, normalised, direction), starts)
    else:
        weights = _deletion_weights(model, normalised, starts, direction)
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
    margins = np.log(model.score([text, *shortened])[0] + 1e-12) @ direction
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
