"""The small bundled samples, for trying bushu with no download."""

from importlib import resources
from typing import Any

from bushu.core.errors import BushuError
from bushu.core.languages import check_language


def sample(lang: str, kind: str = "labelled") -> Any:
    """Model-written reviews.

    Args:
        lang: `zh`, `ja` or `en`.
        kind: `labelled` is a few hundred with a model's labels, to train on. `reviews` is 1,200
            with invented dates, shops and ratings, to analyse; it has no English.

    Example:
        >>> list(bushu.datasets.sample("ja").columns)
        ['text', 'label']
        >>> list(bushu.datasets.sample("zh", "reviews").columns)
        ['日期', '门店', '评分', '评论']
    """
    import pandas as pd

    name = {"labelled": "sample", "reviews": "reviews"}.get(kind)
    file = resources.files("bushu.datasets") / "data" / f"{name}-{check_language(lang)}.csv"
    if not file.is_file():
        raise BushuError(
            "There is no sample {kind!r} in {lang}. Give labelled, or reviews in zh or ja.",
            kind=kind,
            lang=lang,
        )
    with file.open("rb") as rows:
        return pd.read_csv(rows)
