"""`kb sync`: take in what colleagues changed, then push what changed here.

Files are merged whole, and what comes in is one transaction. No commit waits on this machine: one
made offline would later publish a file that had since been made confidential or purged.
"""

from __future__ import annotations

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from parakb import wiki
from parakb.names import is_instructions
from parakb.note import Note, kind_of
from parakb.share.git import Repository, Tree, Unreachable
from parakb.transaction import Transaction, file_digest, lock, write_atomically
from parakb.workspace import CORPUS, SHELF, Workspace

CONFLICTS = "conflicts"
_INDEX, _LOG = "wiki/index.md", "wiki/log.md"
_PUSH_ATTEMPTS = 3


def _is_shared(path: str) -> bool:
    """False for the confidential tree, and for whatever would configure git or an assistant."""
    *folders, name = path.split("/")
    hidden = [folder for folder in folders if folder.startswith(".") and folder not in (SHELF, ".sources", ".revoked")]
    return not (hidden or name.startswith(".") or is_instructions(name))


def _files(ws: Workspace) -> list[str]:
    folders = (CORPUS, f"{CORPUS}/.sources", f"{CORPUS}/wiki/.revoked")
    paths = (path.removeprefix(f"{CORPUS}/") for folder in folders for path in ws.walk(folder))
    return list(filter(_is_shared, paths))


def _merged_log(base: bytes, mine: bytes, theirs: bytes) -> bytes:
    """Their lines, less those that were taken out here, then the lines that were added here."""
    old, own, other = (text.splitlines(keepends=True) for text in (base, mine, theirs))
    dropped, known = set(old) - set(own), {*old, *other}
    return b"".join([line for line in other if line not in dropped] + [line for line in own if line not in known])


def _merged_record(mine: bytes, theirs: bytes) -> bytes:
    """Two records of one source: the rules approved here, with what either side keeps out."""
    own, other = json.loads(mine), json.loads(theirs)
    own["removed"] = dict(sorted({**other.get("removed", {}), **own.get("removed", {})}.items()))
    own["withheld"] = sorted({*other.get("withheld", []), *own.get("withheld", [])})
    return json.dumps(own, ensure_ascii=False, indent=1).encode() + b"\n"


def _same_import(path: str, mine: bytes, theirs: bytes) -> bool:
    """Both sides imported the same bytes, and the notes differ only in the file's time or bookkeeping."""
    notes = [Note.parse(data, path) for data in (mine, theirs)] if path.endswith(".md") else []
    facts = [
        (n.get("kb_sha256"), n.body, {k: v for k, v in n.fields.items() if k != "date" and k[:3] != "kb_"})
        for n in notes
    ]
    return bool(facts and facts[0][0] and facts[0] == facts[1])


class _Pull:
    """The remote's changes since the last sync, held against the corpus."""

    def __init__(self, ws: Workspace, repository: Repository, commit: str, scratch: Path) -> None:
        self.ws, self.txn, self._incoming = ws, Transaction(ws, "sync"), scratch / "theirs"
        base, theirs = repository.tree(repository.last_shared(commit)), repository.tree(commit)
        mine: Tree = repository.tree(repository.stage(_files(ws)))
        changed = [
            p for p in sorted({*base, *theirs}) if theirs.get(p) not in (base.get(p), mine.get(p)) and _is_shared(p)
        ]
        repository.extract(commit, [path for path in changed if path in theirs], self._incoming)
        self.taken: list[str] = []
        self.conflicts: list[str] = []
        for path in changed:
            if mine.get(path) == base.get(path) or path == _INDEX:
                self.taken.append(path)
                continue
            own, other = self.txn.read(f"{CORPUS}/{path}") or b"", self.theirs(path)
            if path == _LOG:
                self.txn.write(f"{CORPUS}/{path}", _merged_log(repository.blob(base.get(path)), own, other))
            elif path.startswith(".sources/"):
                self.txn.write(f"{CORPUS}/{path}", _merged_record(own, other) if own and other else own or other)
            else:
                (self.taken if _same_import(path, own, other) else self.conflicts).append(path)

    def theirs(self, path: str) -> bytes:
        return (self._incoming / path).read_bytes() if (self._incoming / path).is_file() else b""

    def unseen_conflicts(self) -> list[str]:
        """Puts their side of each conflict in `conflicts/`. Returns those that were not there as they are now."""
        unseen = []
        for path in self.conflicts:
            copy, data = (
                self.ws.root / CONFLICTS / path,
                self.theirs(path) or b"The other side deleted or moved this.\n",
            )
            if not copy.is_file() or copy.read_bytes() != data:
                write_atomically(copy, data)
                unseen.append(path)
        return unseen

    def apply(self, also: list[str]) -> None:
        left: dict[tuple[str, str], str] = {}
        arrived: dict[tuple[str, str], str] = {}
        for name in (*self.taken, *also):
            path, file = f"{CORPUS}/{name}", self._incoming / name
            before, sha = file_digest(self.ws.file(path)), file_digest(file)
            self.txn.expect(path, before)
            if sha:
                self.txn.copy(path, file, sha)
            else:
                self.txn.delete(path)
            if name.endswith(".md"):  # parsing also refuses a note from a later release
                note = Note.parse(file.read_bytes(), path) if sha else self.ws.header(path)
                if note.get("kb_id") and not (sha and before) and not name.startswith("wiki/"):
                    (arrived if sha else left)[note.get("kb_id"), kind_of(path)] = path
        wiki.follow(self.txn, {path: arrived[key] for key, path in left.items() if key in arrived})
        if self.ws.tops(("wiki",)) or any(name.startswith("wiki/") for name in self.taken):
            wiki.reindex(self.txn)
        self.txn.commit()


def _round(ws: Workspace, repository: Repository, keep: str | None, result: dict[str, Any]) -> None:
    branch, theirs = repository.fetch()
    with lock(ws), tempfile.TemporaryDirectory(dir=ws.state) as scratch:
        if theirs:
            pull = _Pull(ws, repository, theirs, Path(scratch))
            if pull.unseen_conflicts() or (pull.conflicts and not keep):
                result["conflicts"] = [f"{CORPUS}/{path}" for path in pull.conflicts]
                return
            pull.apply(pull.conflicts if keep == "theirs" else [])
            repository.mark_shared(theirs)
            result["received"] += len(pull.txn.changed)
            if pull.conflicts:
                shutil.rmtree(ws.root / CONFLICTS)
        tree = repository.stage(_files(ws))
    ours, shared = repository.tree(tree), repository.tree(theirs)
    if differing := sum(ours.get(path) != shared.get(path) for path in {*ours, *shared}):
        repository.push(tree, theirs, branch, f"Sync {differing} files")
        result["sent"] = differing


def sync(ws: Workspace, remote: str | None, keep: str | None) -> dict[str, Any]:
    """`keep` settles the conflicts that an earlier sync reported: `mine` or `theirs`."""
    ws.require_writable()
    repository = Repository(ws)
    result: dict[str, Any] = {"received": 0, "sent": 0, "conflicts": []}
    with lock(ws, "import"):
        repository.connect(remote)
        for attempts_left in reversed(range(_PUSH_ATTEMPTS)):
            try:
                _round(ws, repository, keep, result)
                break
            except Unreachable as error:  # a colleague may have pushed in between
                if not attempts_left or not str(error).startswith("git push"):
                    raise
    return result
