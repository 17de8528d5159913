"""The patterns of the first pass.

rg is three times as fast where it can reduce a pattern to a few dozen short literals. The quick pattern is shaped
for that. The careful one gives it up, to know where words begin and which lines are bookkeeping.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from parakb.note import MARKER_START
from parakb.ripgrep import escape
from parakb.search.query import LETTERS, Query, Term, widened

UNREAD, CANONICAL = "kb_unread: [", "kb_tier: canonical"
_FACTS = [escape(UNREAD) + r"[^\]]", CANONICAL]
_NEVER = r"[\x{10F000}-\x{10FFFF}]"  # too large a class to expand, so rg's hunt for literals stops at it


def _spelled(query: Query, texts: Iterable[str], *, lookalikes: bool) -> list[str]:
    """Each text in any case and script. Longest first, since rg reports the first alternative that fits."""

    def forms(char: str) -> str:
        others = "".join(form for form in query.variants.get(char, "") if lookalikes or form not in query.lookalikes)
        others += char.upper() if char != char.upper() and len(char.upper()) == 1 else ""
        return f"[{char}{others}]" if others else escape(char)

    def spell(text: str) -> str:
        cut = len(text) > 2 and not text[:2].isascii()
        return "".join(map(forms, text[:2])) + f"{_NEVER}?" * cut + "".join(map(forms, text[2:]))

    return [spell(text) for text in sorted(set(texts), key=lambda text: (-len(text), text))]


def _tail(query: Query, terms: Sequence[Term], *, lookalikes: bool) -> str:
    """Matches cannot overlap, so one runs on through the terms that begin inside it, and to the end of a word."""
    literals = {literal for term in terms for literal in term.literals}
    endings = {text[at:] for text in literals for at in range(len(text))}
    rests = {text[at:] for text in literals for at in range(1, len(text)) if text[:at] in endings}
    tail = f"(?:{'|'.join([*_spelled(query, rests, lookalikes=lookalikes), _NEVER])})*" if rests else ""
    return tail + (f"(?i:[{LETTERS}{'０-９ａ-ｚ' * lookalikes}]*)" if any(term.words for term in terms) else "")


def quick(query: Query, terms: Sequence[Term]) -> str:
    literals = {literal for term in terms for literal in term.literals}
    shortest = {text for text in literals if not any(text[:at] in literals for at in range(1, len(text)))}
    starts = _spelled(query, shortest.union(*(term.words for term in terms)), lookalikes=False)
    return f"(?:{'|'.join([*_FACTS, *starts])}){_tail(query, terms, lookalikes=False)}"


def careful(query: Query, terms: Sequence[Term]) -> str:
    texts = {text for term in terms for text in term.spellings}
    words = {start for term in terms for start in term.words if start[0].isascii()}
    free = {*map(widened, texts), *(texts - words)}.union(*(term.literals for term in terms))
    starts = _spelled(query, free, lookalikes=True)
    starts += [rf"(?-u:\b|_)(?:{'|'.join(_spelled(query, words, lookalikes=True))})"] * bool(words)
    return f"(?:{'|'.join(starts)}){_tail(query, terms, lookalikes=True)}"


def guarded(pattern: str, whole: Sequence[str], always: Sequence[str]) -> str:
    """Also match lines from their start, which gives them away: `whole` ones if the pattern is in them."""
    return (
        f"^(?:{'|'.join([*_FACTS, *always])}|(?:{'|'.join(['kb_', MARKER_START, *whole])}).*(?:{pattern}).*)|{pattern}"
    )
