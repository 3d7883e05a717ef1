"""Splitting records into clauses, and running the models on them."""

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.background import find_background
from bushu.analysis.clauses.built_in import built_in_topics
from bushu.analysis.clauses.links import find_links
from bushu.analysis.clauses.models import clause_model, fold, score_clauses, sentiment_model
from bushu.analysis.clauses.own_words import own_words
from bushu.analysis.clauses.polarity import POLARITY_OF_LABEL, Context, judge_clauses, judge_texts
from bushu.analysis.clauses.questions import question_sign, says_nothing
from bushu.analysis.clauses.requests import are_requests
from bushu.analysis.clauses.splitting import split_clauses
from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.records.record import EMPTY, Categorical, Records
from bushu.classify.results import Flag
from bushu.classify.runtime.predictor import Predictor
from bushu.core.parallel import single_threaded
from bushu.datasets.text.characters import chunks

_CHARACTERS_AT_ONCE = 100_000
_FLAG_BITS = {Flag(bits).names: bits for bits in range(2 ** len(Flag))}
_TOPICS_OF_SALE = list(
    map(BUILT_IN.index, ["price", "service", "delivery", "packaging", "waiting"])
)


@single_threaded()
def read_clauses(records: Records) -> Clauses:
    """Rows that are left out are read too, since a person may bring one back."""
    batches = [Records(records.items[own]) for own in chunks(records.texts, _CHARACTERS_AT_ONCE)]
    return Clauses.concatenate(list(map(_read, batches))) if batches[1:] else _read(records)


def unload_models() -> None:
    """They are loaded again when next needed, which takes about a second."""
    for loaded in (sentiment_model, clause_model, built_in_topics):
        loaded.cache_clear()


def _read(records: Records) -> Clauses:
    clauses = _blank(len(records), _spans(records))
    has_text = ~records.left_out.equals(EMPTY)
    for lang in records.langs.values:
        if (chosen := records.langs.equals(lang) & has_text).any():
            whole = _read_texts(clauses, records, chosen, lang)
            if (own := np.flatnonzero(chosen[clauses.record])).size:
                _read_clauses(clauses, records, own, whole, lang)
    return clauses


def _spans(records: Records) -> NDArray[np.int32]:
    parts = [np.zeros((0, 3), np.int32)]
    for lang in records.langs.values:
        chosen = np.flatnonzero(records.langs.equals(lang))
        spans = split_clauses([own_words(records.texts[at], lang) for at in chosen.tolist()], lang)
        spans[:, 0] = chosen[spans[:, 0]]
        parts.append(spans)
    spans = np.concatenate(parts)
    return spans[np.argsort(spans[:, 0], kind="stable")]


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


def _read_texts(
    clauses: Clauses, records: Records, chosen: NDArray[np.bool_], lang: str
) -> NDArray[np.float32]:
    """Fill in the chosen records' flags, and give the sentiment model's probabilities for each."""
    texts = [records.texts[at] for at in np.flatnonzero(chosen).tolist()]
    whole = np.zeros((len(records), 3), np.float32)
    decisions, whole[chosen] = Predictor(sentiment_model(lang)).decide(texts)
    clauses.text_polarity[chosen] = POLARITY_OF_LABEL[whole[chosen].argmax(axis=1)]
    clauses.text_confidence[chosen] = decisions.confidence
    clauses.text_flags[chosen] = list(map(_FLAG_BITS.__getitem__, decisions.flags))
    return whole


def _read_clauses(
    clauses: Clauses, records: Records, own: NDArray[np.intp], whole: NDArray[np.float32], lang: str
) -> None:
    """Fill in the clauses of one language, and let them correct their texts' polarity."""
    owners, texts = clauses.record[own], records.texts
    spans = (column.tolist() for column in (owners, clauses.start[own], clauses.end[own]))
    pieces = [texts[record][start:end] for record, start, end in zip(*spans, strict=True)]
    # Short clauses recur, and each is read once.
    distinct, which = Categorical.of(pieces)
    spellings = fold(distinct, lang)
    folded = list(map(spellings.__getitem__, which.tolist()))
    for at, text in zip(own.tolist(), folded, strict=True):
        clauses.folded[at] = text
    clauses.is_request[own] = are_requests(spellings, lang)[which]
    margins, words = (each[which] for each in built_in_topics(lang).score(spellings))
    clauses.topic_margins[own], clauses.topic_words[own] = margins, words

    alone = score_clauses(distinct, lang)[which]
    passages, signs = _passages(records, owners, clauses.start[own])
    signs[[at for at in np.flatnonzero(signs).tolist() if says_nothing(folded[at])]] = 0
    is_about_sale = margins[:, _TOPICS_OF_SALE].max(axis=1) > 0
    is_background = find_background(folded, passages, alone, is_about_sale, lang)
    links = find_links(folded, passages, lang)
    context = Context(passages, whole[owners], signs, is_background, is_about_sale, links)
    _rescore_parts(context, owners, pieces, lang)
    verdicts = judge_clauses(alone, context)
    clauses.polarity[own], clauses.confidence[own] = verdicts

    unsure_below = sentiment_model(lang).manifest.unsure_below
    clauses.is_unsure[own] = verdicts.confidence < unsure_below
    judged, (polarity, confidence) = judge_texts(owners, whole, verdicts, context, unsure_below)
    clauses.text_polarity[judged], clauses.text_confidence[judged] = polarity, confidence
    unsure = np.uint8(Flag.UNSURE.value)
    flags = clauses.text_flags[judged] & ~unsure
    clauses.text_flags[judged] = flags | unsure * (confidence < unsure_below)


def _passages(
    records: Records, owners: NDArray[np.int32], starts: NDArray[np.int32]
) -> tuple[NDArray[np.intp], NDArray[np.int8]]:
    """For each clause, the number of its text or answer, and the sign of its question."""
    of_answers, answer_starts, questions = records.answers
    is_first = np.diff(owners, prepend=-1) > 0
    if not of_answers.size:
        return is_first.cumsum() - 1, np.zeros(len(owners), np.int8)
    places = owners.astype(np.int64) << 32 | starts
    answers = np.searchsorted(of_answers << 32 | answer_starts, places, "right") - 1
    signs = np.array(list(map(question_sign, questions.values)), np.int8)[questions.codes[answers]]
    signs *= (answers >= 0) & (of_answers[answers] == owners)
    return (is_first | (np.diff(answers, prepend=-1) > 0)).cumsum() - 1, signs


def _rescore_parts(
    context: Context, owners: NDArray[np.int32], pieces: list[str], lang: str
) -> None:
    """A text's score does not hold for one of its answers, nor for it without its background."""
    firsts = np.flatnonzero(np.diff(context.passage, prepend=-1))
    is_part = np.bincount(owners[firsts])[owners[firsts]] > 1
    is_part[context.passage[context.is_background]] = True
    parts: dict[int, str] = dict.fromkeys(np.flatnonzero(is_part).tolist(), "")
    chosen = is_part[context.passage]
    for at in np.flatnonzero(chosen & ~context.is_background).tolist():
        parts[context.passage[at]] += pieces[at]
    if parts:
        scores = sentiment_model(lang).score_raw(list(parts.values())).probabilities
        context.whole[chosen] = scores[(is_part.cumsum() - 1)[context.passage[chosen]]]
