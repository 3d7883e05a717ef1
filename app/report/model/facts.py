"""What a report on a model is made from."""

from dataclasses import dataclass

from numpy.typing import NDArray

from bushu.classify.results import Evaluation, Explanation
from bushu.classify.runtime.predictor import Predictor
from bushu.classify.runtime.scorer import Scorer
from bushu.classify.tasks import Task
from bushu.tables.examples import Examples


@dataclass(frozen=True)
class ReportFacts:
    # The model's file or bundled name, if it has one.
    model_name: str
    architecture: str
    lang: str
    task: Task
    examples: Examples
    normalised: list[str]
    # Those of the examples that `scores` has probabilities for.
    scored: Examples
    scores: NDArray
    # The proportion of the scored texts that the model, or its pretrained model, was trained on.
    seen_proportion: float
    # Of a sample of the texts.
    explanations: list[Explanation]

    @classmethod
    def of(
        cls,
        scorer: Scorer,
        model_name: str,
        examples: Examples,
        scored: Examples,
        scores: NDArray,
        seen_proportion: float,
    ) -> "ReportFacts":
        manifest, predictor = scorer.manifest, Predictor(scorer)
        step = max(1, len(examples.texts) // predictor.affordable_explanations)
        return cls(
            model_name=model_name,
            architecture=manifest.architecture,
            lang=manifest.encoder.lang,
            task=manifest.task,
            examples=examples,
            normalised=manifest.encoder.normalise(examples.texts),
            scored=scored,
            scores=scores,
            seen_proportion=seen_proportion,
            explanations=predictor.explain(examples.texts[::step]),
        )


@dataclass(frozen=True)
class TrainingFacts:
    # A standard SVM on the same folds.
    svm: Evaluation
    # Each epoch's training and validation loss.
    losses: list[tuple[float, float]]
    best_epoch: int
    member_weights: dict[str, float]
    has_too_few_rows: bool = False
