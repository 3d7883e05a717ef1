"""Which built-in topics suit a file. A foreign one would catch only what it mistakes.

A topic's own words cannot tell, since 味道 is a shampoo's scent too. So the texts are searched for
words that show their subject beyond doubt: dining, places, goods or shipping.
"""

from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.models import fold
from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.records.record import Records
from bushu.analysis.word_index import WordIndex

_SUBJECTS = {"none": 0, "dining": 1, "places": 2, "goods": 4, "shipping": 8}
_, _DINING, _PLACES, _GOODS, _SHIPPING = _SUBJECTS.values()
# A topic's own subjects, the subjects that it is foreign to, and how many texts of the former it
# needs for each of the latter. Guests too say "use" and "quality", so those topics need more.
_NEEDS = {
    "delivery": (_SHIPPING, _PLACES, 0.08),
    "packaging": (_SHIPPING | _GOODS, _PLACES, 0.25),
    "quality": (_GOODS, _PLACES | _DINING, 0.25),
    "usability": (_GOODS, _PLACES | _DINING, 0.25),
    "food": (_DINING, _GOODS, 0.05),
    "cleanliness": (_PLACES | _DINING, _GOODS, 0.08),
    "location": (_PLACES, _GOODS | _SHIPPING, 0.08),
    "facilities": (_PLACES, _GOODS | _SHIPPING, 0.08),
    "ambience": (_PLACES, _GOODS | _SHIPPING, 0.08),
}
_MIN_FOREIGN_TEXTS = 2


def suitable_topics(records: Records, clauses: Clauses) -> list[str]:
    """Price, service and waiting suit any file, and all suit one that shows no subject."""
    subjects = _subjects_of(records, clauses)

    def suits(own: int, foreign: int, ratio: float) -> bool:
        is_own = subjects & own > 0
        against = (subjects[~is_own] & foreign > 0).sum()
        return bool(against < _MIN_FOREIGN_TEXTS or is_own.sum() >= ratio * against)

    return [topic for topic in BUILT_IN if topic not in _NEEDS or suits(*_NEEDS[topic])]


def _subjects_of(records: Records, clauses: Clauses) -> NDArray[np.uint8]:
    """For each record, the bits of the subjects whose words it has."""
    subjects = np.zeros(len(records), np.uint8)
    for lang in records.langs.values if len(clauses) else []:
        index, bits = _subject_words(lang)
        found = index.find(clauses.joined).leftmost_longest()
        owners = clauses.record[clauses.joined.owners(found.starts)]
        is_own = records.langs.equals(lang)[owners]
        np.bitwise_or.at(subjects, owners[is_own], bits[found.words[is_own]])
    return subjects


@cache
def _subject_words(lang: str) -> tuple[WordIndex, NDArray[np.uint8]]:
    """A model-written word of no subject hides a shorter one: 服务质量 hides 质量."""
    bits: dict[str, int] = {}
    file = resources.files("bushu.analysis") / "data" / f"subjects-{lang}.tsv"
    for line in file.read_text(encoding="utf-8").splitlines():
        subject, _, words = line.partition("\t")
        for word in fold(words.split(), lang):
            bits[word] = bits.get(word, 0) | _SUBJECTS[subject]
    return WordIndex(list(bits)), np.array(list(bits.values()), np.uint8)
