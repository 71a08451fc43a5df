"""Searches a folder of pictures by a sentence. CLIP puts both in one space."""

import argparse
from pathlib import Path
from typing import Any

import torch
from transformers import CLIPModel, CLIPProcessor

import album
import sqlite_vecsim

SEARCH = "SELECT similarity, name FROM pictures WHERE embedding MATCH ? LIMIT 5"


class Clip:
    def __init__(self, name: str) -> None:
        self.model = CLIPModel.from_pretrained(name)
        self.processor = CLIPProcessor.from_pretrained(name)

    def embed_pictures(self, pictures: list[album.Picture]) -> Any:
        pixels = self.processor(images=pictures, return_tensors="pt")
        return self.model.get_image_features(**pixels).pooler_output.numpy()

    def embed_text(self, text: str) -> bytes:
        tokens = self.processor(text=[text], return_tensors="pt", truncation=True)
        return sqlite_vecsim.vector(self.model.get_text_features(**tokens).pooler_output[0].numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sentences", nargs="+")
    parser.add_argument(
        "--model", default="openai/clip-vit-base-patch32", help="a name on the hub, or a folder"
    )
    options = parser.parse_args()

    torch.set_grad_enabled(False)
    clip = Clip(options.model)
    db = album.index(options.folder, clip.embed_pictures)
    for sentence in options.sentences:
        print(sentence)
        for similarity, name in db.execute(SEARCH, [clip.embed_text(sentence)]):
            print(f"{similarity:7.3f}  {name}")


if __name__ == "__main__":
    main()
