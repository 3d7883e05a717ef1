"""The bundled backbones' files, their lexicons, and the way from texts to features."""

from importlib import resources
from pathlib import Path

BACKBONES = ("zh", "ja")


def backbone_path(lang: str) -> Path:
    return Path(str(resources.files(__name__))) / f"{lang}-backbone.npz"
