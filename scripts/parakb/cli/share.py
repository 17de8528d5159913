"""`kb sync`, `kb export` and `kb mcp`."""

from __future__ import annotations

import argparse
from importlib.util import find_spec
from pathlib import Path

from parakb.cli.output import Report, capped, command, count
from parakb.cli.search import add_filters, filter_from
from parakb.errors import KbError
from parakb.workspace import Workspace


def add_sync(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remote", metavar="URL", help="a git URL or a bare repository's path; needed once")
    parser.add_argument("--keep", choices=("mine", "theirs"), help="settle the conflicts that the last sync reported")
    command(parser, _sync)


def _sync(ws: Workspace, args: argparse.Namespace) -> Report:
    from parakb.share.sync import CONFLICTS, sync

    data = sync(ws, args.remote, args.keep)
    if not data["conflicts"]:
        return Report(data, f"In sync: {count(data['received'], 'file')} received, {data['sent']:,} sent.")
    lines = [
        f"Stopped on a conflict: both sides changed {count(len(data['conflicts']), 'file')}. Both versions are kept.",
        *capped(f"  yours: {path}  theirs: {CONFLICTS}/{path.partition('/')[2]}" for path in data["conflicts"]),
        "Work what you want of theirs into yours, then run kb sync --keep mine. Or run kb sync --keep theirs.",
    ]
    return Report(data, "\n".join(lines), 1)


def add_export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE.zip", help="the bundle to write")
    parser.add_argument("--public", action="store_true", help="only material whose sensitivity is public")
    parser.add_argument("--originals", action="store_true", help="include the original files")
    add_filters(parser)
    command(parser, _export)


def _export(ws: Workspace, args: argparse.Namespace) -> Report:
    from parakb.share.export import export

    data = export(ws, Path(args.file), filter_from(args), public=args.public, originals=args.originals)
    held = ", ".join(count(data[f"{noun}s"], noun) for noun in ("note", "page", "original"))
    return Report(data, f"Wrote {data['file']}: {held}. Unzip it anywhere, and run kb search there.")


def add_mcp(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="also offer capture and wiki plan (never apply)")
    command(parser, _mcp)


def _mcp(ws: Workspace, args: argparse.Namespace) -> Report:
    if find_spec("mcp") is None:
        raise KbError("kb mcp needs the mcp extra. Install it with ./install.sh mcp (Windows: install.bat mcp).")
    from parakb.mcp import build_server

    if args.write:
        ws.require_writable()
    build_server(ws, write=args.write).run()
    return Report({}, "")
