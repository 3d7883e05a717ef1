"""The small bundled samples, for trying bushu with no download."""

from importlib import resources
from typing import Any

from bushu.core.languages import check_language


def sample(lang: str) -> Any:
    """A few hundred model-written, model-labelled reviews.

    Args:
        lang: `zh`, `ja` or `en`.

    Example:
        >>> list(bushu.datasets.sample("ja").columns)
        ['text', 'label']
    """
    import pandas as pd

    file = resources.files("bushu.datasets") / "data" / f"sample-{check_language(lang)}.csv"
    with file.open("rb") as rows:
        return pd.read_csv(rows)
