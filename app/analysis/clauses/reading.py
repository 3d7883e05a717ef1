"""Splitting records into clauses, and running the models on them."""

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.built_in import built_in_topics
from bushu.analysis.clauses.models import fold, sentiment_model
from bushu.analysis.clauses.polarity import clause_probabilities
from bushu.analysis.clauses.requests import are_requests
from bushu.analysis.clauses.splitting import split_clauses
from bushu.analysis.clauses.table import NEGATIVE, NEUTRAL, POSITIVE, Clauses
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.records.record import EMPTY, Records
from bushu.classify.results import Flag
from bushu.classify.runtime.predictor import Predictor
from bushu.datasets.text.characters import chunks
from bushu.datasets.text.cleaning import may_need_cleaning
from bushu.datasets.text.normalise import normalise_all

_CHARACTERS_AT_ONCE = 200_000
_POLARITY_OF_LABEL = np.array([NEGATIVE, NEUTRAL, POSITIVE], np.uint8)
_FLAG_BITS = {Flag(bits).names: bits for bits in range(2 ** len(Flag))}


def read_clauses(records: Records) -> Clauses:
    """Rows that are left out are read too, since a person may bring one back."""
    batches = [Records(records.items[own]) for own in chunks(records.texts, _CHARACTERS_AT_ONCE)]
    return Clauses.concatenate(list(map(_read, batches))) if batches[1:] else _read(records)


def _read(records: Records) -> Clauses:
    spans = [
        (at, *span)
        for at, (record, normalised) in enumerate(
            zip(records.items, normalise_all(records.texts), strict=True)
        )
        for span in split_clauses(
            _own_words(record.text, record.lang) if may_need_cleaning(normalised) else record.text,
            record.lang,
        )
    ]
    clauses = _blank(len(records), np.array(spans, np.int32).reshape(-1, 3))
    has_text = ~records.left_out.equals(EMPTY)
    for lang in records.langs.values:
        if (chosen := records.langs.equals(lang) & has_text).any():
            _fill(clauses, records, chosen, lang)
    return clauses


def _blank(records: int, spans: NDArray[np.int32]) -> Clauses:
    record, start, end = map(np.ascontiguousarray, spans.T)
    size = len(spans)
    return Clauses(
        text_polarity=np.zeros(records, np.uint8),
        text_confidence=np.zeros(records, np.float32),
        text_flags=np.full(records, Flag.EMPTY.value, np.uint8),
        record=record,
        start=start,
        end=end,
        folded=[""] * size,
        polarity=np.zeros(size, np.uint8),
        confidence=np.zeros(size, np.float32),
        is_unsure=np.zeros(size, bool),
        is_request=np.zeros(size, bool),
        topic_margins=np.full((size, len(BUILT_IN)), -1, np.float16),
        topic_words=np.full((size, len(BUILT_IN)), -1, np.int16),
    )


def _fill(clauses: Clauses, records: Records, chosen: NDArray[np.bool_], lang: str) -> None:
    """What the models of one language say of the chosen records."""
    model, texts = sentiment_model(lang), records.texts
    predictions, scores = Predictor(model).predict_with_scores(
        [texts[at] for at in np.flatnonzero(chosen).tolist()]
    )
    clauses.text_polarity[chosen] = _POLARITY_OF_LABEL[scores.argmax(axis=1)]
    clauses.text_confidence[chosen] = [each.confidence for each in predictions]
    clauses.text_flags[chosen] = [_FLAG_BITS[each.flags] for each in predictions]
    if not (own := np.flatnonzero(chosen[clauses.record])).size:
        return
    spans = (column[own].tolist() for column in (clauses.record, clauses.start, clauses.end))
    pieces = [texts[record][start:end] for record, start, end in zip(*spans, strict=True)]
    folded = fold(pieces, lang)
    for at, text in zip(own.tolist(), folded, strict=True):
        clauses.folded[at] = text
    owners = (chosen.cumsum(dtype=np.int32) - 1)[clauses.record[own]]
    probabilities = clause_probabilities(pieces, owners, scores, lang)
    clauses.polarity[own] = _POLARITY_OF_LABEL[probabilities.argmax(axis=1)]
    clauses.confidence[own] = probabilities.max(axis=1)
    clauses.is_unsure[own] = clauses.confidence[own] < model.manifest.unsure_below
    clauses.is_request[own] = are_requests(folded, lang)
    clauses.topic_margins[own], clauses.topic_words[own] = built_in_topics(lang).score(folded)


def _own_words(text: str, lang: str) -> str:
    """With links, mentions and reposts blanked out, before a split can cut them up."""
    kept = ["\n"] * len(text)
    for start, end in sentiment_model(lang).manifest.encoder.origins(text):
        # What cleaning took out of the middle of a text is left as one space, with a long span.
        if (
            end - start == 1
            or text[start] in "[［"
            or not may_need_cleaning(normalise_all([text[start:end]])[0])
        ):
            kept[start:end] = text[start:end]
    return "".join(kept)
