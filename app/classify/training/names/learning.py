"""Choosing how to learn, by how many labels there are."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bushu.classify.formats.weights import Floats
from bushu.classify.models.registry import LINEAR_MODEL
from bushu.classify.runtime.scorer import Scorer
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.ensemble import train_ensemble
from bushu.classify.training.loop import Trainer
from bushu.classify.training.names.corpus import NamedCorpus
from bushu.classify.training.names.self_training import SelfTraining
from bushu.classify.training.names.student import Student
from bushu.classify.training.settings import check_settings
from bushu.core.progress import Monitor

# In ordinary training, a category with fewer labelled rows gets guessed ones, up to this many.
_FEWEST_ROWS = 8


def learn_from_names(
    texts: Sequence[str],
    labels: Mapping[int, Collection[str]],
    names: Mapping[str, str],
    *,
    examples: Mapping[str, Sequence[str]] | None = None,
    multi_label: bool = False,
    lang: str | None = None,
    seed: int = 0,
) -> Scorer:
    """A linear model from the categories' names, the texts, and however many labels there are.

    It needs scikit-learn and no TensorFlow. It takes about three seconds however many texts are
    unlabelled, since it learns from a sample of 3,000. From 20 labels a category, on average, it
    is `bushu.train`'s linear model, in which only the categories with few rows use their names.
    It measures nothing: to score it, leave some labels out. `Classifier(result)` runs it.

    Args:
        texts: All the texts, labelled or not, as they were written.
        labels: For each labelled text's position, its labels, which are keys of `names`: exactly
            one, or with `multi_label` any number. It may be empty.
        names: Each of the model's labels, in order, and the category's name as people read it.
            A label can be an id, such as `{"7": "物流太慢"}`.
        examples: More texts for some labels, from outside `texts`.
        multi_label: A text has any number of labels.
        lang: `zh`, `ja` or `en`. By default it is told from the texts.
        seed: The same seed gives the same model.

    Raises:
        BushuError: There is no text, or there are under two categories (with `multi_label`, none).
    """
    settings = check_settings(LINEAR_MODEL, lang=lang, seed=seed)
    named = NamedCorpus.of(texts, labels, names, examples or {}, multi_label, settings)
    with threadpool_limits(1, "blas"):
        if named.has_enough_labels:
            return train_ensemble(topped_up(named, seed), settings, Trainer(Monitor(), None)).scorer
        training, given = SelfTraining(named), np.arange(named.corpus.labelled_rows)
        return Student(training.sample, training.run(given), given).scorer(settings)


def topped_up(named: NamedCorpus, seed: int) -> Corpus:
    """For ordinary training: the file's labelled rows, and then the examples.

    A category that has few of those also gets its name, and the unlabelled rows most like it.
    """
    corpus, task, names = named.corpus, named.corpus.task, len(named.corpus.task.labels)
    own = np.append(named.labelled, np.arange(names, named.first_labelled))
    texts, targets = [corpus.texts[row] for row in own], corpus.targets[own]
    lacking = (_FEWEST_ROWS - targets.sum(axis=0)).clip(0).astype(int)
    rare = np.flatnonzero(lacking)
    if not rare.size:
        return replace(corpus, texts=texts, targets=targets)

    bounded, kept = named.bounded(seed)
    training, first = SelfTraining(bounded), bounded.corpus.labelled_rows
    logits = training.start(np.arange(first))[first:]
    chosen = task.chosen(task.probabilities(logits))
    places = np.argsort(np.argsort(np.where(chosen, -logits, np.inf), axis=0), axis=0)
    guessed = np.flatnonzero((chosen & (places < lacking)).any(axis=1))

    def teach(is_used: NDArray[np.bool_]) -> Floats:
        given = np.flatnonzero(np.isin(kept, own[is_used]) | (kept < names))
        guesses = task.probabilities(training.start(given)[first:][guessed])
        return np.vstack([corpus.targets[rare], task.hardened(guesses)])

    texts += [
        *(corpus.texts[at] for at in rare),
        *(bounded.corpus.texts[first + r] for r in guessed),
    ]
    return replace(corpus, texts=texts, targets=targets, teach=teach)
