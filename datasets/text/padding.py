"""The sizes that batches are padded to."""

import numpy as np
from numpy.typing import NDArray


def padded_sizes(few_shapes: bool) -> NDArray[np.int64]:
    """Rising sizes: doubling if each new shape costs a compilation, and closer if not."""
    exponents = np.arange(4, 24, 1) if few_shapes else np.arange(3, 24, 0.5)
    return np.ceil(2.0**exponents).astype(np.int64)
