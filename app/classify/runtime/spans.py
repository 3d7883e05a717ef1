"""Choosing the few runs of words that weigh most in each text of a batch."""

import numpy as np
from numpy.typing import NDArray

MOST_FOR, MOST_AGAINST = 5, 3
# A span grows while a neighbour has this proportion of its peak, up to so many words.
_GROWTH_PROPORTION, _MAX_WORDS = 0.3, 3
_WEAKEST_SHARE = 0.15


def strongest_runs(
    weights: NDArray, sizes: NDArray, text_starts: NDArray
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Each run's text, first word, last word and weight, by text and strongest first.

    `weights` and `sizes` are those of all words end to end. Words of weight zero stand before,
    between and after the texts, whose first words are at `text_starts`.
    """
    owners = np.repeat(np.arange(len(text_starts)), np.diff(text_starts, append=len(weights)))
    found = []
    for sign, most in ((1, MOST_FOR), (-1, MOST_AGAINST)):
        left = sign * weights
        for _ in range(most):
            peaks = np.maximum.reduceat(left, text_starts)
            places = np.flatnonzero(left[text_starts[0] :] == peaks[owners]) + text_starts[0]
            places = places[left[places] > 0]
            texts, firsts = np.unique(owners[places - text_starts[0]], return_index=True)
            first, last = _grown(left, sizes, places[firsts])
            # The words beside a span are its fringe, and would make poor spans themselves.
            for step in range(-1, _MAX_WORDS + 1):
                left[np.minimum(first + step, last + 1)] = 0
            found.append((texts, first, last))
    texts, first, last = map(np.concatenate, zip(*found, strict=True))
    running = np.cumsum(weights, dtype=np.float64)
    totals = running[last] - running[first - 1]
    strongest = np.zeros(len(text_starts))
    np.maximum.at(strongest, texts, np.abs(totals))
    order = np.lexsort((-np.abs(totals), texts))
    order = order[np.abs(totals[order]) >= _WEAKEST_SHARE * strongest[texts[order]]]
    return texts[order], first[order], last[order], totals[order]


def _grown(weights: NDArray, sizes: NDArray, peaks: NDArray) -> tuple[NDArray, NDArray]:
    first, last = peaks.copy(), peaks.copy()
    for _ in range(_MAX_WORDS - 1):
        before, after = weights[first - 1], weights[last + 1]
        # One character says little by itself, and takes any neighbour that agrees with it.
        least = np.where((first == last) & (sizes[first] == 1), 0, _GROWTH_PROPORTION)
        grows = np.maximum(before, after) > least * weights[peaks]
        first -= grows & (before > after)
        last += grows & (before <= after)
    return first, last
