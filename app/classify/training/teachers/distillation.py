"""A head on a teacher labels the unlabelled texts, and the usual small model learns from both."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bushu.classify.formats.weights import Floats
from bushu.classify.training.block_scales import scaled_blocks
from bushu.classify.training.corpus import Corpus
from bushu.classify.training.ensemble_weights import fit_ensemble_weights
from bushu.classify.training.linear import fit_svm
from bushu.classify.training.outcome import Outcome
from bushu.classify.training.teachers.encoder import FrozenEncoder
from bushu.core.messages import Message
from bushu.core.progress import Monitor
from bushu.datasets.text.ngrams import NgramIndex, frequent_ngrams
from bushu.lexicon.features import lexicon_blocks, presence_matrix, unit_idf


def distil(
    corpus: Corpus,
    alone: Outcome,
    teacher: FrozenEncoder,
    unlabelled: list[str],
    train: Callable[[Corpus], Outcome],
    monitor: Monitor,
) -> Outcome:
    """The better of `alone` and a student of the teacher, on the same validation rows."""
    task, rows = corpus.task, alone.validation_rows
    targets = corpus.targets[rows]

    def figures(scores: NDArray) -> tuple[float, float]:
        return task.loss(scores, targets), task.accuracy(scores, targets)

    with monitor.stage(Message("The teacher reads the labelled texts")):
        vectors = teacher.embed(corpus.texts, monitor.progress)
    head = _Head(corpus, vectors)
    logits = np.zeros(corpus.targets.shape)
    for fold in np.unique(alone.folds[rows]):
        logits[alone.folds == fold] = head.logits(alone.folds != fold)[alone.folds == fold]
    parts = {"teacher": logits[rows]}
    calibration = fit_ensemble_weights(task, parts, targets, {"teacher": 1})
    own_loss, own_accuracy = figures(alone.validation_scores)
    loss, accuracy = figures(task.probabilities(calibration.logits(parts)))
    monitor.note(
        Message(
            "In validation, the teacher gets {theirs:.1%} right and bushu alone {ours:.1%}.",
            theirs=accuracy,
            ours=own_accuracy,
        )
    )
    if loss >= own_loss:
        monitor.note(Message("The teacher is no better, so the model is trained without it."))
        return alone

    with monitor.stage(Message("The teacher reads the unlabelled texts")):
        vectors = np.vstack([vectors, teacher.embed(unlabelled, monitor.progress)])
    grown = replace(corpus, texts=corpus.texts + unlabelled)
    head = _Head(grown, vectors)

    def teach(chosen: NDArray[np.bool_]) -> Floats:
        parts = {"teacher": head.logits(chosen)[corpus.labelled_rows :]}
        return task.probabilities(calibration.logits(parts)).astype(np.float32)

    student = train(replace(grown, teach=teach))
    if student.interrupted or student.timed_out:
        return replace(alone, interrupted=student.interrupted, timed_out=student.timed_out)
    if figures(student.validation_scores)[0] >= own_loss:
        monitor.note(
            Message("The teacher's labels did not help, so the model without them is kept.")
        )
        return alone
    return replace(student, folds=alone.folds)


class _Head:
    """An SVM on the teacher's vectors, beside the n-grams and the lexicon."""

    def __init__(self, corpus: Corpus, vectors: NDArray) -> None:
        self._corpus, rows = corpus, np.arange(corpus.labelled_rows)
        index = NgramIndex(frequent_ngrams(corpus.texts[: corpus.labelled_rows])[0])
        self._presence = presence_matrix(index, corpus.texts)
        # A few of a transformer's dimensions are far larger than the rest.
        blocks = [vectors / vectors[rows].std(axis=0).clip(1e-6)]
        if corpus.backbone is not None:
            blocks += lexicon_blocks(corpus.backbone.lexicon, corpus.texts)
        tfidf = (self._presence[rows] * unit_idf(self._presence[rows], 1)).tocsr()
        self._dense = scaled_blocks(blocks, tfidf, corpus.targets, rows).values

    def logits(self, chosen: NDArray[np.bool_]) -> NDArray:
        """For every text, having learnt from the chosen labelled rows."""
        rows, corpus = np.flatnonzero(chosen), self._corpus
        presence = self._presence[rows]
        idf = unit_idf(presence, 1)[:, None]
        svm = fit_svm(corpus.task, presence, idf, corpus.targets[rows], 0, self._dense[rows])
        return svm.logits(self._presence, self._dense)
