"""Text with right answers, for the benchmarks of training. None of it is kept in the tree."""

import csv
import random
import re
import shutil
import subprocess
import tempfile
import warnings
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import datasets
from harness import ROOT

WORDNET = Path("/usr/share/wordnet")
NLTK_CORPORA = ("abc", "europarl_raw", "gutenberg", "inaugural", "omw", "reuters", "state_union")
SAMPLED_QUERIES = 600
SOURCES = """\
cranfield/{docs,queries,relevant}.csv: the Cranfield collection (Cleverdon and colleagues), as
  (id, text), (id, text) and (query, doc), from github.com/oussbenk/cranfield-trec-dataset
banking77/{train,test}.csv: Banking77 (Casanueva and others, PolyAI, CC BY 4.0), from
  github.com/PolyAI-LDN/task-specific-datasets"""


@dataclass(frozen=True)
class Collection:
    """Documents, queries, and for each query the places of the documents that are relevant."""

    name: str
    documents: list[str]
    queries: list[str]
    relevant: list[set[int]]


def _records(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return list(csv.reader(file))[1:]


def cranfield(data: Path) -> Collection:
    documents = {row[0]: row[1] for row in _records(data / "cranfield" / "docs.csv")}
    queries = {row[0]: row[1] for row in _records(data / "cranfield" / "queries.csv")}
    places = {key: place for place, key in enumerate(documents)}
    relevant = defaultdict(set)
    for query, document in _records(data / "cranfield" / "relevant.csv"):
        relevant[query].add(places[document])
    texts = [queries[key] for key in relevant]
    return Collection("Cranfield", list(documents.values()), texts, list(relevant.values()))


def banking_labels(data: Path) -> list[str]:
    """The intent of each document of banking()."""
    return [intent for _, intent in _records(data / "banking77" / "train.csv")]


def banking(data: Path) -> Collection:
    """Every third test question is a query, for the training questions of its intent."""
    train = _records(data / "banking77" / "train.csv")
    test = _records(data / "banking77" / "test.csv")[::3]
    places = defaultdict(set)
    for place, (_, intent) in enumerate(train):
        places[intent].add(place)
    relevant = [places[intent] for _, intent in test]
    return Collection("Banking77", [row[0] for row in train], [row[0] for row in test], relevant)


def nltk() -> Path:
    """Some of NLTK's corpora, from conda-forge."""
    path = datasets.CACHE / "nltk"
    if not path.exists():
        conda = shutil.which("micromamba") or shutil.which("conda")
        if conda is None:
            raise SystemExit("NLTK's corpora come from conda-forge: install micromamba or conda")
        with tempfile.TemporaryDirectory() as folder:
            prefix, kept = Path(folder) / "env", Path(folder) / "nltk"
            create = [conda, "create", "-qy", "--no-deps", "-c", "conda-forge", "-p", str(prefix)]
            subprocess.run([*create, "nltk_data"], check=True)
            for name in NLTK_CORPORA:
                shutil.copytree(prefix / "lib" / "nltk_data" / "corpora" / name, kept / name)
            shutil.move(kept, path)
    return path


def _files(pattern: str, encoding: str = "latin-1") -> list[str]:
    return [path.read_text(encoding, "replace") for path in sorted(nltk().glob(pattern))]


def _paragraphs(pattern: str) -> list[str]:
    parts = (part for text in _files(pattern) for part in re.split(r"\n\s*\n", text))
    return [part.strip() for part in parts if part.strip()]


def _known_items(name: str, pairs: list[tuple[str, str]]) -> Collection:
    """The first of each pair is a query for the second alone."""
    asked = random.Random(1).sample(range(len(pairs)), SAMPLED_QUERIES)
    documents = [document for _, document in pairs]
    return Collection(name, documents, [pairs[i][0] for i in asked], [{i} for i in asked])


def _by_headline(name: str, articles: list[str]) -> Collection:
    parts = (article.partition("\n") for article in articles)
    titles = {body: title for title, _, body in parts if len(body) > 300 and len(title) > 10}
    return _known_items(name, [(title, body) for body, title in titles.items()])


def abc_news() -> Collection:
    """The Australian Broadcasting Corporation's rural and science news of 2006."""
    return _by_headline("ABC news", _paragraphs("abc/*.txt"))


def reuters() -> Collection:
    """Reuters-21578, ApteMod."""
    return _by_headline("Reuters", [text.replace("&lt;", "<") for text in _files("reuters/t*/*")])


def mixed() -> list[str]:
    """The paragraphs of novels, news and speeches."""
    patterns = "gutenberg/*.txt reuters/t*/* abc/*.txt inaugural/*.txt state_union/*.txt"
    return [paragraph for pattern in patterns.split() for paragraph in _paragraphs(pattern)]


def europarl(language: str) -> list[str]:
    """The sentences of NLTK's sample of the European Parliament's proceedings."""
    texts = _files(f"europarl_raw/{language}/*", "utf-8")
    return [line for text in texts for line in text.splitlines()]


def finnish_synonyms() -> list[set[str]]:
    """The words of each meaning in FinnWordNet (University of Helsinki, CC BY 3.0)."""
    meanings = defaultdict(set)
    for line in _files("omw/fin/*.tab", "utf-8")[0].splitlines()[1:]:
        meaning, _, word = line.split("\t", 2)
        meanings[meaning].add(word.lower())
    return list(meanings.values())


def gcide() -> list[str]:
    return datasets.gcide().read_text().splitlines()


def synsets() -> list[tuple[list[str], str]]:
    """The words and the gloss of each of WordNet's meanings."""
    lines = (line for path in sorted(WORDNET.glob("data.*")) for line in path.open())
    parts = (line.split("|", 1) for line in lines if not line.startswith(" "))
    fields = ((head.split(), gloss.strip()) for head, gloss in parts)
    return [(head[4 : 4 + 2 * int(head[3], 16) : 2], gloss) for head, gloss in fields]


def definitions() -> list[tuple[str, str]]:
    """WordNet's and gcide's definitions of the words that have one in each, less the word."""
    senses: dict[str, list[list[str]]] = {}
    for words, gloss in synsets():
        for word in words:
            senses.setdefault(word.lower(), [[], []])[0].append(gloss)
    for paragraph in gcide():
        if entry := re.match(r"([A-Z][a-z]+) , [a-z. ]+?\. (?:\[.*?\] )?([A-Z(].{40,})", paragraph):
            senses.setdefault(entry[1].lower(), [[], []])[1].append(entry[2])
    return [
        (re.sub(f"(?i){word}", "", glosses[0]), re.sub(f"(?i){word}", "", entries[0]))
        for word, (glosses, entries) in senses.items()
        if len(glosses) == len(entries) == 1
    ]


def dictionary() -> Collection:
    return _known_items("definitions", definitions())


def movielens() -> list[list[int]]:
    """Each user's films in order of time: GroupLens's 100,004 ratings, from R's package dslabs."""
    import rdata

    folder = datasets.CACHE / "dslabs"
    if not folder.exists():
        machine = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
        subprocess.run([ROOT / "tools" / "unpack.sh", machine, folder, "r-cran-dslabs"], check=True)
    store = next(folder.rglob("Rdata.rdb"))
    with warnings.catch_warnings(action="ignore"):
        start, size = rdata.read_rds(store.with_suffix(".rdx"))["variables"]["movielens"]
        packed = store.read_bytes()[start + 4 : start + size]  # after its length
        parsed = rdata.parser.parse_data(zlib.decompress(packed), extension=".rds")
        ratings = rdata.conversion.convert(parsed).sort_values("timestamp", kind="stable")
    return [list(map(int, films.movieId)) for _, films in ratings.groupby("userId")]
