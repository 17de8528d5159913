"""The vision queue: a 300-page scan, a long recording of slides, and OCR.

python benchmarks/vision.py [--pages N] [--ocr]
"""

from __future__ import annotations

import argparse
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import measure

A = "corpus/01-projects/A/"
SLIDES, SLIDE_SECONDS = 40, 15


def printed(lines: list[str], size: tuple[int, int], points: int) -> Image.Image:
    image = Image.new("L", size, "white")
    ImageDraw.Draw(image).multiline_text(
        (120, 120), "\n".join(lines), 0, ImageFont.load_default(points), spacing=points
    )
    return image


def write_scan(file: Path, pages: int) -> None:
    """A4 pages of 30 lines at 300 dpi."""
    from reportlab.pdfgen.canvas import Canvas

    sheet = Canvas(str(file))
    for page in range(pages):
        lines = [
            f"Clause {page}.{line}: the supplier moves every billing record to the new platform" for line in range(30)
        ]
        image = file.parent.parent / f"{page}.jpg"
        printed(lines, (2480, 3508), 54).save(image)
        sheet.drawImage(str(image), 0, 0, 595, 842)
        sheet.showPage()
    sheet.save()


def write_recording(file: Path) -> None:
    """Slides at 1280 × 720 that differ in one number."""
    for number in range(SLIDES):
        slide = printed(["Delivery plan", f"The rollout takes {number} weeks"], (1280, 720), 36)
        slide.save(file.parent.parent / f"slide{number}.png")
    source = ["-framerate", f"1/{SLIDE_SECONDS}", "-i", str(file.parent.parent / "slide%d.png")]
    encoding = ["-vf", "fps=10", "-pix_fmt", "yuv420p", "-preset", "veryfast"]
    subprocess.run(["ffmpeg", "-v", "error", *source, *encoding, str(file)], check=True)


def figures(pages: int, ocr: bool) -> Iterator[tuple[str, measure.Measured]]:
    with measure.workspace() as root:
        source = root.parent / "files"
        source.mkdir()
        write_scan(source / "scan.pdf", pages)
        write_recording(source / "talk.mp4")
        measure.ingest(root, source)
        yield f"prepare, 10 of {pages} pages", measure.kb(root, "vision", "prepare", A + "scan.pdf")
        yield (
            f"prepare, all {pages} pages",
            measure.kb(root, "vision", "prepare", A + "scan.pdf", "--limit", str(pages)),
        )
        run = measure.kb(root, "vision", "prepare", A + "talk.mp4", "--json")
        times = [image["where"] for image in json.loads(run.stdout)["images"]]
        starts = {
            f"00:{second // 60:02d}:{second % 60:02d}" for second in range(0, SLIDES * SLIDE_SECONDS, SLIDE_SECONDS)
        }
        yield f"prepare, {SLIDES} slides: {len(times)} frames, {len(starts & set(times))} at the right time", run
        if ocr:
            yield "ocr, 10 pages", measure.kb(root, "vision", "ocr", "--limit", "10")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--ocr", action="store_true", help="also time OCR, which needs parakb[ocr]")
    args = parser.parse_args()
    for label, measured in figures(args.pages, args.ocr):
        print(f"{label}: {measured.seconds:.1f} s, {measured.peak_mb:.0f} MB", flush=True)
