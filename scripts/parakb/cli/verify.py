"""`kb verify`, for a person, an assistant, or a host's Stop hook."""

from __future__ import annotations

import argparse
import json
import sys

from parakb.cli.output import Report, capped, command, count, read_input
from parakb.workspace import Workspace


def add_verify(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="the answer (default: standard input)")
    parser.add_argument("--hook", action="store_true", help="act as the Stop hook of Claude Code or Codex")
    command(parser, _verify, workspace=False)


def check_answer(ws: Workspace, answer: str, *, confidential: bool = True) -> Report:
    from parakb import citations

    checker = citations.Checker(ws, confidential=confidential)
    rows = []
    for citation in citations.find(answer):
        verdict = checker.check(citation)
        rows.append(
            {
                "path": verdict.path,
                "start": citation.first,
                "end": citation.last,
                "quote": citation.quote,
                "where": verdict.where,
                "ok": not verdict.fault,
                "fault": verdict.fault,
                "message": verdict.message,
                "found": verdict.found,
            }
        )
    faults = [f"{row['path']}:{row['start']}-{row['end']}: {row['message']}" for row in rows if row["fault"]]
    quoted = sum(bool(row["quote"]) for row in rows)
    if not rows:
        summary = "No citations found, so nothing is verified. The form is “quote” [corpus/…/note.md:15-22]."
    elif faults:
        summary = f"{len(faults)} of {count(len(rows), 'citation')} failed:"
    else:
        summary = f"{count(len(rows), 'citation')} verified, {quoted} with a quote."
    data = {"ok": bool(rows) and not faults, "total": len(rows), "faults": len(faults), "citations": rows}
    return Report(data, "\n".join([summary, *capped(faults)]), 0 if data["ok"] else 1)


def _hook(root: str | None) -> Report:
    """Sends an answer with a bad citation back once. Whatever else happens, the answer goes through."""
    try:
        event = json.loads(sys.stdin.buffer.read())
        if not event.get("stop_hook_active"):
            report = check_answer(Workspace.find(root, event.get("cwd")), event["last_assistant_message"])
            if report.data["faults"]:
                reason = f"kb verify: {report.text}\nCorrect or drop these citations, then give the whole answer again."
                decision = {"decision": "block", "reason": reason}
                return Report(decision, json.dumps(decision))
    except Exception:  # a broken hook must not hold up the host
        pass
    return Report({}, "{}")


def _verify(args: argparse.Namespace) -> Report:
    from parakb.cli import open_workspace

    return _hook(args.root) if args.hook else check_answer(open_workspace(args.root), read_input(args.file))
