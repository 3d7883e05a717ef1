"""A bounded sample of the counted records, from which topics are found."""

from collections.abc import Iterable

import numpy as np

from bushu.analysis.records.record import Record, Records

MOST_RECORDS, MOST_CHARACTERS = 20_000, 1_000_000
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def sample_records(batches: Iterable[Records]) -> tuple[Records, int]:
    """Records spread evenly over all of them, in their order, and how many they were drawn from."""
    kept: list[tuple[int, int, Record]] = []
    seen = characters = 0
    cutoff = 2**64
    for batch in batches:
        for record in batch.items:
            if record.left_out or record.is_copy:
                continue
            seen += 1
            if (priority := seen * _GOLDEN_RATIO % 2**64) < cutoff:
                kept.append((priority, seen, record))
                characters += len(record.text)
        if len(kept) > 2 * MOST_RECORDS or characters > 2 * MOST_CHARACTERS:
            kept.sort()
            size = _affordable(kept)
            cutoff, kept = kept[size][0] if size < len(kept) else cutoff, kept[:size]
            characters = sum(len(record.text) for *_, record in kept)
    kept.sort()
    chosen = sorted(kept[: _affordable(kept)], key=lambda each: each[1])
    return Records([record._replace(groups=()) for *_, record in chosen]), seen


def _affordable(ranked: list[tuple[int, int, Record]]) -> int:
    lengths = np.cumsum([len(record.text) for *_, record in ranked[:MOST_RECORDS]])
    return max(int(np.searchsorted(lengths, MOST_CHARACTERS, "right")), 1)
