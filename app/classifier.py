"""A trained model, and everything that can be done with one."""

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from bushu.classify.backend import start_keras
from bushu.classify.formats import keras_file
from bushu.classify.formats.manifest import Manifest
from bushu.classify.labelling import Labelling
from bushu.classify.models.registry import CUSTOM_MODEL
from bushu.classify.results import Evaluation, Explanation, Prediction
from bushu.classify.runtime import saving
from bushu.classify.runtime.keras_scorer import KerasScorer
from bushu.classify.runtime.loading import from_bytes, open_model
from bushu.classify.runtime.predictor import Abstention, Predictor
from bushu.classify.runtime.scorer import Scorer
from bushu.classify.tasks import make_task
from bushu.core.errors import BushuError
from bushu.core.files import HTML_SUFFIXES, StrPath, check_output, check_suffix
from bushu.core.languages import check_language
from bushu.core.messages import Message
from bushu.core.progress import Listener, Monitor
from bushu.core.values import as_strings
from bushu.datasets.text.encoder import TextEncoder
from bushu.report.model import ReportFacts, write_report
from bushu.tables import ReadOptions, as_texts, extend_frame
from bushu.tables.examples import read_examples
from bushu.tables.label_lists import check_label_name
from bushu.tables.options import TableOptions
from bushu.tables.table import Columns


class Classifier:
    """Labels raw text. It pickles, and is safe to share between threads.

    `bushu.train`, `bushu.load` and `Classifier.from_keras` make one. Wherever a method takes
    `texts`, they may be a list, a Series or a DataFrame.

    Args:
        model: A Keras model that bushu saved, such as one from `keras.saving.load_model`.

    Example:
        >>> bushu.load("ja-sentiment")
        <Classifier radical-region, ja, labels ['negative', 'positive']>
    """

    def __init__(self, model: Any) -> None:
        is_scorer = isinstance(model, Scorer)
        self._scorer = model if is_scorer else KerasScorer(model, keras_file.manifest_of(model))
        self._manifest: Manifest = self._scorer.manifest
        if not self._manifest.labels:
            raise BushuError(
                "This model is pretrained on unlabelled text and has no labels yet. "
                "Give it to `bushu train --from`."
            )

    @classmethod
    def from_keras(
        cls, model: Any, encoder: TextEncoder, labels: Sequence[Any], *, multi_label: bool = False
    ) -> "Classifier":
        """Join your own Keras model to its encoder and labels, to predict, save and serve it.

        Args:
            model: It takes the encoder's ids, for texts of any length, and ends in a softmax.
            encoder: The one whose ids it was trained on.
            labels: A name for each output, in order.
            multi_label: It ends in a sigmoid, and each label is given from 0.5 on.

        Example:
            >>> encoder = bushu.datasets.TextEncoder.fit(reviews.text, model="fasttext")
            >>> tokens = keras.Input((None,), dtype="int32", name="tokens")
            >>> words = keras.layers.Embedding(encoder.id_count, 8, mask_zero=True)(tokens)
            >>> mean = keras.layers.GlobalAveragePooling1D()(words)
            >>> model = keras.Model({"tokens": tokens}, keras.layers.Dense(2, "softmax")(mean))
            >>> bushu.Classifier.from_keras(model, encoder, ["bad", "good"]).save("mine.keras")
        """
        names = as_strings(labels, "labels")
        if not isinstance(encoder, TextEncoder):
            raise BushuError("Expected a TextEncoder, not a {kind}.", kind=type(encoder).__name__)
        if len(set(names) - {""}) < max(len(names), 1 if multi_label else 2):
            raise BushuError(
                "Give a different name to each output, and for a softmax at least two."
            )
        task = make_task(list(map(check_label_name, names)) if multi_label else names, multi_label)
        start_keras("Making a Keras model")
        from bushu.classify.models.assembly import wrap_custom_model

        manifest = Manifest(CUSTOM_MODEL, task, encoder)
        return cls(KerasScorer(wrap_custom_model(model, manifest), manifest))

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return _unpickle, (self._scorer.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Classifier {self.architecture}, {self.encoder.lang}, labels {self.labels}>"

    @property
    def architecture(self) -> str:
        """The name that `train` took as `model`, or `custom`."""
        return self._manifest.architecture

    @property
    def labels(self) -> list[str]:
        """The labels, in the order of `predict_proba`'s columns."""
        return list(self._manifest.labels)

    @property
    def thresholds(self) -> dict[str, float] | None:
        """The probability from which a multi-label model gives each label. Otherwise `None`."""
        return self._manifest.task.thresholds_by_label

    @property
    def checked(self) -> bool:
        """False for a model from names that training could not check against labelled rows."""
        return self._manifest.checked

    @property
    def encoder(self) -> TextEncoder:
        """Turns text into the Keras model's input: `model(encoder.encode(texts))`."""
        return self._manifest.encoder

    @property
    def model(self) -> Any:
        """The functional Keras model. For a `.npz`, it is built from the arrays."""
        return self._scorer.keras_model()

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self._scorer)

    def predict(
        self,
        texts: Iterable[Any],
        *,
        min_confidence: float | None = None,
        fallback: str | None = None,
    ) -> list[Prediction]:
        """A `Prediction` for each text, in order.

        Args:
            texts: A blank or missing one gets no label, and the flag `empty`.
            min_confidence: A text under it gets no label, and the flag `unsure`.
            fallback: The label for such a text. By itself, for those that the model is unsure of.

        Example:
            >>> [each.label for each in classifier.predict(["很满意", "不满意", ""])]
            ['positive', 'negative', None]
            >>> classifier.predict(["周三下的单"], min_confidence=0.99, fallback="other")[0].label
            'other'
        """
        return self.predict_with_proba(texts, min_confidence=min_confidence, fallback=fallback)[0]

    def predict_with_proba(
        self,
        texts: Iterable[Any],
        *,
        min_confidence: float | None = None,
        fallback: str | None = None,
    ) -> tuple[list[Prediction], NDArray[np.float32]]:
        """What `predict` and `predict_proba` give, for the work of one.

        Args:
            texts: As `predict` takes them.
            min_confidence: As in `predict`.
            fallback: As in `predict`.

        Example:
            >>> predictions, probabilities = classifier.predict_with_proba(["很满意"])
            >>> predictions[0].label, probabilities.shape
            ('positive', (1, 2))
        """
        abstention = Abstention(min_confidence, fallback)
        return self._predictor.predict_with_scores(as_texts(texts), abstention)

    def predict_proba(self, texts: Iterable[Any]) -> NDArray[np.float32]:
        """Probabilities, with a row for each text and a column for each of `labels`.

        Args:
            texts: An empty one gets equal shares, or zeros from a multi-label model, whose rows
                need not sum to 1.

        Example:
            >>> classifier.predict_proba([""]).tolist()
            [[0.5, 0.5]]
        """
        return self._predictor.decide(as_texts(texts))[1]

    def explain(
        self,
        texts: Iterable[Any],
        *,
        min_confidence: float | None = None,
        fallback: str | None = None,
    ) -> list[Explanation]:
        """Each text's prediction, with the spans that count for and against it.

        Args:
            texts: The spans index these as they are given.
            min_confidence: As in `predict`. The spans are still about the likeliest label.
            fallback: As in `predict`.

        Example:
            >>> "干净" in str(classifier.explain(["房间很干净"])[0])
            True
        """
        return self._predictor.explain(as_texts(texts), Abstention(min_confidence, fallback))

    def evaluate(
        self,
        texts: Any,
        labels: Iterable[Any] | None = None,
        *,
        stars: str | None = None,
        report: StrPath | None = None,
        verbose: bool = True,
        on_event: Listener | None = None,
        ui_lang: str | None = None,
        **table: Unpack[TableOptions],
    ) -> Evaluation:
        """Score the model on labelled rows.

        Args:
            texts: Texts beside their `labels`, or a labelled file or DataFrame.
            labels: One for each text, as `train` takes them.
            stars: Maps ratings to classes, such as `"1-2=negative,4-5=positive"`.
            report: An `.html` file to describe the result in.
            verbose: Say on stderr how the table was read.
            on_event: Called with each `Event`.
            ui_lang: The report's language: `zh`, `ja` or `en`. By default, the text's.
            **table: `text_column`, `label_column`, `sheet`, `encoding` and `no_header`.

        Example:
            >>> classifier.evaluate(["很满意", "不满意"], ["positive", "negative"]).accuracy
            1.0
        """
        if report is not None:
            check_output(report, [texts])
            check_suffix(report, HTML_SUFFIXES)
        ui_lang = ui_lang and check_language(ui_lang)
        task, monitor = self._manifest.task, Monitor(verbose, on_event)
        examples = read_examples(
            texts, labels, ReadOptions(**table), stars=stars, multi_label=task.multi_label,
            known_labels=self.labels, notify=monitor.note,
        )  # fmt: skip
        predictions, scores = self._predictor.predict_with_scores(list(examples.texts))
        unfamiliar = sum("unfamiliar" in each.flags for each in predictions)
        if 10 * unfamiliar >= len(predictions):
            monitor.note(
                Message(
                    "{count:,} of these texts are unfamiliar to the model, and may be in another "
                    "language.",
                    count=unfamiliar,
                )
            )
        if seen_proportion := self._manifest.seen.proportion_of(
            self.encoder.normalise(examples.texts)
        ):
            monitor.note(
                Message(
                    "The model was trained on about {share:.0%} of these texts, so it will score "
                    "lower on new ones.",
                    share=seen_proportion,
                )
            )
        if report is not None:
            name = Path(self._manifest.source).name
            facts = ReportFacts.of(self._scorer, name, examples, examples, scores, seen_proportion)
            write_report(report, facts, ui_lang=ui_lang)
        return task.evaluate(scores, examples.labels)

    def label_file(
        self,
        source: StrPath,
        output: StrPath | None = None,
        *,
        explain: bool = False,
        min_confidence: float | None = None,
        fallback: str | None = None,
        verbose: bool = True,
        on_event: Listener | None = None,
        cancel: threading.Event | None = None,
        **table: Unpack[TableOptions],
    ) -> int:
        """Copy a table, adding the columns `prediction`, `confidence` and `flags`.

        Args:
            source: A file, or "-" for stdin.
            output: Its suffix chooses the format. By default, CSV goes to stdout.
            explain: Also add the column `evidence`.
            min_confidence: As in `predict`.
            fallback: As in `predict`.
            verbose: Show progress on stderr.
            on_event: Called with each `Event`.
            cancel: Set it from another thread to stop with a `BushuError`, and write nothing.
            **table: `text_column`, `label_column`, `sheet`, `encoding` and `no_header`.

        Returns:
            The number of rows labelled.

        Example:
            >>> classifier.label_file("reviews.xlsx", "out.xlsx", verbose=False)
            240
        """
        monitor = Monitor(verbose, on_event, cancel)
        job = Labelling(self._predictor, explain, Abstention(min_confidence, fallback))
        return job.run(source, output, ReadOptions(**table), monitor)

    def label_frame(
        self,
        frame: Any,
        *,
        explain: bool = False,
        min_confidence: float | None = None,
        fallback: str | None = None,
        text_column: Columns = None,
    ) -> Any:
        """A copy of a DataFrame with the same new columns as `label_file` adds.

        Args:
            frame: From pandas or Polars.
            explain: Also add the column `evidence`.
            min_confidence: As in `predict`.
            fallback: As in `predict`.
            text_column: By default it is found from the names and the cells.

        Example:
            >>> list(classifier.label_frame(reviews).columns)
            ['text', 'label', 'prediction', 'confidence', 'flags']
        """
        job = Labelling(self._predictor, explain, Abstention(min_confidence, fallback))
        return extend_frame(frame, job.columns, job.cells, ReadOptions(text_column=text_column))

    def save(self, path: StrPath) -> None:
        """Write the whole model, to open on any Keras backend.

        Args:
            path: It ends in `.keras`.

        Example:
            >>> classifier.save("reviews.keras")
        """
        saving.check_model_output(path, saving.KERAS)
        saving.write_model(self._scorer, path)

    def export(self, path: StrPath, *, max_bytes: int | None = None) -> None:
        """Write a small file that runs with no Keras.

        Args:
            path: It ends in `.npz`, or for other languages in `.onnx`.
            max_bytes: The least important n-grams are dropped until it fits. A `.npz` by default
                takes 1 MB for two labels, 3 MB for up to ten, and 10 MB for more. A `.onnx` by
                default holds the `.npz`'s weights, in at most 5 MB for two labels.

        Example:
            >>> classifier.export("reviews.npz")
        """
        saving.check_model_output(path, saving.EXPORTS)
        saving.write_model(self._scorer, path, max_bytes)


def load(model: StrPath) -> Classifier:
    """Open a model.

    Args:
        model: A `.keras` or `.npz` file, or a bundled model's name.

    Example:
        >>> bushu.load("zh-sentiment").labels
        ['negative', 'positive']
    """
    return Classifier(open_model(model))


def _unpickle(model_file: bytes) -> Classifier:
    """Pickles name this function: never move it."""
    return Classifier(from_bytes(model_file, "The pickled model", trusted=True))
