"""What a model file says about itself: its format, architecture, labels and text encoder."""

import json
from dataclasses import dataclass, field

from bushu.datasets.encoder import TextEncoder
from bushu.datasets.errors import BushuError
from bushu.datasets.overlap import SeenTexts

FORMAT = 1
DEFAULT_MODEL = "radical-region"


@dataclass(frozen=True)
class Manifest:
    architecture: str
    # Empty for a pretrained model, which has learnt from unlabelled text alone.
    labels: tuple[str, ...]
    encoder: TextEncoder
    sizes: dict[str, int] = field(default_factory=dict)
    unsure_below: float = 0.7
    seen: SeenTexts = SeenTexts()

    def to_json(self) -> str:
        content = {
            "format": FORMAT,
            "architecture": self.architecture,
            "labels": self.labels,
            "sizes": self.sizes,
            "unsure_below": self.unsure_below,
            "seen": self.seen.hashes,
            "encoder": self.encoder.to_config(),
        }
        return json.dumps(content, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | bytes, source: str) -> "Manifest":
        content = json.loads(text)
        if content["format"] > FORMAT:
            raise BushuError(
                f"{source} has model format {content['format']}, and this bushu reads formats up "
                f"to {FORMAT}. Upgrade bushu to open it."
            )
        encoder = TextEncoder.from_config(content["encoder"])
        return cls(
            content["architecture"],
            tuple(content["labels"]),
            encoder,
            content["sizes"],
            content["unsure_below"],
            SeenTexts(tuple(map(int, content.get("seen", ())))),
        )
