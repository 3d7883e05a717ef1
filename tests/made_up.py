"""Coded texts whose polarity is set by one character, so that counts can be worked out by hand."""

from dataclasses import replace
from datetime import date

import numpy as np

from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.clauses.table import NEGATIVE, NEUTRAL, POSITIVE
from bushu.analysis.codebook.reading import read_codebook
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.records.reader import ColumnNames
from bushu.analysis.records.record import Record, Records
from bushu.analysis.summary.tally import Tally
from bushu.core.messages import ignore

TOPICS = {"菜": ["菜", "饭"], "价": ["价"]}


def polarity(text):
    return NEGATIVE if set("差悪") & set(text) else POSITIVE if "好" in text else NEUTRAL


def coded(rows, topics=TOPICS, lang="zh", first=2, by=("店",)):
    """A row is a text, or a text and other fields of its record. A text is as its last clause."""
    rows = [(row, {}) if isinstance(row, str) else row for row in rows]
    items = [
        Record("", n, text, lang, None if text else "empty", groups=("",) * len(by))._replace(**own)
        for n, (text, own) in enumerate(rows, first)
    ]
    records = Records(items, by)
    clauses = read_clauses(records)
    clauses = replace(
        clauses,
        text_polarity=np.array([polarity(t.split("，")[-1]) for t in records.texts], np.uint8),
        text_confidence=np.full(len(records), 0.9, np.float32),
        text_flags=np.zeros(len(records), np.uint8),
        polarity=np.array(list(map(polarity, clauses.folded)), np.uint8),
        confidence=np.full(len(clauses), 0.99, np.float32),
        is_unsure=np.array(["也许" in text for text in clauses.folded], bool),
        is_request=np.array(["希望" in text for text in clauses.folded], bool),
    )
    return CodedTexts.of(records, clauses, read_codebook(topics, ignore))


def tallied(*batches):
    tally = Tally(batches[0].codebook, ColumnNames("日期", "评分"))
    for batch in batches:
        tally.add(batch)
    return tally


def month(number):
    return date(2025 + number // 12, number % 12 + 1, 1)
