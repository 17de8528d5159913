"""A question or literal terms, turned into weighted terms that rg and Python match alike."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from parakb.errors import KbError
from parakb.search.vocabulary import PARTICLES, QUESTION_WORDS, STOPWORDS, Han, inflections, stem, word_start
from parakb.text import fold
from parakb.workspace import Workspace

MAX_QUERY = 4000  # characters
CHARACTER, PAIR, PHRASE = 1.0, 0.35, 0.15  # weights: one Chinese character, two in a row, a whole run or identifier
LONGER_WORD = 0.25  # `cellular` counts this much for `cell`
SYNONYM = 0.9

LETTERS = "0-9a-z\u00df-\u00f6\u00f8-\u024f\u0370-\u052f"  # of scripts that put spaces between words
_WORD = re.compile(f"[{LETTERS}]*")
_is_letter = re.compile(f"[{LETTERS}]").match

_GROUP_NAME = r"(?<!\\)\(\?P?<\w+>"  # a pattern may stand twice in rg's, and a name may not
_TO_WIDE = 0xFEE0
_WIDE = {chr(ord(char) + _TO_WIDE) for char in "0123456789abcdefghijklmnopqrstuvwxyz"}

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

    @property
    def spellings(self) -> list[str]:
        """Each match begins with one of these."""
        return [*self.literals, *self.words]

    def _matches(self, text: str, start: int, end: int | None) -> Iterator[tuple[int, int, float]]:
        for literal, worth in self.literals.items():
            at = text.find(literal, start, end)
            spaced = at >= 0 and _is_letter(literal)
            while at >= 0:
                after = at + len(literal)
                yield at, after, worth * LONGER_WORD if spaced and at and _is_letter(text, at - 1) else worth
                at = text.find(literal, after, end)
        for prefix, root in self.words.items():
            at = text.find(prefix, start, end)
            while at >= 0:
                if not (at and _is_letter(text, at - 1)) and (worth := _worth(word := _word_at(text, at), root)):
                    yield at, at + len(word), worth
                at = text.find(prefix, at + len(prefix), end)

    def find(self, text: str, start: int = 0, end: int | None = None) -> Found:
        """The matches in text that went through `Query.plain`."""
        found = [*self._matches(text, start, end)]
        return found if len(self.literals) + len(self.words) < 2 else sorted({f[0]: f for f in found}.values())

    def occurs(self, text: str, start: int = 0, end: int | None = None) -> bool:
        return any(self._matches(text, start, end))

    def inside_words(self, text: str) -> int:
        """How often the text has this word as the end of another: `art` in `start`."""
        times = 0
        for prefix, root in self.words.items():
            at = 0
            while (at := text.find(prefix, at + 1)) >= 0:
                times += bool(_is_letter(text, at - 1) and _worth(_word_at(text, at), root))
        return times


def _word_at(text: str, at: int) -> str:
    return _WORD.match(text, at, at + MAX_QUERY).group()  # type: ignore[union-attr]


def _worth(word: str, root: str) -> float:
    if stem(word) == root:
        return 1.0
    return LONGER_WORD if len(root) > 3 and word.startswith(root) and root.isalpha() else 0.0


def _kind(char: str) -> str:
    return "word" if _is_letter(char) else "run" if char.isalnum() else ""


def widened(text: str) -> str:
    return "".join(chr(ord(char) + _TO_WIDE) if char.isascii() and char.isalnum() else char for char in text)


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
        self._spellings = [(index, text) for index, term in enumerate(self.terms) for text in term.spellings]
        characters = sorted({char for _, text in self._spellings for char in text})
        self.variants = {char: forms for char in characters if (forms := self._han.variants(char))}
        # Ingest folds these away, so only a file that was put into the corpus by hand has them.
        self.lookalikes = {
            form for forms in self.variants.values() for form in forms if not "\u3400" <= form < "\ua000"
        }
        self.lookalikes.update(_WIDE.intersection(map(widened, characters)))

    def _normal(self, text: str) -> str:
        return self._han.simplified(_lower(fold(text)))

    def plain(self, text: str) -> str:
        """The text as terms are matched against it: lower case and simplified, each character in its place."""
        text = _lower(text)
        if text.isascii():
            return text
        for char, forms in self.variants.items():
            for form in forms:
                if form in text:
                    text = text.replace(form, char)
        if any(form in text for form in self.lookalikes):
            text = text.translate({ord(form): ord(form) - _TO_WIDE for form in _WIDE})
        return text

    def present(self, text: str) -> list[int]:
        """The terms that plain text may hold. It holds no others."""
        return [*dict.fromkeys([index for index, spelling in self._spellings if spelling in text])]

    def parts(self, index: int, files: Sequence[int]) -> list[str]:
        """Of a Chinese run, the stretches whose pairs of characters are all in some note."""
        term, pieces = self.terms[index], [""]
        run = next(iter(term.literals), "")
        for at in range(len(run) - 1 if len(run) > 2 and index >= self.given else 0):
            pair = self._terms.get(run[at : at + 2])
            if pair and files[self.terms.index(pair)]:
                pieces[-1] += term.label[at + bool(pieces[-1]) : at + 2]
            else:
                pieces.append("")
        return [piece for piece in pieces if piece]

    def _literal(self, text: str, label: str, weight: float, *, shown: bool = False, weak: bool = False) -> Term:
        term = self._terms.setdefault(text, Term(label, weight, weak=weak))
        term.literals[text] = 1.0
        term.shown, term.weak = term.shown or shown, term.weak and not shown
        return term

    def _add_given(self, text: str, regex: bool) -> None:
        if regex:
            self._terms.setdefault(text, Term(text, shown=True)).regex = f"(?i:{re.sub(_GROUP_NAME, '(', text)})"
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
        for form in inflections(word):
            if stem(form) not in term.words.values():
                term.words[form if word_start(form) in term.words else word_start(form)] = stem(form)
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


def _tells(token: str, typed: str) -> bool:
    """False for a word like `the`, unless it is in capitals, as IT and WHO are."""
    return token not in PARTICLES and (token not in STOPWORDS or (len(typed) > 1 and typed.isupper()))


def _stems(text: str) -> str:
    return f" {' '.join(map(stem, filter(None, _WORD.findall(text))))} "
