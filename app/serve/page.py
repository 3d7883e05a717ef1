"""The page on which to try a model."""

from typing import get_args

from bushu.classifier import Classifier
from bushu.report.web import render
from bushu.serve import schema
from bushu.serve.answers import CAPTIONS


def render_page(classifier: Classifier, ui_lang: str) -> str:
    return render(
        "serve/page.html",
        ui_lang,
        architecture=classifier.architecture,
        lang=classifier.encoder.lang,
        labels=classifier.labels,
        thresholds=classifier.thresholds,
        captions=CAPTIONS,
        output_formats=get_args(schema.OutputFormat),
        max_upload_bytes=schema.MAX_UPLOAD_BYTES,
    )
