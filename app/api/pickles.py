"""Opening earlier releases' pickles, which name modules and classes that have since moved."""

import sys
from types import ModuleType
from typing import Any

from bushu.classify import results
from bushu.classify.formats.manifest import Manifest
from bushu.classify.formats.migrations import upgrade_seen, upgrade_weights
from bushu.classify.formats.weights import Weights
from bushu.classify.radicals import Reading
from bushu.classify.results import ClassScores, Evaluation
from bushu.classify.runtime.loading import from_bytes, plain_scorer
from bushu.classify.runtime.scorer import Scorer
from bushu.classify.tasks import SingleLabel
from bushu.classify.training.pretraining import Pretraining
from bushu.core import messages
from bushu.core.errors import BushuError
from bushu.core.progress import Event
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.ngrams import NgramIndex
from bushu.datasets.text.normalise import ScriptFolding
from bushu.datasets.text.radicals import RadicalTable


class _Fields:
    """Takes the attributes of an old dataclass."""


class _KerasModel:
    @staticmethod
    def from_bytes(data: bytes) -> Scorer:
        return from_bytes(data, "The pickled model", trusted=True)


def _numpy_model(old_manifest: _Fields, old_weights: _Fields) -> Scorer:
    fields = dict(vars(old_manifest))
    if "seen" in fields:
        fields["seen"] = upgrade_seen(vars(fields["seen"])["hashes"])
    manifest = Manifest(task=SingleLabel(tuple(fields.pop("labels"))), **fields)
    return plain_scorer(manifest, Weights.from_arrays(upgrade_weights(vars(old_weights))))


def _old_analysis_class(name: str) -> type:
    """Imported only when a pickle names it, since the analysis is slow to import."""
    if name not in ("Analysis", "SampledClause"):
        raise AttributeError(name)
    from bushu.api.old_analysis import OldAnalysis, OldClause

    return OldAnalysis if name == "Analysis" else OldClause


_OLD_FACTS = "Accuracy Finding Group Period Phrase Quotation Subset Summary TopicSummary"
_OLD_NAMES: dict[str, dict[str, Any]] = {
    "bushu.analysis.result": {"__getattr__": _old_analysis_class},
    "bushu.analysis.tally": {
        "Sample": _Fields,
        "Tally": _Fields,
        "__getattr__": _old_analysis_class,
    },
    "bushu.datasets.encoder": {"TextEncoder": TextEncoder},
    "bushu.datasets.errors": {"BushuError": BushuError},
    "bushu.datasets.messages": vars(messages),
    "bushu.datasets.ngrams": {"NgramIndex": NgramIndex},
    "bushu.datasets.normalise": {"ScriptFolding": ScriptFolding},
    "bushu.datasets.radicals": {"RadicalTable": RadicalTable},
    "bushu.evaluation": {"ClassScores": ClassScores, "Evaluation": Evaluation},
    "bushu.keras_model": {"KerasModel": _KerasModel},
    "bushu.manifest": {"Manifest": _Fields},
    "bushu.progress": {},
    "bushu.progress.events": {"Event": Event},
    "bushu.reading": {"Reading": Reading},
    "bushu.report.summary_facts": dict.fromkeys(_OLD_FACTS.split(), _Fields),
    "bushu.results": vars(results),
    "bushu.runtime": {},
    "bushu.runtime.model": {"NumpyModel": _numpy_model},
    "bushu.runtime.weights": {"Weights": _Fields},
    "bushu.training": {},
    "bushu.training.pretraining": {"Pretraining": Pretraining},
}


def register_old_names() -> None:
    """Unpickling imports `bushu` first, and then finds these modules as if they existed."""
    for name, members in _OLD_NAMES.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(
            {key: own for key, own in members.items() if key[:2] != "__" or key == "__getattr__"}
        )
