"""What a model file says about itself: its format, architecture, task and text encoder."""

import json
from dataclasses import dataclass, field

from bushu.classify.formats.migrations import upgrade_manifest
from bushu.classify.tasks import Task, task_from_config
from bushu.core.errors import BushuError
from bushu.datasets.overlap import SeenTexts
from bushu.datasets.text.encoder import TextEncoder

FORMAT = 3


@dataclass(frozen=True)
class Manifest:
    architecture: str
    # It has no labels in a pretrained model, which has learnt from unlabelled text alone.
    task: Task
    encoder: TextEncoder
    sizes: dict[str, int] = field(default_factory=dict)
    unsure_below: float = 0.7
    seen: SeenTexts = SeenTexts()
    # Whether training showed many sentences in a language written without Han or kana.
    bilingual: bool = False
    # Whether labelled rows that it had not learnt from were used to check and calibrate it.
    checked: bool = True
    # The file that it was read from, for reports. It is not stored.
    source: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        is_valid = (
            isinstance(self.architecture, str)
            and len(self.labels) >= (1 if self.task.multi_label else 2 if self.labels else 0)
            and all(type(size) is int for size in self.sizes.values())
            and 0 <= self.unsure_below <= 1
            and isinstance(self.bilingual, bool)
            and isinstance(self.checked, bool)
        )
        if not is_valid:
            raise ValueError("a field of the manifest has the wrong type or value")

    @property
    def labels(self) -> tuple[str, ...]:
        return self.task.labels

    def to_json(self) -> str:
        content = {
            "format": FORMAT,
            "architecture": self.architecture,
            "task": self.task.to_config(),
            "sizes": self.sizes,
            "unsure_below": self.unsure_below,
            "bilingual": self.bilingual,
            "seen": self.seen.to_config(),
            "checked": self.checked,
            "encoder": self.encoder.to_config(),
        }
        return json.dumps(content, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | bytes, source: str) -> "Manifest":
        content = json.loads(text)
        if content["format"] > FORMAT:
            raise BushuError(
                "{source} has model format {found}, and this bushu reads formats up to {known}. "
                "Upgrade bushu to open it.",
                source=source,
                found=content["format"],
                known=FORMAT,
            )
        content = upgrade_manifest(content)
        return cls(
            content["architecture"],
            task_from_config(content["task"]),
            TextEncoder.from_config(content["encoder"]),
            content["sizes"],
            content["unsure_below"],
            SeenTexts.from_config(content["seen"]),
            content["bilingual"],
            content["checked"],
            source,
        )
