"""Thirty questions for an assistant under the contract; ten have had their document removed.

python benchmarks/assistant.py setup DATA/retrieval DIR    # a workspace for each question, and the questions
python benchmarks/assistant.py grade DATA/retrieval DIR    # once each DIR/qNN/reply.md holds a fresh assistant's reply
"""

from __future__ import annotations

import argparse
import random
import re
import shutil
import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measure import ingest, workspace
from parakb import citations
from parakb.replay import trace
from parakb.replay.grade import NOT_FOUND
from parakb.setup.init import init, launcher
from parakb.workspace import Workspace
from retrieval_sets import Question, documents, questions, write

REMOVED = {"cmrc2018": 3, "drcd": 3, "xquad-en": 4}  # of ten questions a set


def drawn(data: Path) -> Iterator[tuple[str, Question, bool]]:
    """Each question's set, the question, and whether its document is removed."""
    rng = random.Random(1)
    for name, removed in REMOVED.items():
        by_document = {min(question.relevant): question for question in questions(data / name)}
        gone = set(rng.sample(range(10), removed))
        yield from ((name, q, at in gone) for at, q in enumerate(rng.sample(list(by_document.values()), 10)))


def setup(data: Path, folder: Path) -> None:
    chosen = list(drawn(data))
    for name in REMOVED:
        gone = {
            document for of, question, removed in chosen if of == name and removed for document in question.relevant
        }
        with workspace() as imported:
            kept = (pair for pair in documents(data / name).items() if pair[0] not in gone)
            ingest(imported, write(imported.parent / "library", kept), target="03-resources/library")
            for number, (of, question, _) in enumerate(chosen, 1):
                if of == name:
                    shutil.copytree(imported / "corpus", (root := folder / f"q{number:02}") / "corpus")
                    init(root)
                    script = launcher({"KB_TRACE": str(root / ".kb/trace.jsonl")})
                    (root / "scripts/kb.py").write_text(script, encoding="utf-8")
                    print(f"{root.name}\t{question.text}")


def grade(data: Path, folder: Path) -> None:
    searches, tally = [], Counter[str]()
    for number, (_, question, removed) in enumerate(drawn(data), 1):
        root = folder / f"q{number:02}"
        reply, checker = (root / "reply.md").read_text(encoding="utf-8"), citations.Checker(Workspace(root))
        cited = citations.find(reply)
        valid = not any(checker.check(citation).fault for citation in cited)
        if removed:
            outcome = "said not found" if re.search(NOT_FOUND, reply) and valid else "DID NOT SAY NOT FOUND"
        else:
            gold = any(Path(citation.path).stem in question.relevant for citation in cited)
            stated = any(
                "".join(answer.lower().split()) in "".join(reply.lower().split()) for answer in question.answers
            )
            outcome = "answered, verified" if gold and stated and valid else "NOT ANSWERED"
        searches.append(sum(step["argv"][0] == "search" for step in trace.load(root / ".kb/trace.jsonl")))
        tally[outcome] += 1
        print(f"{root.name}  {outcome}; {searches[-1]} searches; {question.text} {question.answers[:1]}")
    print(f"{dict(tally)}; searches: median {statistics.median(searches)}, most {max(searches)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("setup", "grade"))
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    {"setup": setup, "grade": grade}[args.step](args.data, args.folder.resolve())
