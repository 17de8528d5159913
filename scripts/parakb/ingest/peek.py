"""The first lines of source files, for routing where names do not tell. Nothing is stored."""

from __future__ import annotations

import os
from pathlib import Path

from parakb import convert
from parakb.errors import KbError
from parakb.ingest.changes import name_source
from parakb.ingest.ledger import Ledger
from parakb.ingest.patterns import clean
from parakb.ingest.plan import Plan
from parakb.ingest.record import Record
from parakb.ingest.routing import Router
from parakb.ingest.walk import Listing
from parakb.screen import mask_text
from parakb.workspace import Workspace


def peek(ws: Workspace, given: str, names: list[str], chars: int, *, confidential: bool) -> dict[str, str]:
    """Identifiers are always masked here: routing never needs them."""
    root = Path(os.path.realpath(Path(given).expanduser()))
    source = name_source(ws, Ledger(ws), root)
    wanted = [clean(name).removeprefix(f"{clean(given)}/") for name in names]
    files = Listing(ws, root, source, wanted).files
    if len(files) < len(set(wanted)):
        absent = next((name for name in wanted if name not in {file.relative for file in files}), wanted[0])
        raise KbError(f'--peek: "{absent}" is not a file that an import of {root} would open. Give its path below SRC.')
    order = {name: position for position, name in enumerate(wanted)}
    files.sort(key=lambda file: order.get(file.relative, 0))
    record = Record(ws, source)
    router = Router(ws, Plan(root, source, record.rules, record.items), source)
    for file in () if confidential else files:
        route = router.route(file.relative)
        if record.withholds(file.relative) or (route and route.sensitivity == "confidential"):
            raise KbError("--peek: that file is confidential. Add --confidential if the user asked for it.")
    results = convert.convert_all([convert.Job(Path(file.path)) for file in files])
    return {
        file.relative: mask_text(result.text[: chars + 100])[:chars].strip() or f"(no text: {result.reason})"
        for file, result in zip(files, results, strict=True)
    }
