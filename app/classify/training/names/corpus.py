"""What there is to learn from: the categories, their examples, and a file's rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.weights import Floats
from bushu.classify.tasks import make_task
from bushu.classify.training.corpus import Corpus, starting_point
from bushu.classify.training.settings import Settings
from bushu.core.errors import BushuError
from bushu.datasets.text.encoder import TextEncoder

# Self-training's time is cubic in its rows, and its memory square.
MAX_UNLABELLED, MAX_LABELLED = 3_000, 1_500
# From this many labelled rows a category, on average, ordinary training does as well.
_ENOUGH_ROWS = 20


@dataclass(frozen=True)
class NamedCorpus:
    """A corpus whose rows come in four runs: names, examples, labelled rows, unlabelled rows."""

    corpus: Corpus
    # Where the file's own labelled rows start.
    first_labelled: int

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        labels: Mapping[int, Collection[str]],
        names: Mapping[str, str],
        examples: Mapping[str, Sequence[str]],
        multi_label: bool,
        settings: Settings,
    ) -> "NamedCorpus":
        """The arguments are those of `learn_from_names`."""
        if len(names) < (1 if multi_label else 2):
            raise BushuError("Give at least two categories.")
        if not any(map(str.strip, texts)):
            raise BushuError("There is no text to learn from.")
        encoder, backbone, region_weights = starting_point(texts, settings)
        seeds = [(name, label) for label, name in names.items()]
        seeds += [(text, label) for label, own in examples.items() for text in own]
        answers = [*([label] for _, label in seeds), *labels.values()]
        columns = {label: column for column, label in enumerate(names)}
        targets = np.zeros((len(answers), len(names)), np.float32)
        for row, own in enumerate(answers):
            targets[row, [columns[label] for label in own]] = 1
        known = encoder.normalise([*(text for text, _ in seeds), *(texts[at] for at in labels)])
        others = [text for at, text in enumerate(texts) if at not in labels]
        unlabelled = _unlabelled_sample(others, {"", *known}, encoder, settings.seed)
        task = make_task(list(names), multi_label)
        corpus = Corpus(known + unlabelled, targets, task, encoder, backbone, region_weights)
        return cls(corpus, len(seeds))

    @property
    def labelled(self) -> NDArray[np.intp]:
        """The file's own labelled rows."""
        return np.arange(self.first_labelled, self.corpus.labelled_rows)

    @property
    def has_enough_labels(self) -> bool:
        """Whether ordinary training does as well as self-training."""
        names, known = len(self.corpus.task.labels), self.corpus.labelled_rows
        return known - names >= min(_ENOUGH_ROWS * names, MAX_LABELLED)

    def bounded(self, seed: int) -> tuple["NamedCorpus", NDArray[np.intp]]:
        """With the names and at most `MAX_LABELLED` labelled rows, and which rows were kept."""
        corpus, names = self.corpus, len(self.corpus.task.labels)
        kept = np.arange(corpus.labelled_rows)
        if len(kept) - names > MAX_LABELLED:
            chances = _rarities(corpus.targets[names:])
            drawn = np.random.default_rng(seed).choice(kept[names:], MAX_LABELLED, False, chances)
            kept = np.append(kept[:names], np.sort(drawn))
        texts = [*(corpus.texts[row] for row in kept), *corpus.texts[corpus.labelled_rows :]]
        smaller = replace(corpus, texts=texts, targets=corpus.targets[kept])
        return NamedCorpus(smaller, int((kept < self.first_labelled).sum())), kept


def _unlabelled_sample(
    texts: Sequence[str], taken: set[str], encoder: TextEncoder, seed: int
) -> list[str]:
    """Distinct normalised texts, drawn at random. Only those that are drawn are normalised."""
    order = np.random.default_rng(seed).permutation(len(texts))
    found: dict[str, None] = {}
    for start in range(0, len(texts), MAX_UNLABELLED):
        drawn = encoder.normalise([texts[at] for at in order[start : start + MAX_UNLABELLED]])
        found |= dict.fromkeys(text for text in drawn if text not in taken)
        if len(found) >= MAX_UNLABELLED:
            break
    return list(found)[:MAX_UNLABELLED]


def _rarities(targets: Floats) -> NDArray:
    """Chances for the rows, under which every label is drawn about equally often."""
    weights = (targets @ (1 / targets.sum(axis=0, dtype=float).clip(1))).clip(1 / len(targets))
    return weights / weights.sum()
