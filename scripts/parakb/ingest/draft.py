"""The draft plan: folder rules from the hints in `path_map.yaml`. In doubt, the tier is `normal`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from parakb.ingest.compose import holds, type_of
from parakb.ingest.patterns import folders_above
from parakb.ingest.plan import Rule
from parakb.ingest.spots import legal_folder
from parakb.names import legal, name_key, split_suffix
from parakb.settings import Settings
from parakb.workspace import SHELVED_TIERS

_NUMBERED = (
    r"(?<![a-z])(?:v|ver|version|rev|版本)[ ._-]?(\d+(?:\.\d+)*)(?![a-z\d])|第?(\d+|[一二三四五六七八九])(?:版|稿)"
)
_EARLY = r"初稿|草稿|(?<![a-z])draft[\s)\]）】]*$"
_SEPARATORS = r"[\s._\-()（）\[\]【】]+"


class Family(NamedTuple):
    key: str
    current: list[str]  # the final or highest version, and any whose rank is unclear
    earlier: list[str]


def _final_pattern(settings: Settings) -> str:
    """A `canonical` word at the end of a name: `plan final`, but not `final exam`."""
    words = "|".join(map(re.escape, sorted(settings.hints.get("canonical", []), key=len, reverse=True))) or "(?!)"
    return rf"(?:(?<![a-z])|(?![a-z]))(?:{words})\d?[\s)\]）】]*$"


def _version(stem: str, final: str) -> tuple[str, tuple[int, ...] | None]:
    """A name without its version marks, and its rank if it has one. A bare number or date is no version."""
    rank: tuple[int, ...] | None = None
    if match := re.search(_NUMBERED, stem, re.IGNORECASE):
        number = match[1] or match[2]
        rank = (1, *map(int, number.split("."))) if number[0].isdigit() else (1, "一二三四五六七八九".index(number) + 1)
        stem = stem[: match.start()] + stem[match.end() :]
    for pattern, found in ((_EARLY, rank or (0,)), (final, (2,))):
        stem, marks = re.subn(pattern, "", stem, flags=re.IGNORECASE)
        rank = found if marks else rank
    return re.sub(_SEPARATORS, " ", stem).strip(), rank


def version_families(files: Iterable[str], settings: Settings) -> list[Family]:
    """Files of one folder and format whose names differ only in a version mark."""
    groups: dict[tuple[str, ...], list[tuple[tuple[int, ...], str, str]]] = {}
    final = _final_pattern(settings)
    for relative in files:
        folder, _, name = relative.rpartition("/")
        stem, suffix = split_suffix(name)
        key, rank = _version(stem, final)
        if rank is not None and key:
            groups.setdefault((folder, name_key(key), suffix.lower()), []).append((rank, relative, key))
    families = []
    for members in groups.values():
        top = max(members)[0]
        if earlier := [relative for rank, relative, _ in sorted(members) if rank < top]:
            families.append(Family(legal(members[0][2]), [r for rank, r, _ in members if rank == top], earlier))
    return families


def family_items(families: list[Family], settings: Settings) -> list[Rule]:
    items: list[Rule] = []
    for family in families:
        reason = f"an earlier version of {family.current[0].rpartition('/')[2]}"
        items += [{"match": r, "tier": "versions", "family_key": family.key, "reason": reason} for r in family.earlier]
        stem = split_suffix(family.current[0])[0]
        if len(family.current) == 1 and re.search(_final_pattern(settings), stem, re.IGNORECASE):
            items.append({"match": family.current[0], "tier": "canonical", "reason": "the final version"})
    return items


def _is_named(name: str, words: list[str]) -> bool:
    """The folder's name is the word itself, but for numbering: `03_drafts`."""
    return name_key(re.sub(r"^[\d\W_]+|[\W_]+$", "", name)) in map(name_key, words)


def _scope(name: str, settings: Settings) -> str:
    """`标准化项目` is a project; `项目管理` is not."""
    hints = settings.hints
    if holds(name, hints.get("archives", [])):
        return "archives"
    words = hints.get("projects", [])
    if any(name.endswith(word) for word in words) or holds(name, [word for word in words if word.isascii()]):
        return (
            ""
            if holds(name, [word for words in settings.types.values() for word in words if word.isascii()])
            else "projects"
        )
    return next((scope for scope in ("resources", "areas") if holds(name, hints.get(scope, []))), "")


def _projects_among(files: list[str], settings: Settings) -> set[str]:
    """Top-level folders that each hold several types of document, if more than one does."""
    types: dict[str, set[str]] = {}
    for relative in files:
        top, _, below = relative.partition("/")
        if below and len(types.setdefault(top, set())) < 2 and (kind := type_of(below, settings.types)):
            types[top].add(kind)
    found = {top for top, kinds in types.items() if len(kinds) > 1 and not type_of(top, settings.types)}
    return found if len(found) > 1 else set()


def _home(name: str, scope: str, settings: Settings, *, has_folders: bool) -> str:
    """A folder called just `projects` or `归档` holds topics; any other is one."""
    if has_folders and scope in ("projects", "archives") and _is_named(name, settings.hints.get(scope, [])):
        return settings.buckets[scope]
    return f"{settings.buckets[scope]}/{legal(name)}"


def folder_rules(source: str, files: list[str], settings: Settings) -> list[Rule]:
    """Rules for the folders whose names say something, deepest first, then one for all the rest."""
    folders = sorted({folder for relative in files for folder in folders_above(relative)} - {""})
    parents = {folder.rpartition("/")[0] for folder in folders}
    root_scope = _scope(source, settings)
    targets = {"": _home(source, root_scope or "projects", settings, has_folders=bool(folders))}
    projects = set() if root_scope else _projects_among(files, settings)
    rules: list[Rule] = []
    for folder in folders:
        parent, _, name = folder.rpartition("/")
        target = inherited = f"{targets[parent]}/{legal_folder(name)}"
        tier = next((t for t in (*SHELVED_TIERS, "canonical") if _is_named(name, settings.hints.get(t, []))), "")
        scope = _scope(name, settings) if folder.count("/") < 2 and not tier else ""
        inside = targets[parent].partition("/")[0]
        if inside != settings.buckets["projects"] or (scope == "projects" and (parent or root_scope)):
            scope = ""  # only a project's folders are sorted further, and never into more projects
        elif parent and scope != "resources":
            scope = ""
        if scope or (folder in projects and not tier):
            target = _home(name, scope or "projects", settings, has_folders=folder in parents)
        targets[folder] = target
        if tier:
            rules.append({"match": f"{folder}/**", "target": target, "tier": tier, "reason": f"named as {tier}"})
        elif target != inherited:
            reason = f"its name suggests {scope}" if scope else "holds several types of document, as a project does"
            rules.append({"match": f"{folder}/**", "target": target, "reason": reason})
    rules.sort(key=lambda rule: -rule["match"].count("/"))
    return [*rules, {"match": "**", "target": targets[""], "reason": "everything else"}]
