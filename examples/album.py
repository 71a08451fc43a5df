"""What the picture examples share: a folder of pictures as a table of vectors and thumbnails."""

import io
import sqlite3
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

import sqlite_vecsim

BATCH = 32
LARGEST = (512, 512)  # more than the models look at
THUMBNAIL = (96, 96)

Picture = Any  # a PIL image in RGB
Embed = Callable[[list[Picture]], Any]  # gives an array with a row for each picture


def open_picture(path: Path) -> Picture:
    """The picture as a viewer shows it: upright, and on white where it is transparent."""
    with Image.open(path) as stored:
        stored.draft("RGB", LARGEST)
        picture = ImageOps.exif_transpose(stored)
    if picture.mode.startswith("I"):  # 16 bits, which convert() would clip
        picture = picture.point(lambda level: level / 256)
    picture = picture.convert("RGBA")
    picture.thumbnail(LARGEST)
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")


def read_folder(folder: Path) -> Iterator[tuple[str, Picture]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.suffix.lower() in Image.registered_extensions():
            name = bytes(path.relative_to(folder)).decode(errors="backslashreplace")
            try:
                yield name, open_picture(path)
            except (OSError, ValueError, Image.DecompressionBombError) as error:
                print(f"skipped {name}: {error}", file=sys.stderr)


def thumbnail(picture: Picture) -> bytes:
    jpeg = io.BytesIO()
    ImageOps.contain(picture, THUMBNAIL).save(jpeg, "JPEG")
    return jpeg.getvalue()


def index(folder: Path, embed: Embed) -> sqlite3.Connection:
    """A database with the table pictures(name, thumbnail, embedding)."""
    db = sqlite3.connect("")
    sqlite_vecsim.load(db)
    remaining = read_folder(folder)
    dim = None
    while batch := dict(islice(remaining, BATCH)):
        pictures = list(batch.values())
        vectors = embed(pictures)
        dim = vectors.shape[1]
        db.execute(f"""CREATE VIRTUAL TABLE IF NOT EXISTS pictures USING vecsim(
                         name TEXT PRIMARY KEY, thumbnail BLOB, embedding float[{dim}])""")
        rows = zip(batch, map(thumbnail, pictures), map(sqlite_vecsim.vector, vectors), strict=True)
        db.executemany("INSERT INTO pictures VALUES (?, ?, ?)", rows)
    if dim is None:
        sys.exit(f"there are no pictures in {folder}")
    return db
