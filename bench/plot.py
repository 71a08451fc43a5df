"""The frame rate of vec_plot's page in Chromium, on a UMAP of Fashion-MNIST's 60,000 images."""

import json
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import datasets
from datasets import Matrix
from harness import ROOT, connect, print_table

SIDE = 28
GREYS = b"".join(bytes([level, level, level, 0]) for level in range(256))
PLACES = """
    CREATE TABLE places AS
    SELECT key AS id, x, y FROM vec_points((SELECT vec_project(rowid, pixels) FROM items))"""
PAGE = """
    SELECT vec_plot(x, y, 'item ' || id, class, iif(?, image, NULL))
    FROM places JOIN items ON items.rowid = id"""


def bitmap(pixels: Matrix) -> bytes:
    """A BMP file, whose rows run upwards, with an index into 256 greys for each pixel."""
    start = 54 + len(GREYS)
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", start + SIDE**2, start, 40, SIDE, SIDE, 1, 8)
    return header + GREYS + pixels.reshape(SIDE, SIDE)[::-1].astype(np.uint8).tobytes()


def write_pages(folder: Path) -> list[Path]:
    db = connect()
    db.execute("CREATE TABLE items(pixels BLOB, class INTEGER, image BLOB)")
    items = zip(datasets.fashion().rows, datasets.fashion_labels(), strict=True)
    rows = ((pixels.tobytes(), int(label), bitmap(pixels)) for pixels, label in items)
    db.executemany("INSERT INTO items VALUES (?, ?, ?)", rows)
    db.execute(PLACES)
    pages = [folder / "labels.html", folder / "thumbnails.html"]
    for has_images, page in enumerate(pages):
        page.write_text(db.execute(PAGE, [has_images]).fetchone()[0], encoding="utf-8")
    return pages


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def main() -> None:
    subprocess.check_call([ROOT / "tools/require.sh", "chromium"])
    browser = output_of(ROOT / "tools/playwright.sh"), shutil.which("chromium") or "chromium"
    with tempfile.TemporaryDirectory() as folder:
        pages = write_pages(Path(folder))
        rows = json.loads(output_of("node", ROOT / "bench/plot_frames.cjs", *browser, *pages))
    print_table("vec_plot, 60,000 points, no GPU", list(rows[0]), (row.values() for row in rows))


if __name__ == "__main__":
    main()
