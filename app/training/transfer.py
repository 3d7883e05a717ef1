"""What the default model takes over from a pretrained one."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from bushu.datasets.labels import label_key
from bushu.datasets.messages import Message
from bushu.datasets.text.encoder import COMPONENT_MARK, TextEncoder
from bushu.datasets.text.ngrams import FIRST_ID, KINDS, UNKNOWN
from bushu.formats.weights import Floats
from bushu.progress import Monitor
from bushu.runtime.loading import without_keras
from bushu.runtime.scorer import Scorer
from bushu.training.corpus import Corpus
from bushu.training.linear import Linear

_BACKBONE = ("embeddings", "unit_kernel", "unit_bias", "feature_kernel", "feature_bias")
_ROWS_TO_MATCH_BY = 2000


@dataclass(frozen=True)
class Transfer:
    """Initial values by their names in `Weights`. The rest comes only with the same classes."""

    arrays: dict[str, Floats] = field(default_factory=dict)
    counts: Floats | None = None
    linear: Linear | None = None
    min_count: float = 0


def match_classes(pretrained: Scorer, corpus: Corpus, monitor: Monitor) -> NDArray[np.intp] | None:
    """The pretrained model's class for each new one, if they are the same classes."""
    order = _matching(pretrained, corpus)
    if order is not None:
        pairs = zip(np.array(pretrained.manifest.labels)[order], corpus.task.labels, strict=True)
        listed = ", ".join(f"{old} as {new}" for old, new in pairs)
        monitor.note(Message("Classes kept from the pretrained model: {pairs}", pairs=listed))
    elif pretrained.manifest.labels:
        monitor.note(
            Message("The pretrained model's classes do not fit these rows: learning them anew.")
        )
    return order


def _matching(pretrained: Scorer, corpus: Corpus) -> NDArray[np.intp] | None:
    """They may go by other names, such as 好评 and 差评 for positive and negative."""
    task = pretrained.manifest.task
    old, new = ([label_key(label) for label in each.labels] for each in (task, corpus.task))
    if len(old) != len(new) or task.name != corpus.task.name:
        return None
    step = max(1, len(corpus.texts) // _ROWS_TO_MATCH_BY)
    chosen = task.chosen(without_keras(pretrained).score(corpus.texts[::step])[0])
    recalls = corpus.targets[::step].T @ chosen / corpus.targets[::step].sum(0)[:, None].clip(1)
    chance = 1 / len(new)
    if set(old) == set(new):
        order, least = np.array([old.index(label) for label in new]), chance * 0.9
    else:
        order, least = linear_sum_assignment(-recalls)[1], chance + 0.3 * (1 - chance)
    return order if recalls[np.arange(len(new)), order].mean() >= least else None


def transfer_weights(
    pretrained: Scorer, encoder: TextEncoder, order: NDArray[np.intp] | None
) -> Transfer:
    """Fit the pretrained model's tables to the grown `encoder`, and its classes to `order`."""
    old = pretrained.arrays()
    arrays = {name: old[name] for name in _BACKBONE}
    # A character that now gets a vector starts from the one it was read with until now.
    added = encoder.vocabulary[len(pretrained.manifest.encoder.vocabulary) :]
    is_character = np.array([len(s) == 1 or s[0] != COMPONENT_MARK for s in added], np.float32)
    fresh = is_character[:, None] * old["embeddings"][UNKNOWN]
    arrays["embeddings"] = np.vstack([old["embeddings"], fresh])
    if order is None:
        return Transfer(arrays)

    known, grown = pretrained.manifest.encoder.ngrams, encoder.ngrams
    assert known is not None and grown is not None
    places, width = grown.find(known.keys), old["counts"].shape[1]
    columns = [*order, *range(len(order), width)]

    def moved(table: Floats) -> Floats:
        result = np.zeros((len(grown), table.shape[1]), np.float32)
        result[places] = table[FIRST_ID:]
        return result

    by_kind = old["count_kernel"].reshape(KINDS, width + 1, -1)
    arrays |= {
        "count_kernel": by_kind[:, [*columns, width]].reshape(-1, by_kind.shape[2]),
        "output_kernel": old["output_kernel"][:, order],
        "output_bias": old["output_bias"][order],
    }
    linear = Linear(moved(old["ngram_scores"][:, order]), old["ngram_bias"][order])
    return Transfer(arrays, moved(old["counts"][:, columns]), linear, float(old["min_count"]))
