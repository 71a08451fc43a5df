"""Usage: frameworks.py sqlite-vec|vecsim JOB...

Runs jobs of LangChain or txtai in the current folder, and prints what each found, as JSON.
"""

import json
import sys
import zlib

import numpy as np

if sys.argv[1] == "vecsim":
    import sqlite_vecsim.vec0

    sqlite_vecsim.vec0.install()

TEXTS = [f"text {number}" for number in range(300)]
QUERIES = [f"query {number}" for number in range(8)]


def embed(texts):
    generators = (np.random.default_rng(zlib.crc32(text.encode())) for text in texts)
    return np.array([generator.normal(size=64) for generator in generators], dtype=np.float32)


def langchain_store():
    from langchain_community.vectorstores import SQLiteVec
    from langchain_core.embeddings import Embeddings

    class Random(Embeddings):
        def embed_documents(self, texts):
            return embed(texts).tolist()

        def embed_query(self, text):
            return embed([text])[0].tolist()

    return SQLiteVec("notes", None, Random(), db_file="langchain.db")


def langchain_add():
    return langchain_store().add_texts(TEXTS[:200], [{"at": at} for at in range(200)])


def langchain_add_more():
    return langchain_store().add_texts(TEXTS[200:])


def langchain_search():
    searches = (langchain_store().similarity_search_with_score(query, 5) for query in QUERIES)
    return [[[f"{doc.page_content} {doc.metadata}", at] for doc, at in hits] for hits in searches]


def txtai(quantize):
    from txtai import Embeddings

    embeddings = Embeddings(
        method="external", transform=embed, backend="sqlite", sqlite={"quantize": quantize}
    )
    embeddings.index(TEXTS[:200])
    embeddings.upsert([(at, text) for at, text in enumerate(TEXTS) if at >= 190])
    embeddings.delete(list(range(0, 300, 7)))
    found = embeddings.batchsearch(QUERIES, 5)
    embeddings.save(f"txtai-{quantize}")
    loaded = Embeddings().load(f"txtai-{quantize}", config={"transform": embed})
    found += loaded.batchsearch(QUERIES, 5)

    # Bits tie, so the ids are compared only in a search for every row.
    if quantize == 1:
        found = [[score for _, score in hits] for hits in found]
        found.append(sorted(loaded.search(QUERIES[0], 300)))
    return [loaded.count(), found]


def migrate():
    with langchain_store()._connection as db:
        db.execute("INSERT INTO notes_vec(notes_vec) VALUES ('migrate')")


def library():
    return langchain_store()._connection.execute("SELECT vec_debug()").fetchone()[0]


JOBS = {job.__name__: job for job in (langchain_add, langchain_add_more, langchain_search)}
JOBS |= {"migrate": migrate, "library": library}
JOBS |= {"float": lambda: txtai(None), "int8": lambda: txtai(8), "bit": lambda: txtai(1)}
print(json.dumps([JOBS[name]() for name in sys.argv[2:]]))
