"""The bundled weights, and a table that describes them."""

from dataclasses import dataclass
from importlib import resources
from pathlib import Path


@dataclass(frozen=True)
class Preset:
    description: str
    lang: str
    version: int


CLASSIFIERS = {
    "zh-sentiment": Preset("Chinese reviews: positive or negative.", "zh", 1),
    "ja-sentiment": Preset("Japanese reviews: positive or negative.", "ja", 1),
    "zh-sentiment-3way": Preset("Chinese text: positive, neutral or negative.", "zh", 1),
    "ja-sentiment-3way": Preset("Japanese text: positive, neutral or negative.", "ja", 1),
}


def preset_path(name: str) -> Path:
    return Path(str(resources.files("bushu.classify.presets"))) / f"{name}.npz"
