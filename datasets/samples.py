"""The small bundled samples, for trying bushu with no download."""

from importlib import resources
from typing import Any

from bushu.datasets.segment import check_language


def sample(lang: str) -> Any:
    """A DataFrame of model-written, model-labelled reviews in `zh`, `ja` or `en`."""
    import pandas as pd

    file = resources.files("bushu.datasets") / "data" / f"sample-{check_language(lang)}.csv"
    with file.open("rb") as rows:
        return pd.read_csv(rows)
