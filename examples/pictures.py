"""Lists the most similar pictures in a folder, and draws them all on a map."""

import argparse
import json
from pathlib import Path
from typing import Any

import timm
import torch

import album

MOST_SIMILAR = """
    WITH pairs AS MATERIALIZED (
      SELECT name, embedding, (SELECT name FROM pictures WHERE name MATCH one.name LIMIT 1) AS other
      FROM pictures AS one)
    SELECT DISTINCT vec_cosine(embedding, vec_lookup('pictures', other)),
                    min(name, other), max(name, other)
    FROM pairs WHERE other IS NOT NULL ORDER BY 1 DESC LIMIT 10"""

MAP = """
    SELECT vec_plot(x, y, name, cluster, thumbnail)
    FROM vec_points((SELECT vec_project(name, embedding, ?) FROM pictures))
    JOIN pictures ON name = key"""


def load_model(name: str) -> album.Embed:
    model = timm.create_model(f"hf-hub:{name}", pretrained=True, num_classes=0).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))

    def embed(pictures: list[album.Picture]) -> Any:
        with torch.inference_mode():
            return model(torch.stack([prepare(picture) for picture in pictures])).numpy()

    return embed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--model", default="timm/mobilenetv3_large_100.ra_in1k", help="a timm model on the hub"
    )
    parser.add_argument("--clusters", type=int, default=8, help="colours on the map")
    parser.add_argument("--output", type=Path, default="pictures.html")
    options = parser.parse_args()

    db = album.index(options.folder, load_model(options.model))
    for similarity, one, other in db.execute(MOST_SIMILAR):
        print(f"{similarity:.3f}  {one}  {other}")

    (count,) = db.execute("SELECT count(*) FROM pictures").fetchone()
    (page,) = db.execute(MAP, [json.dumps({"clusters": min(options.clusters, count)})]).fetchone()
    options.output.write_text(page, encoding="utf-8")
    print(f"The map of {count} pictures is in {options.output}")


if __name__ == "__main__":
    main()
