"""What the default and linear models take over from a pretrained model or a backbone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from bushu.classify.formats.weights import Floats
from bushu.classify.presets.backbone import PRETRAINED_ARRAYS
from bushu.classify.runtime.loading import without_keras
from bushu.classify.runtime.scorer import Scorer
from bushu.classify.tasks import Task
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.linear import Linear
from bushu.classify.training.settings import Settings
from bushu.core.messages import Message
from bushu.core.progress import Monitor
from bushu.datasets.text.encoder import COMPONENT_MARK, TextEncoder
from bushu.datasets.text.ngrams import FIRST_ID, KINDS, UNKNOWN
from bushu.tables.labels import label_key

_ROWS_TO_MATCH_BY = 2000
# With more rows, a backbone's context units only hold the model back. It then starts from the
# character vectors alone, as small as fresh ones.
_MAX_ROWS_FOR_CONTEXT_UNITS, _FRESH_DEVIATION = 2000, 0.12
# The least area under the ROC curve with which an old class finds a new one's rows.
_SAME_NAME_AUC, _OTHER_NAME_AUC = 0.45, 0.75
# For each new label that has one, the pretrained model's label. Both go by their places.
Matches = Mapping[int, int]


@dataclass(frozen=True)
class Transfer:
    """Initial values by their names in `RegionWeights`. The rest needs classes that match."""

    arrays: dict[str, Floats] = field(default_factory=dict)
    counts: Floats | None = None
    linear: Linear | None = None
    frequencies: Any = 0
    min_count: float = 0


def match_classes(pretrained: Scorer | None, corpus: Corpus, monitor: Monitor) -> Matches:
    if pretrained is None or not pretrained.manifest.labels:
        return {}
    old, new = pretrained.manifest.labels, corpus.task.labels
    matches = (
        _matches(pretrained, corpus) if pretrained.manifest.task.name == corpus.task.name else {}
    )
    # One class of a softmax says nothing without another to be set against.
    if len(matches) < (1 if corpus.task.multi_label else 2):
        monitor.note(
            Message("The pretrained model's classes do not fit these rows: learning them anew.")
        )
        return {}
    pairs = ", ".join(f"{old[matches[at]]} as {new[at]}" for at in sorted(matches))
    monitor.note(Message("Classes kept from the pretrained model: {pairs}.", pairs=pairs))
    return matches


def _matches(pretrained: Scorer, corpus: Corpus) -> Matches:
    """By name, and then by prediction: 好评 and 差评 may be positive and negative."""
    old, new = ([*map(label_key, each.labels)] for each in (pretrained.manifest, corpus.task))
    step = max(1, corpus.labelled_rows // _ROWS_TO_MATCH_BY)
    rows = slice(0, corpus.labelled_rows, step)
    scores = without_keras(pretrained).score(corpus.texts[rows])[0]
    auc = _areas_under_curve(corpus.targets[rows], scores)
    named = {at: old.index(label) for at, label in enumerate(new) if label in old}
    if named and np.mean([auc[pair] for pair in named.items()]) < _SAME_NAME_AUC:
        return {}
    auc[list(named)] = auc[:, list(named.values())] = 0
    pairs = zip(*linear_sum_assignment(-auc), strict=True)
    return named | {int(a): int(b) for a, b in pairs if auc[a, b] >= _OTHER_NAME_AUC}


def _areas_under_curve(targets: Floats, scores: NDArray) -> NDArray:
    """`(new labels, old labels)`."""
    ordered = np.sort(scores, axis=0)
    ranks = [
        (np.searchsorted(a, b, "left") + np.searchsorted(a, b, "right")) / 2
        for a, b in zip(ordered.T, scores.T, strict=True)
    ]
    positives = targets.sum(axis=0)[:, None]
    pairs = positives * (len(targets) - positives)
    wins = targets.T @ np.transpose(ranks) - positives**2 / 2
    return np.where(pairs > 0, wins / pairs.clip(1), 0.5)


def transfer_weights(
    corpus: Corpus, settings: Settings, encoder: TextEncoder, matches: Matches
) -> Transfer:
    """Fit the earlier tables to the grown `encoder`, and their classes to the new ones."""
    pretrained = settings.pretrained
    old = corpus.region_weights if pretrained is None else pretrained.arrays()
    arrays = grown_region_weights(old, encoder) if "embeddings" in old else {}
    if pretrained is None and arrays and len(corpus.texts) > _MAX_ROWS_FOR_CONTEXT_UNITS:
        return Transfer(
            {"embeddings": arrays["embeddings"] * _FRESH_DEVIATION / old["embeddings"].std()}
        )
    if pretrained is None or not matches:
        return Transfer(arrays)

    known, grown = pretrained.manifest.encoder.ngrams, encoder.ngrams
    assert known is not None and grown is not None
    places, task = grown.find(known.keys), corpus.task

    def moved(table: NDArray) -> Floats:
        result = np.zeros((len(grown), *table.shape[1:]), np.float32)
        result[places] = table[FIRST_ID:]
        return result

    def relabelled(logits: NDArray) -> Floats:
        return _relabelled(task, logits, matches, len(task.labels))

    linear = Linear(moved(relabelled(old["ngram_scores"])), relabelled(old["ngram_bias"]))
    frequencies = moved(without_keras(pretrained).weights.frequencies)
    if not arrays:
        return Transfer(linear=linear, frequencies=frequencies)

    # The count columns that follow the labels' stay last.
    old_width, width = old["counts"].shape[1], task.count_width
    columns = dict(matches) | {
        width - n: old_width - n for n in range(1, width - len(task.labels) + 1)
    }
    counts = np.zeros((len(old["counts"]), width), np.float32)
    counts[:, list(columns)] = old["counts"][:, list(columns.values())]
    by_kind = old["count_kernel"].reshape(KINDS, old_width + 1, -1)
    kernel = np.zeros((KINDS, width + 1, by_kind.shape[2]), np.float32)
    kept = by_kind[:, list(columns.values())]
    # A new column shifts the others' features alike, which a centred kernel does not see.
    kernel[:, list(columns)], kernel[:, -1] = (
        kept - kept.mean(axis=1, keepdims=True),
        by_kind[:, -1],
    )
    arrays |= {
        "count_kernel": kernel.reshape(-1, kernel.shape[2]),
        "output_kernel": relabelled(old["output_kernel"]),
        "output_bias": relabelled(old["output_bias"]),
    }
    return Transfer(arrays, moved(counts), linear, frequencies, float(old["min_count"]))


def grown_region_weights(old: Mapping[str, Floats], encoder: TextEncoder) -> dict[str, Floats]:
    # A character that now gets a vector starts from the one it was read with until now.
    added = encoder.vocabulary[len(old["embeddings"]) - FIRST_ID :]
    is_character = np.array([len(s) == 1 or s[0] != COMPONENT_MARK for s in added], np.float32)
    fresh = is_character[:, None] * old["embeddings"][UNKNOWN]
    arrays = {name: old[name] for name in PRETRAINED_ARRAYS}
    return arrays | {"embeddings": np.vstack([old["embeddings"], fresh])}


def _relabelled(task: Task, logits: NDArray, matches: Matches, count: int) -> Floats:
    """The last axis by the new labels. A new class starts midway between those that are kept."""
    kept = logits[..., list(matches.values())]
    result = np.zeros((*logits.shape[:-1], count), np.float32)
    result[..., list(matches)] = kept if task.multi_label else kept - kept.mean(-1, keepdims=True)
    return result
