"""A frozen Hugging Face encoder, which turns each text into one vector."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bushu.classify.training.teachers.cache import cached_vectors
from bushu.core.errors import BushuError, require
from bushu.core.files import StrPath

# A longer text loses its end. Attention makes the cost grow faster than the length.
MAX_TOKENS = 256
# The last layer alone is too bent on the teacher's own training task.
_LAST_LAYERS = 4
_MAX_CAUSE = 500


class FrozenEncoder:
    def __init__(self, name: StrPath) -> None:
        require("teacher", "Learning from a teacher", "transformers", "torch")
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(str(name), trust_remote_code=False)
            self._model = (
                AutoModel.from_pretrained(str(name), trust_remote_code=False).float().eval()
            )
            self._compute(["中文と日本語", "ok"])
        except Exception as error:  # The hub, the files and the model each have their own errors.
            raise _cannot_use(name, error) from error
        # A name or a folder may hold other weights tomorrow.
        self._identity = f"{_fingerprint(self._model)} {MAX_TOKENS} {_LAST_LAYERS}"

    def embed(self, texts: Sequence[str], progress: Callable[[float], None]) -> NDArray[np.float32]:
        import pooch

        folder = Path(pooch.os_cache("bushu")) / "teachers"
        return cached_vectors(folder, self._identity, texts, self._compute, progress).astype("f4")

    def _compute(self, texts: list[str]) -> NDArray:
        import torch

        most = min(MAX_TOKENS, self._tokenizer.model_max_length)
        tokens = self._tokenizer(
            texts, padding=True, truncation=True, max_length=most, return_tensors="pt"
        )
        with torch.inference_mode():
            states = self._model(**tokens, output_hidden_states=True).hidden_states
        mask = tokens["attention_mask"][..., None]
        return ((torch.stack(states[-_LAST_LAYERS:]).mean(0) * mask).sum(1) / mask.sum(1)).numpy()


def _cannot_use(name: StrPath, error: Exception) -> BushuError:
    cause = " ".join(str(error).split())[:_MAX_CAUSE] or type(error).__name__
    if isinstance(error, ImportError):
        return BushuError(
            "The teacher {name} needs a package that is not installed. {cause}",
            name=name,
            cause=cause,
        )
    return BushuError(
        "Cannot use the teacher {name}. Give the name of a text encoder on Hugging Face that this "
        "machine can reach, such as google-bert/bert-base-chinese, or a folder that holds one. A "
        "teacher that needs its own code is not run. The cause: {cause}"
        if isinstance(error, OSError)
        else "Cannot use the teacher {name}. It must be a text encoder, and one that needs its own "
        "code is not run. The cause: {cause}",
        name=name,
        cause=cause,
    )


def _fingerprint(model: Any) -> str:
    digest = hashlib.sha256()
    for name, weight in model.named_parameters():
        # The pooler is not used, and is drawn anew at each load where a checkpoint lacks it.
        if not name.startswith("pooler."):
            digest.update(weight.detach().numpy().ravel()[::101].tobytes())
    return digest.hexdigest()
