"""From a topic's words to rules that catch what is meant: 卡, but not in 内存卡."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bushu.analysis.discovery.corpus import Corpus, Indices, distinct, is_among, union
from bushu.analysis.discovery.meanings import cosines, meanings
from bushu.analysis.discovery.pairs import Attachments, together
from bushu.analysis.discovery.word_lists import DEGREES, TOPIC_SECTIONS

MOST_WORDS, MOST_EXCEPTIONS = 16, 8
_LEAST_PRECISION, _LEAST_PAIR_PRECISION = 0.8, 0.65
# A word that adds less than this proportion to its topic only lengthens the row.
_LEAST_GAIN = 0.004
_RELATED = 0.6
_KANA = re.compile("[ぁ-ゖァ-ヺー]+")
_DENIED_BEFORE = re.compile("(?:不会|不怎么|不太|不是很|不算|没有|没|不|无)$")
_DENIED_AFTER = re.compile(
    "[がはも]?(?:な[いくしか]|無[いくしか]|ありませ|せず|しな[いくか]|していな|しておらず)"
)
_PARTICLES = ("が", "は", "も")


class Rule(NamedTuple):
    """One word of a codebook. `traps` has the wrong clauses that each exception would take out."""

    terms: tuple[str, ...]
    caught: Indices
    right: Indices
    traps: dict[str, list[int]]


class Rules(NamedTuple):
    words: list[tuple[str, ...]]
    exceptions: list[str]
    clauses: Indices


class RuleMaker:
    def __init__(self, corpus: Corpus, attachments: Attachments) -> None:
        self._corpus, self._attachments = corpus, attachments

    def rules(
        self, words: Sequence[str], pairs: Iterable[tuple[str, str]], is_fault: bool
    ) -> Rules:
        """Those that are precise enough, the most useful first. A fault is not caught if denied."""
        rules = [self._pair(*pair) for pair in dict.fromkeys(pairs)]
        for word in words:
            rule = self._word(word, words, is_fault)
            if is_fault and len(word) == 1 and not self._is_usable(rule, is_fault):
                phrases = [*(degree + word for degree in DEGREES), word + "了", word + "死"]
                rules += [self._word(phrase, words, is_fault) for phrase in phrases]
            else:
                rules.append(rule)
        kept = self._most_useful([rule for rule in rules if self._is_usable(rule, is_fault)])
        caught, exceptions = union([rule.caught for rule in kept]), self._exceptions(kept)
        excepted = union([self._corpus.matches(each) for each in exceptions])
        return Rules([rule.terms for rule in kept], exceptions, caught[~is_among(caught, excepted)])

    def _word(self, word: str, synonyms: Sequence[str], is_fault: bool) -> Rule:
        corpus = self._corpus
        starts, ends = corpus.places(word)
        firsts, lasts = corpus.token_at(starts), corpus.token_at(ends - 1)
        clauses, traps = corpus.clause_of[firsts], defaultdict(list)
        is_inside = (firsts == lasts) & (corpus.word_of[firsts] != corpus.numbers.get(word, -1))
        # An inflected form stops in the middle of its ending.
        is_whole = (corpus.ends[lasts] == ends) | bool(_KANA.fullmatch(word[-1]))
        is_right = np.where(
            firsts == lasts, ~is_inside, (corpus.starts[firsts] == starts) & is_whole
        )
        inside = np.flatnonzero(is_inside)
        hosts = corpus.word_of[firsts[inside]]
        is_meant = self._meant_in(word, [corpus.words[at] for at in np.unique(hosts)], synonyms)
        for at, host in zip(inside.tolist(), hosts.tolist(), strict=True):
            is_right[at] = is_meant[corpus.words[host]]
            if not is_right[at]:
                traps[corpus.spelling(firsts[at])].append(int(clauses[at]))
        for at in np.flatnonzero(is_right).tolist() if is_fault else []:
            if denial := self._denial(int(starts[at]), int(ends[at])):
                is_right[at] = False
                traps[denial].append(int(clauses[at]))
        return Rule((word,), distinct(clauses), distinct(clauses[is_right]), traps)

    def _pair(self, thing: str, said: str) -> Rule:
        corpus = self._corpus
        if (
            said.startswith(_PARTICLES)
            and corpus.lists.groups_of(said, "properties")[:1]
            and (corpus.lists.groups_of(said, "properties")[0].words[0].startswith(_PARTICLES))
        ):
            # Almost any clause has がない, so it counts only right after the thing.
            return self._word(thing + said, [], False)
        caught, right = together(corpus, [thing, said]), self._attachments.clauses(thing, said)
        traps = defaultdict(list)
        for term in (thing, said):
            starts, ends = corpus.places(term)
            clauses = corpus.clause_at(starts)
            for at in np.flatnonzero(is_among(clauses, caught)).tolist():
                token, clause = int(corpus.token_at(starts[at])), int(clauses[at])
                if corpus.words[corpus.word_of[token]] != term and term in corpus.spelling(token):
                    traps[corpus.spelling(token)].append(clause)
                elif term == said and (denial := self._denial(int(starts[at]), int(ends[at]))):
                    traps[denial].append(clause)
                    right = right[right != clause]
        return Rule((thing, said), caught, right[is_among(right, caught)], traps)

    def _meant_in(self, word: str, hosts: list[str], synonyms: Sequence[str]) -> dict[str, bool]:
        """Whether each longer word still speaks of this one, as 路線バス does of バス."""
        lists, meaning = self._corpus.lists, meanings(self._corpus.lang)
        is_short = len(word) == 1 or bool(_KANA.fullmatch(word))
        near = np.ones(len(hosts), np.float32)
        if is_short and hosts:
            near = cosines(meaning.vectors(hosts), meaning.vectors([word]))[:, 0]

        def is_meant(host: str, cosine: float) -> bool:
            if host in synonyms or (not is_short and not lists.groups_of(host, "products")):
                return True
            rest = host.removeprefix(word).removesuffix(word)
            is_compound = len(word) > 1 and 2 < len(rest) < len(host) and lists.is_known(rest)
            is_other = lists.groups_of(host, *TOPIC_SECTIONS, "filler", "verdicts", "names")
            return not is_other and (is_compound or cosine >= _RELATED)

        return dict(zip(hosts, map(is_meant, hosts, near.tolist()), strict=True))

    def _denial(self, start: int, end: int) -> str | None:
        text = self._corpus.text
        if self._corpus.lang == "zh":
            found = _DENIED_BEFORE.search(text, max(start - 3, 0), start)
            return text[found.start() : end] if found else None
        found = _DENIED_AFTER.match(text, end)
        return text[start : found.end()] if found else None

    def _is_usable(self, rule: Rule, is_fault: bool) -> bool:
        if not len(rule.right):
            return False
        # A word for a fault may be praise in this file, as 凉 is of a mint shampoo.
        if is_fault and 2 * self._corpus.is_praise[rule.right].sum() > len(rule.right):
            return False
        excepted = union([self._corpus.matches(each) for each in self._exceptions([rule])])
        right, caught = ((~is_among(own, excepted)).sum() for own in (rule.right, rule.caught))
        least = _LEAST_PAIR_PRECISION if rule.terms[1:] else _LEAST_PRECISION
        return bool(right and right >= least * caught)

    def _most_useful(self, rules: list[Rule]) -> list[Rule]:
        kept: list[Rule] = []
        covered = union([])
        for rule in sorted(rules, key=lambda rule: (-len(rule.right), rule.terms)):
            gain = (~is_among(rule.right, covered)).sum()
            if gain > _LEAST_GAIN * len(covered) and len(kept) < MOST_WORDS:
                kept.append(rule)
                covered = union([covered, rule.caught])
        return kept

    def _exceptions(self, rules: list[Rule]) -> list[str]:
        """Those that take out more wrong clauses than right ones, and enough to matter."""
        right, traps = union([rule.right for rule in rules]), defaultdict(set)
        for rule in rules:
            for phrase, clauses in rule.traps.items():
                traps[phrase].update(clauses)
        terms = [term for rule in rules for term in rule.terms]
        chosen: list[str] = []
        for phrase in sorted(traps, key=lambda phrase: (-len(traps[phrase]), phrase))[:20]:
            if any(phrase in term for term in terms) or any(each in phrase for each in chosen):
                continue
            wrong = (~is_among(np.fromiter(traps[phrase], np.int64), right)).sum()
            if (
                wrong > 0.01 * len(right)
                and wrong > is_among(self._corpus.matches(phrase), right).sum()
            ):
                chosen.append(phrase)
        return chosen[:MOST_EXCEPTIONS]
