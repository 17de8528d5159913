"""A question or literal terms, turned into weighted terms that rg and Python match alike."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from parakb.errors import KbError
from parakb.ripgrep import escape
from parakb.search.vocabulary import PARTICLES, QUESTION_WORDS, STOPWORDS, Han, inflections, stem, word_start
from parakb.text import fold
from parakb.workspace import Workspace

MAX_QUERY = 4000  # characters
CHARACTER, PAIR, PHRASE = 1.0, 0.5, 0.3  # weights: one Chinese character, two in a row, a whole run or identifier
LONGER_WORD = 0.3  # `cellular` counts this much for `cell`
SYNONYM = 0.9

_LETTERS = "0-9a-z\u00df-\u00f6\u00f8-\u024f\u0370-\u052f"  # of scripts that put spaces between words
_WORD = re.compile(f"[{_LETTERS}]*")
_is_letter = re.compile(f"[{_LETTERS}]").match

Found = list[tuple[int, int, float]]  # start, end, and how much the match counts


class Term:
    """One thing to look for, in any of several spellings."""

    __slots__ = ("label", "literals", "regex", "shown", "weak", "weight", "words")

    def __init__(self, label: str, weight: float = 1.0, *, shown: bool = False, weak: bool = False) -> None:
        self.label, self.weight = label, weight
        self.shown = shown  # its count of files is reported
        self.weak = weak  # a single character, which says little unless others come with it
        self.literals: dict[str, float] = {}  # text that matches anywhere
        self.words: dict[str, str] = {}  # the start of a word, and the stem that it should have
        self.regex = ""  # which only rg evaluates

    def find(self, text: str, start: int = 0, end: int | None = None) -> Found:
        """The matches in text that went through `Query.plain`."""
        found: Found = []
        for literal, worth in self.literals.items():
            spaced = _is_letter(literal)
            at = text.find(literal, start, end)
            while at >= 0:
                inside = spaced and at and _is_letter(text, at - 1)
                found.append((at, at + len(literal), worth * LONGER_WORD if inside else worth))
                at = text.find(literal, at + len(literal), end)
        for prefix, root in self.words.items():
            at = text.find(prefix, start, end)
            while at >= 0:
                if not (at and _is_letter(text, at - 1)):
                    word = _WORD.match(text, at).group()  # type: ignore[union-attr]
                    if stem(word) == root:
                        found.append((at, at + len(word), 1.0))
                    elif len(root) > 3 and word.startswith(root) and root.isalpha():
                        found.append((at, at + len(word), LONGER_WORD))
                at = text.find(prefix, at + len(prefix), end)
        return found if len(self.literals) + len(self.words) < 2 else sorted({f[0]: f for f in found}.values())


def _kind(char: str) -> str:
    return "word" if _is_letter(char) else "run" if char.isalnum() else ""


def _lower(text: str) -> str:
    """Lower case of the same length, so that offsets hold."""
    return text.replace("İ", "i").lower()


class Query:
    def __init__(self, ws: Workspace, question: str = "", terms: Sequence[str] = (), *, regex: bool = False) -> None:
        if len(question) + sum(map(len, terms)) > MAX_QUERY:
            raise KbError(f"The query is over {MAX_QUERY:,} characters. Search for its key sentence.")
        self._han = Han(ws.state)
        self._terms: dict[str, Term] = {}
        self._sequence: list[Term] = []
        self.expansions: dict[str, list[str]] = {}
        question = " ".join(fold(question).split())
        if regex and not terms:
            question, terms = "", [question]
        for term in filter(None, (fold(term).replace("\n", " ").strip() for term in terms)):
            self._add_given(term, regex)
        self.given = len(self._terms)  # the first terms: files with more of them rank first
        self._add_question(question)
        if not self._terms:
            raise KbError('Nothing to search for. Give a question, or --terms "first,second".')
        if not regex:
            self._add_synonyms(ws.settings.synonyms, question)
        self.terms = list(self._terms.values())
        self.units = max(sum(term.weak or bool(term.words) for term in self.terms), 1)  # characters and words
        order = [self.terms.index(term) for term in self._sequence]
        self.neighbours = set(pairwise(order))  # words that follow each other in the question
        characters = {char for term in self.terms for literal in term.literals for char in literal}
        self._variants = {char: forms for char in sorted(characters) if (forms := self._han.traditional(char))}

    def _normal(self, text: str) -> str:
        return self._han.simplified(_lower(fold(text)))

    def plain(self, text: str) -> str:
        """The text as terms are matched against it: lower case and simplified, each character in its place."""
        text = _lower(text)
        for char, forms in self._variants.items():
            for form in forms:
                if form in text:
                    text = text.replace(form, char)
        return text

    def _literal(self, text: str, label: str, weight: float, *, shown: bool = False, weak: bool = False) -> Term:
        term = self._terms.setdefault(text, Term(label, weight, weak=weak))
        term.literals[text] = 1.0
        term.shown, term.weak = term.shown or shown, term.weak and not shown
        return term

    def _add_given(self, text: str, regex: bool) -> None:
        if regex:
            self._terms.setdefault(text, Term(text, shown=True)).regex = text
        else:
            self._literal(self._normal(text), text, 1.0, shown=True)

    def _add_question(self, question: str) -> None:
        text = self._normal(question)
        for word in QUESTION_WORDS:
            text = text.replace(word, " " * len(word))
        tokens, at = [], 0
        for kind, characters in groupby(text, _kind):
            token = "".join(characters)
            if kind:
                tokens.append((kind, token, question[at : at + len(token)]))
            at += len(token)
        telling = [(kind, token, typed) for kind, token, typed in tokens if _tells(token, typed)]
        for kind, token, typed in telling or tokens:
            if kind == "word":
                self._add_word(token, typed)
            else:
                self._add_run(token, typed, alone=len(telling) < 2)
        # land_use_code, GB/T, 1.10, C++
        for name in re.findall(r"[A-Za-z0-9]+(?:(?:[-_./:@*&][A-Za-z0-9]+)+|\+\+|#)", question):
            self._literal(name.lower(), name, PHRASE, shown=True)
        if question and not tokens:
            self._literal(self._normal(question), question, 1.0, shown=True)

    def _add_word(self, word: str, typed: str) -> None:
        term = self._terms.setdefault(" " + stem(word), Term(typed, shown=True))
        term.words.update({word_start(form): stem(form) for form in reversed(inflections(word))})
        self._sequence.append(term)

    def _add_run(self, run: str, typed: str, *, alone: bool) -> None:
        """Chinese has no spaces: each character is a term, and so is each pair, and the run as a whole."""
        for at, char in enumerate(run):
            if char not in PARTICLES or len(run) == 1:
                self._literal(char, typed[at], CHARACTER, weak=True)
            if at:
                self._literal(run[at - 1 : at + 1], typed[at - 1 : at + 1], PAIR)
        if len(run) > 1 or alone:
            self._literal(run, typed, PHRASE, shown=True)

    def _add_synonyms(self, groups: list[list[str]], question: str) -> None:
        """A group that the query touches becomes one term, which any of its members matches."""
        text = self._normal(question)
        stems = _stems(text)
        for group in groups:
            members = {self._normal(member): member for member in group}
            for member, typed in members.items():
                spaced = _is_letter(member) and _is_letter(member[-1])
                if member in self._terms and [*self._terms].index(member) < self.given:
                    term = self._terms[member]
                elif not (_stems(member) in stems if spaced else member in text):
                    continue
                elif _WORD.fullmatch(member) and " " + stem(member) in self._terms:
                    term = self._terms[" " + stem(member)]
                else:
                    term = self._literal(member, typed, 1.0, shown=True)
                    term.weight = max(term.weight, min(len(member.split() if spaced else member), 2))
                others = [other for other in members if other != member]
                for other in others:
                    if _WORD.fullmatch(other):
                        term.words.setdefault(word_start(other), stem(other))
                    else:
                        term.literals.setdefault(other, SYNONYM)
                self.expansions.setdefault(term.label, []).extend(members[other] for other in others)

    def _spelled(self, literal: str) -> str:
        return "".join(f"[{c}{self._variants[c]}]" if c in self._variants else escape(c) for c in literal)

    def _either(self, literals: Iterable[str]) -> str:
        """Longest first, since rg reports the first alternative that fits."""
        return "|".join(map(self._spelled, sorted(set(literals), key=lambda text: (-len(text), text))))

    def pattern(self, terms: Sequence[Term]) -> str:
        """For rg. Matches cannot overlap, so one runs on through the terms that begin inside it."""
        literals = {literal for term in terms for literal in term.literals}
        starts = {start for term in terms for start in term.words}
        endings = {text[at:] for text in literals for at in range(1, len(text))}
        rests = {text[at:] for text in literals for at in range(1, len(text)) if text[:at] in endings}
        parts = [f"(?:{self._either(literals)})" + (f"(?:{self._either(rests)})*" if rests else "")] if literals else []
        if plain := [start for start in starts if start[0].isascii()]:
            parts.append(rf"(?-u:\b|_)(?:{self._either(plain)})")
        if accented := [start for start in starts if not start[0].isascii()]:
            parts.append(self._either(accented))
        return f"(?i:{'|'.join(parts)})" + (f"(?i:[{_LETTERS}]*)" if starts else "")


def _tells(token: str, typed: str) -> bool:
    """False for a word like `the`, unless it is in capitals, as IT and WHO are."""
    return token not in PARTICLES and (token not in STOPWORDS or (len(typed) > 1 and typed.isupper()))


def _stems(text: str) -> str:
    return f" {' '.join(map(stem, filter(None, _WORD.findall(text))))} "
