"""Varied rows first, then uncertain ones, and all along those that may be of a rare category."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bushu.classify.presets.backbone import normalise_for, open_backbone
from bushu.classify.suggestions.near_copies import letters_of, without_near_copies
from bushu.classify.suggestions.posterior import Posterior
from bushu.datasets.text.ngrams import NgramIndex, frequent_ngrams
from bushu.lexicon import BACKBONES
from bushu.lexicon.features import (
    DenseFeatures,
    Features,
    lexicon_blocks,
    presence_matrix,
    unit_idf,
)

Key = TypeVar("Key")

_VARIED_LABELS = 40  # with fewer, a model's doubts mean little
# Each call looks at a new sample of a large pool, so the time does not grow with it.
_MOST_CANDIDATES, _MOST_CHARACTERS, _MOST_LABELLED = 6_000, 250_000, 1_500
_SHORTLIST, _VARIED_SHORTLIST, _MOST_WEIGHED = 400, 800, 200
# Where the posterior mean leaves a yes or no open, and how small a lead leaves a choice open.
_BORDER, _BORDER_WIDTH, _MARGIN_WIDTH = 0.4, 0.2, 0.2
# A category with fewer rows is sought out, in up to one suggestion of so many.
_FEW_ROWS, _SOUGHT_EVERY, _NAMED_ROWS = 5, 4, 20
_MIN_RESEMBLANCE = 0.2
# A text's opening tells enough for choosing it, and bounds the cost.
_CHARACTERS_READ = 200
# The variance of a block of the lexicon, and of one scalar, where the n-grams have 1.
_BLOCK_VARIANCE, _SCALAR_VARIANCE = 0.4, 0.08


def choose(
    texts: Sequence[str],
    answers: Mapping[int, Collection[Key]],
    pool: Sequence[int],
    count: int,
    *,
    names: Mapping[Key, str],
    multi_label: bool,
    lang: str,
    seed: int = 0,
) -> list[int]:
    """Up to `count` positions from `pool`, with no near copy of another or of a labelled text.

    `answers` has the categories of each labelled position, and `names` the name of every category.
    """
    rng = np.random.default_rng([seed, len(answers)])
    labelled, targets = _labelled_sample(texts, answers, list(names), rng)
    counts = targets.sum(axis=0)
    sought = [name for name, rows in zip(names.values(), counts, strict=True) if rows < _FEW_ROWS]
    candidates = _candidates(texts, rng.permutation(pool).tolist(), answers, sought, count, lang)
    if not candidates or not count:
        return []
    known = _openings([*(texts[at] for at in labelled), *names.values()], lang)
    # The matrices are small, and BLAS's threads would only wait for one another.
    with threadpool_limits(1, "blas"):
        features = _features([*known, *candidates], lang)
        examples, titles, rows = (
            features[part]
            for part in np.split(np.arange(len(features)), [len(labelled), len(known)])
        )
        chosen = _ranked(Posterior(examples, targets), rows, targets, multi_label, count)
        found = _resembling(rows, examples, titles, targets, count // _SOUGHT_EVERY, rng)
    for place, row in enumerate(found, 1):
        chosen.insert(place * _SOUGHT_EVERY - 1, row)
    ranked = map(list(candidates).__getitem__, dict.fromkeys(chosen))
    novel = without_near_copies(ranked, known[: len(labelled)])
    return [candidates[text] for text in islice(novel, count)]


def _openings(texts: Sequence[str], lang: str) -> list[str]:
    return normalise_for(lang, [text.strip()[:_CHARACTERS_READ] for text in texts])


def _features(normalised: Sequence[str], lang: str) -> Features:
    """The mean row has length 1."""
    presence = presence_matrix(NgramIndex(frequent_ngrams(normalised)[0]), normalised)
    dense = None
    if lang in BACKBONES:
        blocks = lexicon_blocks(open_backbone(lang).lexicon, normalised)
        variances = [_BLOCK_VARIANCE if b.shape[1] > 1 else _SCALAR_VARIANCE for b in blocks]
        dense = DenseFeatures.of(blocks, variances)
    features = Features.of(presence, unit_idf(presence, 2), dense)
    return features.scaled((1 + (features.dense**2).sum(axis=1).mean()) ** -0.5)


def _labelled_sample(
    texts: Sequence[str],
    answers: Mapping[int, Collection[Key]],
    keys: list[Key],
    rng: np.random.Generator,
) -> tuple[list[int], NDArray[np.float32]]:
    """Positions and their targets. Of very many, those of rare categories are likeliest kept."""
    positions = [at for at in sorted(answers) if texts[at].strip()]
    columns = {key: column for column, key in enumerate(keys)}
    targets = np.zeros((len(positions), len(keys)), bool)
    for row, position in enumerate(positions):
        targets[row, [columns[key] for key in answers[position]]] = True
    if len(positions) > _MOST_LABELLED:
        weights = (targets @ targets.sum(axis=0).clip(1) ** -0.5).clip(len(positions) ** -0.5)
        kept = rng.choice(len(positions), _MOST_LABELLED, replace=False, p=weights / weights.sum())
        positions, targets = [positions[row] for row in kept], targets[kept]
    return positions, targets.astype(np.float32)


def _candidates(
    texts: Sequence[str],
    shuffled: list[int],
    labelled: Collection[int],
    sought: list[str],
    count: int,
    lang: str,
) -> dict[str, int]:
    """Normalised texts whose letters differ, in a random order, with a position for each."""
    # A sample would miss the few rows that hold a rare category's name.
    named = [
        position
        for name in sought[:_NAMED_ROWS]
        for position in islice((at for at in shuffled if name in texts[at]), _NAMED_ROWS)
    ]
    taken = {"", *map(letters_of, _openings([texts[at] for at in labelled], lang))}
    found: dict[str, int] = {}
    characters, order = 0, [*shuffled[:_VARIED_SHORTLIST], *named, *shuffled[_VARIED_SHORTLIST:]]
    for start in range(0, len(order), 500):
        positions = order[start : start + 500]
        openings = _openings([texts[at] for at in positions], lang)
        for position, text in zip(positions, openings, strict=True):
            if (letters := letters_of(text)) not in taken:
                taken.add(letters)
                found[text] = position
                characters += min(len(text), _CHARACTERS_READ)
        is_full = len(found) >= _MOST_CANDIDATES or characters >= _MOST_CHARACTERS
        if is_full and len(found) >= count:
            break
    return found


def _ranked(
    posterior: Posterior, rows: Features, targets: NDArray, multi_label: bool, count: int
) -> list[int]:
    counts = targets.sum(axis=0)
    has_contrast = bool(((counts > 0) & (counts < len(targets))).any())
    if len(targets) < _VARIED_LABELS or not has_contrast:
        weights, size = np.ones(len(rows), np.float32), _VARIED_SHORTLIST
    else:
        means = posterior.means(rows)[:, counts > 0]
        weights, size = _uncertainty(means, counts[counts > 0], multi_label), _SHORTLIST
    order = np.argsort(-weights, kind="stable")
    shortlist = order[:size]
    best = posterior.most_informative(
        rows[shortlist], weights[shortlist], min(count, _MOST_WEIGHED)
    )
    return list(dict.fromkeys([*shortlist[best].tolist(), *order.tolist()]))


def _uncertainty(means: NDArray, counts: NDArray, multi_label: bool) -> NDArray[np.float32]:
    """From 0 to 1. A doubt counts for more the rarer the category that it is about."""
    if multi_label:
        doubts = np.exp(-(((means - _BORDER) / _BORDER_WIDTH) ** 2) / 2) @ (1 / counts)
    else:
        leading = np.argsort(-means, axis=1)[:, :2]
        first, second = np.take_along_axis(means, leading, axis=1).T
        doubts = np.exp((second - first) / _MARGIN_WIDTH) * (1 / counts)[leading].sum(axis=1)
    return (doubts / max(doubts.max(), 1e-30)).astype(np.float32)


def _resembling(
    rows: Features,
    examples: Features,
    titles: Features,
    targets: NDArray,
    count: int,
    rng: np.random.Generator,
) -> list[int]:
    """For the categories with few rows, in turn, the row most like its name or its examples."""
    columns = rng.permutation(np.flatnonzero(targets.sum(axis=0) < _FEW_ROWS))[:count]
    lengths, scores = rows.lengths().clip(1e-6), []
    for column in columns:
        own = [titles[np.array([column])], examples[np.flatnonzero(targets[:, column])]]
        cosines = [rows.kernel(each) / each.lengths().clip(1e-6) for each in own]
        scores.append(np.hstack(cosines).max(axis=1) / lengths)
    found: list[int] = []
    # One category gets only a few, since the texts may hold no more of it.
    for turn in range(min(count, len(scores) * -(-count // 3))):
        own_scores = scores[turn % len(scores)]
        own_scores[found] = 0
        if own_scores.max() >= _MIN_RESEMBLANCE:
            found.append(int(own_scores.argmax()))
    return found
