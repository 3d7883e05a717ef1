"""Names for what Keras leaves untyped."""

from typing import Any

Tensor = Any
Shape = tuple[Any, ...]
Config = dict[str, Any]
