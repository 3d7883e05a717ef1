"""A trained model, and everything that can be done with one."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from bushu.backend import start_keras
from bushu.console import Console
from bushu.datasets.characters import Characters, chunks
from bushu.datasets.encoder import TextEncoder
from bushu.datasets.errors import BushuError
from bushu.datasets.examples import read_examples
from bushu.datasets.familiarity import Familiarity
from bushu.datasets.files import StrPath, check_output, written_whole
from bushu.datasets.normalise import is_cut
from bushu.datasets.tables import ReadOptions, as_texts, extend_frame
from bushu.evaluation import Evaluation, evaluate_scores
from bushu.explaining import find_spans, unseen_parts
from bushu.keras_model import KerasModel
from bushu.labelling import Labelling, TableOptions
from bushu.loading import Scorer, in_numpy, open_model
from bushu.manifest import DEFAULT_MODEL
from bushu.results import FLAGS, Explanation, Prediction
from bushu.runtime import npz
from bushu.runtime.model import NumpyModel

_CHARACTERS_AT_ONCE = 500_000
_FLAG_SETS = [
    tuple(flag for bit, flag in enumerate(FLAGS) if number >> bit & 1)
    for number in range(2 ** len(FLAGS))
]


class Classifier:
    """Labels raw text. It pickles, and is safe to share between threads.

    `bushu.train` and `bushu.load` make one. `Classifier(model)` takes a Keras model that bushu
    trained, such as one from `keras.saving.load_model`.

    Wherever a method takes `texts`, they may be a list, a Series or a DataFrame.
    """

    def __init__(self, model: Any) -> None:
        self._scorer: Scorer = model if isinstance(model, Scorer) else KerasModel(model)
        self._manifest = self._scorer.manifest
        if not self._manifest.labels:
            raise BushuError(
                "This model is pretrained on unlabelled text and has no labels yet. "
                "Give it to `bushu train --from`."
            )
        self._familiarity = Familiarity(self._manifest.encoder)

    def __reduce__(self) -> tuple[type, tuple[Scorer]]:
        return Classifier, (self._scorer,)

    def __repr__(self) -> str:
        return f"<Classifier {self.architecture}, {self.encoder.lang}, labels {self.labels}>"

    @property
    def architecture(self) -> str:
        """The name that `train` took as `model`."""
        return self._manifest.architecture

    @property
    def labels(self) -> list[str]:
        """The classes, in the order of `predict_proba`'s columns."""
        return list(self._manifest.labels)

    @property
    def encoder(self) -> TextEncoder:
        """Turns text into the Keras model's input: `model(encoder.encode(texts))`."""
        return self._manifest.encoder

    @property
    def model(self) -> Any:
        """The functional Keras model. For a `.npz`, it is built from the arrays."""
        return self._keras.model

    def predict(self, texts: Iterable[Any]) -> list[Prediction]:
        return self._judge(as_texts(texts))[0]

    def predict_proba(self, texts: Iterable[Any]) -> NDArray[np.float32]:
        """`(texts, labels)`. An empty text gets the same probability for every label."""
        return self._judge(as_texts(texts))[1]

    def explain(self, texts: Iterable[Any]) -> list[Explanation]:
        """Each text's prediction, with the spans that count for and against its label."""
        texts = as_texts(texts)
        return self._explain(texts, *self._judge(texts))

    def evaluate(
        self,
        texts: Any,
        labels: Iterable[Any] | None = None,
        *,
        stars: str | None = None,
        report: StrPath | None = None,
        verbose: bool = True,
        **table: Unpack[TableOptions],
    ) -> Evaluation:
        """Score the model on texts and their labels, or on a labelled file or DataFrame."""
        if report is not None:
            check_output(report, [texts])
        notify = Console(verbose).note
        examples = read_examples(
            texts,
            labels,
            ReadOptions(**table),
            stars=stars,
            known_labels=self.labels,
            notify=notify,
        )
        scores = self.predict_proba(examples.texts)
        if seen_share := self._manifest.seen.share_of(self.encoder.normalise(examples.texts)):
            notify(
                f"The model was trained on about {seen_share:.0%} of these texts, "
                "so it will score lower on new ones."
            )
        if report is not None:
            from bushu.report import write_report

            write_report(report, self, examples, scores, seen_share)
        return evaluate_scores(scores, self.labels, examples.labels)

    def label_file(
        self,
        source: StrPath,
        output: StrPath | None = None,
        *,
        explain: bool = False,
        verbose: bool = True,
        **table: Unpack[TableOptions],
    ) -> int:
        """Copy a table, adding `prediction`, `confidence` and `flags`, and count its rows.

        `source` may be "-" for stdin. With no `output`, CSV goes to stdout.
        """
        return Labelling(self, explain).run(source, output, ReadOptions(**table), Console(verbose))

    def label_frame(
        self, frame: Any, *, explain: bool = False, text_column: str | None = None
    ) -> Any:
        """A copy of a DataFrame with the same new columns as `label_file` adds."""
        job = Labelling(self, explain)
        return extend_frame(frame, job.columns, job.cells, ReadOptions(text_column=text_column))

    def save(self, path: StrPath) -> None:
        """Write a `.keras` file, which opens on any Keras backend."""
        check_model_output(path, ".keras")
        with written_whole(path) as draft:
            draft.write_bytes(self._keras.to_bytes())

    def export(self, path: StrPath, *, max_bytes: int | None = None) -> None:
        """Write a small `.npz` file that NumPy alone can run.

        By default it takes at most 1 MB for two classes, 3 MB for up to ten, and 10 MB for
        more. The least telling n-grams are dropped until it fits.
        """
        check_model_output(path, ".npz")
        if not isinstance(self._plainest, NumpyModel):
            raise BushuError(
                f"Only the default model, {DEFAULT_MODEL}, can be exported, and this one is "
                f"{self.architecture}. Use its .keras file, or train without --model."
            )
        data = npz.pack(self._plainest, max_bytes or npz.default_size(len(self.labels)))
        with written_whole(path) as draft:
            draft.write_bytes(data)

    @cached_property
    def _keras(self) -> KerasModel:
        if isinstance(self._scorer, KerasModel):
            return self._scorer
        start_keras("Making a Keras model")
        from bushu.models.radical_region import to_keras

        return KerasModel(to_keras(self._scorer), self._manifest)

    @cached_property
    def _plainest(self) -> Scorer:
        """The model in NumPy, if its architecture has that form."""
        return in_numpy(self._scorer) if self.architecture == DEFAULT_MODEL else self._scorer

    def _judge(self, texts: list[str]) -> tuple[list[Prediction], NDArray[np.float32]]:
        labels, predictions = self._manifest.labels, []
        scores = np.empty((len(texts), len(labels)), np.float32)
        for batch in chunks(texts, _CHARACTERS_AT_ONCE):
            normalised = self.encoder.normalise(texts[batch])
            characters = Characters.of(normalised)
            found, truncated = self._scorer.score(normalised)
            truncated |= np.fromiter(map(is_cut, texts[batch], normalised), bool)
            empty = characters.lengths == 0
            found[empty] = 1 / len(labels)
            confidence = found.max(axis=1)
            unsure = confidence < self._manifest.unsure_below
            flags = 2 * truncated + 4 * self._familiarity.lacking(characters) + 8 * unsure
            columns = (empty, found.argmax(axis=1), confidence, flags)
            predictions += [
                Prediction(None, 0.0, FLAGS[:1])
                if blank
                else Prediction(labels[best], share, _FLAG_SETS[number])
                for blank, best, share, number in zip(*(c.tolist() for c in columns), strict=True)
            ]
            scores[batch] = found
        return predictions, scores

    def _explain(
        self, texts: list[str], predictions: list[Prediction], scores: NDArray
    ) -> list[Explanation]:
        explanations = []
        for text, prediction, row in zip(texts, predictions, scores, strict=True):
            (normalised,) = self.encoder.normalise([text])
            spans = find_spans(self._plainest, text, normalised, row) if normalised else ()
            unseen = unseen_parts(self.encoder, text, normalised)
            explanations.append(Explanation(text, prediction, spans, unseen))
        return explanations


def load(model: StrPath) -> Classifier:
    """Open a `.keras` or `.npz` file, or a bundled model by its name."""
    return Classifier(open_model(model))


def check_model_output(path: StrPath, suffix: str, inputs: Iterable[object] = ()) -> None:
    if Path(path).suffix != suffix:
        raise BushuError(
            f"Cannot write {path}: its name must end in {suffix}. Training saves a .keras file, "
            "and exporting makes a .npz from that."
        )
    check_output(path, inputs)
