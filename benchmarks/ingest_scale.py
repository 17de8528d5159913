"""Imports many small mixed files, then imports them again unchanged (the median of three).

python benchmarks/ingest_scale.py [--sizes 5000 50000]
"""

from __future__ import annotations

import argparse
import io
import os
import random
import zipfile
from pathlib import Path

from measure import PROJECT, kb, workspace

SAMPLES = PROJECT / "scripts/parakb/data/samples"
WORDS = ["方案", "验收", "迁移", "数据库", "平台", "部署", "合同", "质保", "gateway", "storage", "budget", "review"]


def make_sources(folder: Path, number: int) -> None:
    """In each ten files: three txt (one GBK), two md, and one each of csv, html, docx, xlsx and PDF. All differ."""
    rng = random.Random(1)
    office = {suffix: min(SAMPLES.rglob(f"*.{suffix}")).read_bytes() for suffix in ("docx", "xlsx", "pdf")}
    for index in range(number):
        text = f"记录 {index}\n" + "\n".join("，".join(rng.choices(WORDS, k=12)) for _ in range(8))
        suffix = ("txt", "txt", "txt", "md", "md", "csv", "html", "docx", "xlsx", "pdf")[index % 10]
        if suffix == "pdf":
            data = office[suffix] + f"% {index}\n".encode()
        elif suffix in office:
            with zipfile.ZipFile(stream := io.BytesIO(office[suffix]), "a") as package:
                package.comment = str(index).encode()
            data = stream.getvalue()
        else:
            text = {"csv": text.replace("，", ","), "html": f"<html><body><p>{text}</p></body></html>"}.get(
                suffix, text
            )
            data = text.encode("gbk" if index % 10 == 0 else "utf-8")
        file = folder / f"项目{index // 1000}" / f"folder {index // 50 % 20}" / f"文件 {index}.{suffix}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5000, 50000])
    print("| Files | First: scan + execute | Per file | Peak memory | Digest | Again, unchanged | Share |")
    print("|---|---|---|---|---|---|---|")
    for number in parser.parse_args().sizes:
        with workspace() as root:
            make_sources(source := root.parent / "files", number)
            first = [kb(root, "ingest", "scan-only", source), kb(root, "ingest", "execute-plan")]
            os.sync()  # the first import's writes are not the second's cost
            tries = [[kb(root, "ingest", "scan-only"), kb(root, "ingest", "execute-plan")] for _ in range(3)]
            again = sorted(tries, key=lambda runs: sum(run.seconds for run in runs))[1]
            assert f"{number} converted" in first[1].stdout and f"{number} unchanged" in again[1].stdout
        seconds, seconds_again = (sum(run.seconds for run in runs) for runs in (first, again))
        print(
            f"| {number:,} | {first[0].seconds:.1f} + {first[1].seconds:.1f} s | {seconds / number * 1000:.2f} ms "
            f"| {max(run.peak_mb for run in first + again):.0f} MB | {len(first[0].stdout):,} characters "
            f"| {again[0].seconds:.2f} + {again[1].seconds:.2f} s | {seconds_again / seconds:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
