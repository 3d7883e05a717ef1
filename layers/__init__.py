"""Keras layers, written in `keras.ops` alone: tensors in, tensors out, on any backend.

Importing this package is all that `keras.saving.load_model` needs to open a bushu model.
"""

import warnings

try:
    import keras  # noqa: F401
except ImportError as error:
    raise ImportError(
        f"bushu.layers needs Keras and its backend ({error}). In your copy of bushu, run: "
        'pip install ".[train]" (or ".[jax]" or ".[torch]", and set KERAS_BACKEND to match)'
    ) from error

from bushu.layers import baselines, lookups, manifest, ngram_scores  # noqa: F401  (registers layers)
from bushu.layers.highway import HighwayLayer
from bushu.layers.local_context_unit import LocalContextUnit
from bushu.layers.radical_embedding import RadicalEmbedding
from bushu.layers.strided_char_conv import StridedCharConv

# Some Keras versions warn that a recurrent layer drops its mask. Ours end there, or the next
# layer is given the mask outright.
warnings.filterwarnings("ignore", r"Layer '\w*reader' .* was passed an input with a mask")

__all__ = ["HighwayLayer", "LocalContextUnit", "RadicalEmbedding", "StridedCharConv"]
