"""Grouping a file's words into things and faults, with the synonyms of each together."""

from dataclasses import dataclass

import numpy as np

from bushu.analysis.discovery.compounds import is_han
from bushu.analysis.discovery.corpus import Corpus, Indices, union
from bushu.analysis.discovery.meanings import cosines, meanings
from bushu.analysis.discovery.unlisted import unlisted_words
from bushu.analysis.discovery.word_lists import TOPIC_SECTIONS, Group
from bushu.lexicon.vocabulary import VERB

_UNLISTED = Group("things", "", ())
# How much a mention counts, beside one of a listed thing.
_WEIGHTS = {"products": 0.4, "general": 0.4}
_BROAD_WEIGHT = 0.7
_LEAST_FAMILIARITY = 0.3
# The cosine from which two words are synonyms, if they end alike, share a half, or neither.
_NEAR, _NEARER, _VERY_NEAR = 0.84, 0.88, 0.92
# Words that differ by these are never synonyms, though the lexicon puts them nearest of all.
_OPPOSITES = (
    "男女 父母 增减 増減 涨跌 涨降 升降 上下 进出 入出 进退 内外 主客 买卖 胜负 胜败 输赢 开关 "
    "开闭 结离 高低 大小 多少 长短 前后 左右 早晚 冷热 新旧 加减 存取 收发 攻防 攻守 申赎 盈亏"
)
_SIMILAR = 0.75
# The product that a file is about is in this proportion of its texts, or this often follows "this".
_SUBJECT_PROPORTION, _POINTED_PROPORTION = 0.04, 0.15
_POINTERS = {
    "zh": ("这款", "这个", "这台", "这家", "这部", "这本", "此款", "该"),
    "ja": ("この", "こちらの"),
}


@dataclass(eq=False)
class Concept:
    """`words` are those that the file has, the commonest first. With no weight, it is no topic."""

    group: Group
    words: list[str]
    weight: float

    @property
    def is_fault(self) -> bool:
        return self.group.section == "faults"

    def clauses(self, corpus: Corpus) -> Indices:
        return union([corpus.clauses(word) for word in self.words])


def find_concepts(corpus: Corpus, fewest_texts: int) -> list[Concept]:
    listed = _listed_concepts(corpus)
    unlisted = _unlisted_concepts(corpus, listed, fewest_texts)
    for concept in _subjects(corpus, [*listed, *unlisted]):
        concept.weight = 0
    return [*listed, *unlisted]


def _listed_concepts(corpus: Corpus) -> list[Concept]:
    """A word of several groups goes to the one whose other words the file uses most."""
    lists = corpus.lists
    concepts = {
        group: Concept(group, [], _weight(group))
        for group in lists.groups
        if group.section in TOPIC_SECTIONS
    }

    def support(group: Group, word: str) -> int:
        others = (each for each in group.words if each != word and each not in group.ambiguous)
        return sum(map(corpus.count, others))

    def fits(group: Group, word: str) -> bool:
        is_ambiguous = word in group.ambiguous
        if group.section == "faults" and not corpus.is_feedback:
            return len(word) > 1 and not is_ambiguous
        return not is_ambiguous or 3 * support(group, word) >= corpus.count(word)

    for word in (each for each in corpus.words if each in lists and corpus.count(each)):
        fitting = [group for group in lists.groups_of(word, *TOPIC_SECTIONS) if fits(group, word)]
        if fitting:
            concepts[max(fitting, key=lambda group: support(group, word))].words.append(word)
    for concept in concepts.values():
        concept.words.sort(key=lambda word: (-corpus.count(word), word))
        if concept.words and not concept.is_fault:
            concept.weight = round(concept.weight * _familiarity(corpus, concept), 3)
    return [concept for concept in concepts.values() if concept.words or concept.group.pairs]


def _familiarity(corpus: Corpus, concept: Concept) -> float:
    """Less than 1 where a thing's words are as rare as anywhere, and so often meant otherwise."""
    counts = list(map(corpus.count, concept.words))
    keyness = np.average(list(map(corpus.keyness, concept.words)), weights=counts)
    return min(_LEAST_FAMILIARITY + float(keyness), 1)


def _weight(group: Group) -> float:
    return _BROAD_WEIGHT if group.restates else _WEIGHTS.get(group.section, 1)


def _unlisted_concepts(corpus: Corpus, listed: list[Concept], fewest_texts: int) -> list[Concept]:
    """A word joins the thing whose commonest word it is near, or else is a concept of its own."""
    things = [concept for concept in listed if concept.words and not concept.is_fault]
    unlisted, meaning = unlisted_words(corpus), meanings(corpus.lang)
    heads = [*(concept.words[0] for concept in things), *(each.word for each in unlisted)]
    vectors = meaning.vectors(heads)
    owners, new = dict(enumerate(things)), []
    nearness = cosines(vectors[len(things) :], vectors)
    names = {each.word for each in unlisted if each.kind == "name"}
    for at, (each, near) in enumerate(zip(unlisted, nearness, strict=True), len(things)):
        alike = [
            other
            for other in np.flatnonzero(near >= _NEAR).tolist()
            if other in owners
            and names.isdisjoint([each.word, heads[other]])
            and each.texts <= corpus.count(heads[other])
            and (each.kind == "noun" or owners[other].group is _UNLISTED)
            and _are_synonyms(corpus, each.word, heads[other], near[other])
        ]
        if alike:
            owners[max(alike, key=near.__getitem__)].words.append(each.word)
        elif each.texts >= fewest_texts:
            # Beside a listed thing that is nearly the same, it would read as a repeat.
            is_repeat = each.kind != "name" and (near[: len(things)] >= _SIMILAR).any()
            owners[at] = Concept(_UNLISTED, [each.word], each.weight / (2 if is_repeat else 1))
            new.append(owners[at])
    return new


def _are_synonyms(corpus: Corpus, word: str, head: str, cosine: float) -> bool:
    """The lexicon puts words of one kind as near as synonyms, so their spelling must agree too."""
    differences = set(word) ^ set(head)
    if word in head or len(head) < 2 or any(map(differences.issuperset, _OPPOSITES.split())):
        return False
    is_verbal = VERB in map(corpus.lists.part_of_speech, (word, head))
    # Nouns such as 和式 and 洋式 are of one kind, and are told apart by their first character.
    if len(word) == len(head) and word[1:] == head[1:] and not is_verbal:
        return False
    # A compound's meaning lies in its end, and that of a Chinese verb in both of its halves.
    ending = word[-1:] if is_han(word[-1]) else word[-3:]
    shares_half = corpus.lang == "zh" and len(word) == len(head) == 2 and len(differences) < 4
    is_half_enough = is_verbal or cosine >= _NEARER
    return cosine >= _VERY_NEAR or head.endswith(ending) or (shares_half and is_half_enough)


def _subjects(corpus: Corpus, concepts: list[Concept]) -> list[Concept]:
    """What the whole file is about. In a phone's reviews, headphones are a topic but not phones."""
    texts = {
        each: corpus.text_count(each.clauses(corpus)) for each in concepts if not each.is_fault
    }
    products = [each for each in texts if each.group.section == "products"]
    counts = [texts[each] for each in products]
    product_words = tuple(word for each in products for word in each.words)

    def is_subject(concept: Concept) -> bool:
        tokens = union([corpus.tokens(word) for word in concept.words])
        # A few tokens tell little.
        pointed = _pointed(corpus, tokens) / (len(tokens) + 5)
        is_common = texts[concept] >= _SUBJECT_PROPORTION * corpus.texts
        if concept in products and is_common and 3 * texts[concept] >= max(counts):
            return pointed >= _POINTED_PROPORTION / 5 or 3 * texts[concept] > sum(counts)
        if concept.group is _UNLISTED:
            # A brand stands before its product.
            brands = (corpus.text.startswith(product_words, end) for end in corpus.ends[tokens])
            pointed = max(pointed, sum(brands) / (len(tokens) + 5) / 3)
        elif concept not in products:
            # People point at any listed thing now and then: 这个价格.
            return is_common and not concept.group.restates and pointed >= _POINTED_PROPORTION
        return pointed >= _POINTED_PROPORTION

    subjects = list(filter(is_subject, texts))
    # 好书 and 大酒店 are the product too.
    endings = tuple(word for each in subjects if each in products for word in each.words)
    return subjects + [
        each for each in texts if each.group is _UNLISTED and each.words[0].endswith(endings)
    ]


def _pointed(corpus: Corpus, tokens: Indices) -> int:
    """How many of them follow a word such as "this"."""
    before = (corpus.text[max(at - 5, 0) : at].rstrip() for at in corpus.starts[tokens].tolist())
    return sum(text.endswith(_POINTERS[corpus.lang]) for text in before)
