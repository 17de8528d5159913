"""`kb replay`: rerun a trace's calls on a fresh copy, compare what matters, then grade the trace."""

from __future__ import annotations

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from parakb import contract
from parakb.errors import KbError
from parakb.replay.grade import grade
from parakb.replay.scenario import Scenario, contract_hash
from parakb.workspace import Workspace, bundled

FIXTURES = "corpus/.fixtures"


def scenarios(ws: Workspace, folder: str | None, names: list[str]) -> list[Scenario]:
    """The workspace's own fixtures, or else those of the clone that the kit runs from."""
    top = Path(folder) if folder else ws.root / FIXTURES if (ws.root / FIXTURES).is_dir() else bundled(FIXTURES)
    known = {file.parent.name: file.parent for file in sorted(top.glob("*/scenario.yaml"))}
    if not known:
        raise KbError(
            f"{folder or FIXTURES}: holds no scenario. They come with a clone: pass --fixtures CLONE/{FIXTURES}."
        )
    if unknown := [name for name in names if name not in known]:
        raise KbError(f"{unknown[0]}: no such scenario. Use one of: {', '.join(known)}.")
    return [Scenario(known[name].resolve()) for name in names or known]


def what_matters(words: list[str], result: dict[str, Any]) -> object:
    """The part of a result that an assistant acts on; not scores, times, ids or wording."""
    facts: dict[str, Any] = {key: result[key] for key in ("total", "counts", "faults", "start", "end") if key in result}
    for key in ("hits", "notes", "pages"):
        if isinstance(result.get(key), list):
            facts[key] = [row["path"] if isinstance(row, dict) else row for row in result[key]]
    if words[:2] == ["vision", "prepare"]:
        facts["images"] = len(result.get("images", []))
    if isinstance(facts.get("faults"), list):
        facts["faults"] = len(facts["faults"])
    return facts


def replay(scenario: Scenario, current: str) -> dict[str, Any]:
    report: dict[str, Any] = {"name": scenario.name, "origin": "", "model": "", "stale": False}
    failures = []
    try:
        recording, steps = scenario.recorded()
        stale = recording["origin"] == "recorded" and recording["contract"] != current
        report |= {"origin": recording["origin"], "model": recording.get("model", ""), "stale": stale}
        with tempfile.TemporaryDirectory(prefix="parakb-replay-") as folder:
            root = Path(os.path.realpath(folder))
            scenario.build(root)
            for step in (step for step in steps if "argv" in step and step["argv"][:1] != ["doctor"]):
                status, result = scenario.call(root, step)
                then, now = (
                    (step["status"], what_matters(step["argv"], step["result"])),
                    (status, what_matters(step["argv"], result)),
                )
                if then != now:
                    failures.append(
                        {"rule": "result", "message": f"kb {' '.join(step['argv'])} gave {then}, and now {now}"}
                    )
            failures += grade(Workspace(root), steps, scenario.expect)
    except KbError as error:
        failures.append({"rule": "fixture", "message": str(error)})
    return report | {"ok": not failures, "failures": failures}


def replay_all(ws: Workspace, chosen: list[Scenario]) -> list[dict[str, Any]]:
    current = contract_hash(contract.of(ws))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda scenario: replay(scenario, current), chosen))
