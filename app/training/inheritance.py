"""What the default model takes over from the model that it starts from."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from bushu.datasets.encoder import COMPONENT_MARK, TextEncoder
from bushu.datasets.labels import label_key
from bushu.datasets.ngrams import FIRST_ID, KINDS, UNKNOWN
from bushu.loading import Scorer, in_numpy
from bushu.runtime.model import NumpyModel
from bushu.runtime.weights import Floats, arrays_of
from bushu.training.job import Corpus
from bushu.training.linear import Linear

_READING = ("embeddings", "unit_kernel", "unit_bias", "feature_kernel", "feature_bias")
_ROWS_TO_MATCH_BY = 2000


@dataclass(frozen=True)
class Inheritance:
    """Starting values by their names in `Weights`. The rest comes only with the same classes."""

    arrays: dict[str, Floats] = field(default_factory=dict)
    counts: Floats | None = None
    linear: Linear | None = None
    min_count: int | None = None


def match_classes(start: Scorer, corpus: Corpus) -> NDArray[np.intp] | None:
    """The starting model's class for each new one, if they are the same classes.

    They may go by other names, such as 好评 and 差评 for positive and negative.
    """
    old, new = ([label_key(label) for label in each.labels] for each in (start.manifest, corpus))
    if len(old) != len(new):
        return None
    step = max(1, len(corpus.texts) // _ROWS_TO_MATCH_BY)
    agreement = np.zeros((len(new), len(old)))
    guesses = in_numpy(start).score(corpus.texts[::step])[0].argmax(axis=1)
    np.add.at(agreement, (corpus.classes[::step], guesses), 1)
    recalls = agreement / agreement.sum(axis=1, keepdims=True).clip(1)
    chance = 1 / len(new)
    if set(old) == set(new):
        order, least = np.array([old.index(label) for label in new]), chance * 0.9
    else:
        order, least = linear_sum_assignment(-recalls)[1], chance + 0.3 * (1 - chance)
    return order if recalls[np.arange(len(new)), order].mean() >= least else None


def inherit(start: Scorer, encoder: TextEncoder, order: NDArray[np.intp] | None) -> Inheritance:
    """Fit the starting model's tables to the grown `encoder`, and its classes to `order`."""
    old = vars(start.weights) if isinstance(start, NumpyModel) else arrays_of(start.model)
    arrays = {name: old[name] for name in _READING}
    # A character that now gets a vector starts from the one it was read with until now.
    added = encoder.vocabulary[len(start.manifest.encoder.vocabulary) :]
    is_character = np.array([len(s) == 1 or s[0] != COMPONENT_MARK for s in added], np.float32)
    fresh = is_character[:, None] * old["embeddings"][UNKNOWN]
    arrays["embeddings"] = np.vstack([old["embeddings"], fresh])
    if order is None:
        return Inheritance(arrays)

    known, grown = start.manifest.encoder.ngrams, encoder.ngrams
    assert known is not None and grown is not None
    places = grown.find(known.keys)

    def moved(table: Floats) -> Floats:
        result = np.zeros((len(grown), len(order)), np.float32)
        result[places] = table[FIRST_ID:, order]
        return result

    by_kind = old["evidence_kernel"].reshape(KINDS, len(order) + 1, -1)
    arrays |= {
        "evidence_kernel": by_kind[:, [*order, len(order)]].reshape(-1, by_kind.shape[2]),
        "output_kernel": old["output_kernel"][:, order],
        "output_bias": old["output_bias"][order],
    }
    linear = Linear(moved(old["ngram_scores"]), old["ngram_bias"][order])
    return Inheritance(arrays, moved(old["counts"]), linear, in_numpy(start).weights.min_count)
