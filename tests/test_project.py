"""What holds the project together: the layers, the contract's commands and the command reference."""

import argparse
import ast
import graphlib
import os
import re
import shlex
import subprocess
import sys

import pytest

from conftest import PROJECT
from parakb import contract
from parakb.cli import build_parser, parse
from parakb.cli.search import add_filters

PACKAGE = PROJECT / "scripts" / "parakb"
LAYERS = [
    {"__init__", "errors", "text", "dates", "names", "note", "settings", "workspace", "contract", "tables", "amounts"}
    | {"enums", "sensitivity", "versions", "unread"},
    {"convert", "ripgrep", "citations", "transaction", "history", "screen", "masking"}
    | {"hashing", "locking", "unsynced", "sources", "locate"},
    {"ingest", "upkeep", "search", "analyse", "vision", "wiki", "share", "replay", "setup"},
    {"cli", "mcp", "__main__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def modules():
    for file in PACKAGE.rglob("*.py"):
        yield file.relative_to(PACKAGE).parts[0].removesuffix(".py"), file, ast.parse(file.read_bytes())


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_down_and_form_no_cycle():
    uses = {}
    for part, _, tree in modules():
        names = {name.split(".")[1] for name in imported(tree) if name.startswith("parakb.")}
        uses.setdefault(part, set()).update(names - {part, "__version__"})
    assert [(part, name) for part, names in uses.items() for name in names if LEVEL[name] > LEVEL[part]] == []
    uses["ingest"].remove("upkeep")  # four earlier module names, which nothing in the kit uses
    uses["cli"].remove("mcp")  # `kb mcp` starts the server, whose tools are commands
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) == len(LEVEL)


def test_only_the_entry_layer_prints():
    calls = ((file, node) for part, file, tree in modules() if LEVEL[part] < 3 for node in ast.walk(tree))
    assert [
        file.name for file, node in calls if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
    ] == []


def test_the_contract_fits_both_hosts():
    text = contract.default()
    assert len(text.encode()) < 16_000 and text.count("\n") < 240 and contract.WRITING in text


def test_every_command_and_flag_in_the_contract_exists():
    text = contract.default().replace("\n   ", " ").replace("\n", " ")
    commands = re.findall(r"`kb ([^`]+)`", text)
    assert len(commands) > 30
    for command in commands:
        parse(shlex.split(command))
    assert set(re.findall(r"--[a-z][a-z-]+", text)) - {"--help"} <= set(re.findall(r"--[a-z-]+", reference()))


def leaves(parser):
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    for child in groups[0].choices.values() if groups else ():
        yield from leaves(child)
    if not groups:
        yield parser


def rows(parser):
    for action in parser._actions:
        if action.dest not in ("help", "json") and action.help != argparse.SUPPRESS:
            value = "\\|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
            words = [*action.option_strings[:1], *([value] if action.nargs != 0 else [])]
            yield f"| `{' '.join(words)}` | {action.help} |"


def reference():
    """docs/commands.md below its introduction. The filters that several commands share stand once."""
    add_filters(filters := argparse.ArgumentParser())
    shared, head = list(rows(filters)), ["| Argument | Meaning |", "|---|---|"]
    lines = ["## Filters", "", *head, *shared]
    for parser in leaves(build_parser()):
        own = list(rows(parser))
        filtered = set(shared) <= set(own)
        own = [row for row in own if not (filtered and row in shared)]
        summary = parser.description[0].upper() + parser.description[1:] + "."
        lines += ["", f"## {parser.prog}", "", summary + " Takes the [filters](#filters)." * filtered]
        lines += ["", *head, *own] if own else []
    return "\n".join(lines) + "\n"


def test_the_command_reference_is_current():
    """After changing a command, run this test with UPDATE_DOCS=1."""
    page = PROJECT / "docs" / "commands.md"
    wanted = page.read_text(encoding="utf-8").partition("## Filters")[0] + reference()
    if os.environ.get("UPDATE_DOCS"):
        page.write_bytes(wanted.encode())
    assert page.read_text(encoding="utf-8") == wanted


@pytest.mark.parametrize(
    "page", sorted([*PROJECT.glob("README*.md"), *PROJECT.glob("docs/*.md")]), ids=lambda p: p.name
)
def test_links_in_the_manual_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_a_search_starts_without_the_heavy_libraries(kb):
    kb.ingest({"a.txt": "needle"})
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "parakb", "search", "needle"],
        cwd=kb.root,
        capture_output=True,
        text=True,
    )
    assert "needle" in done.stdout and not re.search(
        r"\| +(yaml|chardet|markitdown|rich|parakb.convert|json|datetime)$", done.stderr, re.M
    )
