"""Opening the first release's pickles, which name modules and classes that have since moved."""

import sys
from types import ModuleType
from typing import Any

from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.ngrams import NgramIndex
from bushu.datasets.text.normalise import ScriptFolding
from bushu.datasets.text.radicals import RadicalTable
from bushu.formats.manifest import Manifest
from bushu.formats.migrations import upgrade_weights
from bushu.formats.weights import Weights
from bushu.results import ClassScores, Evaluation
from bushu.runtime.loading import from_bytes, plain_scorer
from bushu.runtime.scorer import Scorer
from bushu.tasks import SingleLabel


class _Fields:
    """Takes the attributes of an old dataclass."""


class _KerasModel:
    @staticmethod
    def from_bytes(data: bytes) -> Scorer:
        return from_bytes(data, "The pickled model", trusted=True)


def _numpy_model(old_manifest: _Fields, old_weights: _Fields) -> Scorer:
    fields = dict(vars(old_manifest))
    manifest = Manifest(task=SingleLabel(tuple(fields.pop("labels"))), **fields)
    return plain_scorer(manifest, Weights.from_arrays(upgrade_weights(vars(old_weights))))


_OLD_NAMES: dict[str, dict[str, Any]] = {
    "bushu.datasets.encoder": {"TextEncoder": TextEncoder},
    "bushu.datasets.ngrams": {"NgramIndex": NgramIndex},
    "bushu.datasets.normalise": {"ScriptFolding": ScriptFolding},
    "bushu.datasets.radicals": {"RadicalTable": RadicalTable},
    "bushu.evaluation": {"ClassScores": ClassScores, "Evaluation": Evaluation},
    "bushu.keras_model": {"KerasModel": _KerasModel},
    "bushu.manifest": {"Manifest": _Fields},
    "bushu.runtime.model": {"NumpyModel": _numpy_model},
    "bushu.runtime.weights": {"Weights": _Fields},
}


def register_old_names() -> None:
    """Unpickling imports `bushu` first, and then finds these modules as if they existed."""
    for name, members in _OLD_NAMES.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(members)
