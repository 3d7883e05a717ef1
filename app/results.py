"""What a classifier says about a text."""

from dataclasses import dataclass
from html import escape

FLAGS = ("empty", "truncated", "unfamiliar", "unsure")


@dataclass(frozen=True)
class Prediction:
    """The likeliest label and its probability. An empty text has no label and confidence 0.

    `flags` holds any of `empty`, `truncated`, `unfamiliar` and `unsure`.
    """

    label: str | None
    confidence: float
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Span:
    """`text[start:end]` of the original text. Its weight is for the label if above zero."""

    start: int
    end: int
    text: str
    weight: float


@dataclass(frozen=True)
class Explanation:
    """Why a text got its label.

    `spans` do not overlap, and come strongest first. `unseen` maps each character that
    training never showed to the parts by which it was read.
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
        verdict = "" if label is None else f"<b>{escape(label)}</b> {confidence:.0%} "
        body = "".join(pieces) + escape(self.text[done:])
        return f"<p>{verdict}{body} <small>{escape(', '.join(notes))}</small></p>"
