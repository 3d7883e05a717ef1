"""What a classifier says about a text, and how well it did on many."""

import enum
from dataclasses import dataclass, field
from html import escape

from bushu.tables.label_lists import split_labels


class Flag(enum.IntFlag):
    EMPTY = enum.auto()
    TRUNCATED = enum.auto()
    UNFAMILIAR = enum.auto()
    UNSURE = enum.auto()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(str(flag.name).lower() for flag in self)


@dataclass(frozen=True, init=False)
class Prediction:
    """What a classifier says about one text.

    Attributes:
        label: The likeliest label. From a multi-label model, the labels joined by commas, or
            `none`. An empty text has `None`.
        confidence: Its probability. From a multi-label model, that of the least certain yes or
            no. An empty text has 0.
        flags: Any of `empty`, `truncated`, `unfamiliar` and `unsure`.

    Example:
        >>> (prediction,) = bushu.load("zh-sentiment").predict(["房间很干净"])
        >>> prediction.label, prediction.labels, prediction.flags
        ('positive', ('positive',), ())
    """

    label: str | None
    confidence: float
    flags: tuple[str, ...]

    def __init__(self, label: str | None, confidence: float, flags: tuple[str, ...]) -> None:
        # A frozen dataclass's own takes twice as long, which shows on short texts.
        fields = self.__dict__
        fields["label"], fields["confidence"], fields["flags"] = label, confidence, flags

    @property
    def labels(self) -> tuple[str, ...]:
        """Each label given, for any kind of model."""
        return () if self.label is None else (self.label,)


class MultiLabelPrediction(Prediction):
    @property
    def labels(self) -> tuple[str, ...]:
        return () if self.label is None else split_labels(self.label)


@dataclass(frozen=True)
class Span:
    """A piece of evidence: `text[start:end]` of the original text.

    Attributes:
        weight: In logits. Above zero it counts for the label, and below zero against it.

    Example:
        >>> span = bushu.load("zh-sentiment").explain(["房间很干净"])[0].spans[0]
        >>> "干净" in span.text, span.weight > 0
        (True, True)
    """

    start: int
    end: int
    text: str
    weight: float


@dataclass(frozen=True)
class Explanation:
    """Why a text got its label. In a notebook it displays as highlighted text.

    Attributes:
        spans: They do not overlap, and come strongest first.
        unseen: Each character that training never showed, with the parts by which it was read.

    Example:
        >>> bushu.load("zh-sentiment").explain(["𠮷很好"])[0].unseen
        {'𠮷': '土口'}
    """

    text: str
    prediction: Prediction
    spans: tuple[Span, ...]
    unseen: dict[str, str]

    def __str__(self) -> str:
        """One line, as in the column `evidence`."""
        groups = {
            "for": [span.text for span in self.spans if span.weight > 0],
            "against": [span.text for span in self.spans if span.weight < 0],
            "unseen": [f"{character}={parts}" for character, parts in self.unseen.items()],
        }
        line = "; ".join(f"{name}: {' | '.join(items)}" for name, items in groups.items() if items)
        return " ".join(line.split())

    def _repr_html_(self) -> str:
        strongest = max((abs(span.weight) for span in self.spans), default=1.0)
        pieces, done = [], 0
        for span in sorted(self.spans, key=lambda span: span.start):
            colour, line = ("0,140,200", "solid") if span.weight > 0 else ("230,110,0", "dashed")
            pieces += [
                escape(self.text[done : span.start]),
                f'<mark title="{span.weight:+.2f}" style="color:inherit;border-bottom:2px {line} '
                f"rgb({colour});background:rgba({colour},"
                f'{0.12 + 0.33 * abs(span.weight) / strongest:.2f})">{escape(span.text)}</mark>',
            ]
            done = span.end
        label, confidence = self.prediction.label, self.prediction.confidence
        notes = [*self.prediction.flags, *(f"{new}={parts}" for new, parts in self.unseen.items())]
        verdict = "" if label is None else f"<b>{escape(label)}</b> {min(confidence, 0.99):.0%} "
        body = "".join(pieces) + escape(self.text[done:])
        return f"<p>{verdict}{body} <small>{escape(', '.join(notes))}</small></p>"


@dataclass(frozen=True)
class ClassScores:
    rows: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class LabelScores(ClassScores):
    """`confusion` is `[[true negatives, false positives], [false negatives, true positives]]`."""

    confusion: list[list[int]]


@dataclass(frozen=True)
class Coverage:
    """The `rows` whose confidence is at least `threshold`, their proportion and their accuracy.

    `unknown_passed` is the proportion left out among the rows whose label the model lacks.
    """

    threshold: float
    rows: int
    coverage: float
    accuracy: float
    unknown_passed: float | None


@dataclass(frozen=True)
class SafeThreshold:
    """From `threshold` on, accuracy on such texts is at least `target`, at `confidence_level`.

    It is `None` where these rows show that of no threshold.
    """

    target: float
    confidence_level: float
    threshold: float | None
    coverage: float
    accuracy: float | None


@dataclass(frozen=True)
class Evaluation:
    """A model's scores on labelled rows. Proportions run from 0 to 1.

    Attributes:
        accuracy: The proportion of rows with every label right.
        accuracy_interval: Wilson's interval, at 95%.
        loss: The mean cross-entropy.
        calibration_error: The mean gap between stated and actual probability, in 15 bins.
        classes: Each label's `rows`, `precision`, `recall` and `f1`.
        confusion: `confusion[i][j]` counts the rows of `labels[i]` that were called `labels[j]`.
            For a multi-label model it is `None`, and each of `classes` has its own, two by two.
        coverage: For ever fewer and surer rows: their `threshold`, `rows`, `coverage`, `accuracy`
            and `unknown_passed`. A row whose label the model lacks is wrong unless it is left out.
        thresholds: For each `target` of 90%, 95% and 99%, the lowest `threshold` that holds that
            accuracy at a `confidence_level` of 95%, with its `coverage` and `accuracy`. Or `None`.
        micro_f1: F1 over all labels' decisions together. With one label a text, the accuracy.

    Example:
        >>> result = bushu.load("zh-sentiment").evaluate(["很好", "很差"], ["positive"] * 2)
        >>> result.accuracy, result.confusion
        (0.5, [[0, 0], [1, 1]])
    """

    rows: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    macro_f1: float
    loss: float
    calibration_error: float
    labels: tuple[str, ...]
    classes: dict[str, ClassScores]
    confusion: list[list[int]] | None
    coverage: tuple[Coverage, ...] = field(default=(), kw_only=True, repr=False)
    thresholds: tuple[SafeThreshold, ...] = field(default=(), kw_only=True, repr=False)

    @property
    def micro_f1(self) -> float:
        return self.accuracy


@dataclass(frozen=True)
class MultiLabelEvaluation(Evaluation):
    micro_f1: float = 0.0
