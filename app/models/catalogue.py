"""The papers' models, by name."""

from bushu.models.registry import MODELS

ARCHITECTURES = {name: each for name, each in MODELS.items() if each.fitting == "end-to-end"}
