"""The jobs of sweep.py, in the order in which they run.

Each is vecsim's SQL, then the yardstick's if it differs: the same job in sqlite-vec or, where that
has none, SQLite moving the same bytes. At first there are only ordinary tables: source(id, v),
texts(id, v) with JSON, docs(id, body), one value v each in model, map, glove and npy."""

Cases = dict[str, tuple[str, ...]]

SOME = "(SELECT * FROM source LIMIT 20000)"
QUERY = "(SELECT v FROM source WHERE id = 1)"
EVERY_7TH = "id IN (SELECT id FROM source WHERE id % 7 = 1 LIMIT 1000)"
FETCH = f"SELECT count(v > '') FROM {SOME}"


def create(name: str, key: str = "id INTEGER", more: str = "") -> str:
    vector = "v float[$dim] distance_metric=l2"
    return f"CREATE VIRTUAL TABLE {name} USING $module({key} PRIMARY KEY, {vector}{more});"


def nearest(queries: int, k: int, where: str = "1", source: str = "source") -> str:
    return (
        f"SELECT sum(distance) FROM (SELECT v FROM {source} LIMIT {queries}) q"
        f" CROSS JOIN t WHERE t.v MATCH q.v AND k = {k} AND {where}"
    )


def streamed(limit: int, where: str = "1", join: str = "") -> tuple[str, str]:
    """What sqlite-vec's table cannot do, beside its function on an ordinary table."""
    distance = f"vec_distance_l2(t.v, {QUERY}) distance"
    return (
        f"SELECT sum(distance) FROM (SELECT distance FROM t {join}"
        f" WHERE t.v MATCH {QUERY} AND {where} LIMIT {limit})",
        f"SELECT sum(distance) FROM (SELECT {distance} FROM source t {join}"
        f" WHERE {where} ORDER BY distance LIMIT {limit})",
    )


def each_row(*expressions: str) -> tuple[str, ...]:
    return tuple(f"SELECT count({expression}) FROM {SOME}" for expression in expressions)


def command(text: str) -> str:
    return f"INSERT INTO t(t) VALUES ('{text}')"


LOADS: Cases = {
    "load": (create("t", more=", n INTEGER") + "INSERT INTO t SELECT *, id % 10 FROM source",),
    "load text keys, wide rows": (
        create("w", "key TEXT", ", +body TEXT")
        + f"INSERT INTO w SELECT 'w' || id, v, printf('%2000d', id) FROM {SOME}",
    ),
    "load JSON": (create("j") + "INSERT INTO j SELECT * FROM texts",),
}

SEARCHES: Cases = {
    "first searches": (nearest(2, 10),),
    "k = 10": (nearest(20, 10),),
    "k = 1,000": (nearest(3, 1000),),
    "k = 10,000": (nearest(1, 10000), streamed(10000)[1]),
    "JSON queries": (nearest(10, 10, source="texts"),),
    "LIMIT 10,000": streamed(10000),
    "drain": streamed(-1),
    "radius": streamed(-1, "distance < sqrt($dim) / 2"),
    "filter on a column": (nearest(10, 10, "n = 3"),),
    "filter by IN": (nearest(10, 10, f"t.{EVERY_7TH}"),),
    "filter by an expression": streamed(10, "t.id % 100 = 1"),
    "the same, by IN": (nearest(1, 10, "t.id IN (SELECT id FROM t WHERE id % 100 = 1)"),),
    "filter that nothing passes": streamed(10, "t.id % 100 = 100"),
    "join": streamed(10, join="JOIN texts USING (id)"),
    "all pairs": (
        "SELECT sum(b.distance) FROM j a JOIN j b ON b.id MATCH a.id AND b.k = 5",
        "SELECT sum(b.distance) FROM j a JOIN j b ON b.v MATCH a.v AND b.k = 6",
    ),
    "sum of keys": (
        "SELECT key FROM w('w1 - w2 + w3') LIMIT 10",
        f"SELECT key FROM w WHERE v MATCH vec_add(vec_sub({QUERY}, {QUERY}), {QUERY}) AND k = 13",
    ),
    "search wide rows": (
        "SELECT sum(length(body)) FROM (SELECT v FROM source LIMIT 20) q"
        " CROSS JOIN w WHERE w.v MATCH q.v AND k = 10",
    ),
}

READS: Cases = {
    "look up by key": (f"SELECT count(w.v) FROM {SOME} s CROSS JOIN w ON w.key = 'w' || s.id",),
    "vec_lookup": each_row("vec_lookup('w', 'w' || id)", "(SELECT v FROM w WHERE key = 'w' || id)"),
    "read vectors": ("SELECT count(v > '') FROM (SELECT v FROM t LIMIT 20000)",),
    "count": ("SELECT count(*) FROM t",),
}

WRITES: Cases = {
    "update vectors": (f"UPDATE t SET v = vec_add(v, v) WHERE {EVERY_7TH}",),
    "update a column": (f"UPDATE t SET n = 1 WHERE {EVERY_7TH}",),
    "replace": (
        f"REPLACE INTO t SELECT *, 0 FROM source WHERE {EVERY_7TH}",
        f"BEGIN; DELETE FROM t WHERE {EVERY_7TH};"
        f"INSERT INTO t SELECT *, 0 FROM source WHERE {EVERY_7TH}; COMMIT",
    ),
    "delete": (f"DELETE FROM t WHERE {EVERY_7TH}",),
    "autocommit inserts": (f"INSERT INTO t(v, n) VALUES ({QUERY}, 0);" * 20,),
    "autocommit updates": (f"UPDATE t SET v = vec_add(v, {QUERY}) WHERE id = 2;" * 20,),
    "autocommit deletes": ("".join(f"DELETE FROM j WHERE id = {i};" for i in range(1, 11)),),
    "delete everything": ("DELETE FROM w",),
    "drop": ("DROP TABLE w",),
}

RELOAD = create("c") + "INSERT INTO c SELECT * FROM source; DROP TABLE c"
COMMANDS: Cases = {
    "optimize": (command("optimize"), RELOAD),
    "integrity-check": (command("integrity-check"), "SELECT count(v > '') FROM t"),
    "build an index": (command("recall=0.9"), RELOAD),
    "search it": (nearest(20, 10),),
    "drop the index": (command("recall=1"), RELOAD),
}

FUNCTIONS: Cases = {
    "vec": each_row("vec(id, id, id)", "vec_f32(json_array(id, id, id))"),
    "vec_f32": ("SELECT count(vec_f32(v)) FROM texts",),
    "vec_to_json": ("SELECT count(vec_to_json(v)) FROM (SELECT v FROM source LIMIT 500)",),
    "vec_dim": each_row("vec_dim(v)", "vec_length(v)"),
    "vec_norm": each_row("vec_norm(v)", "vec_distance_l2(v, v)"),
    "vec_dot": each_row("vec_dot(v, v)", "vec_distance_l2(v, v)"),
    "vec_l2": each_row(f"vec_l2(v, {QUERY})", f"vec_distance_l2(v, {QUERY})"),
    "vec_cosine": each_row(f"vec_cosine(v, {QUERY})", f"vec_distance_cosine(v, {QUERY})"),
    "vec_add, vec_sub": each_row("vec_add(vec_sub(v, v), v)"),
    "vec_lerp": each_row("vec_lerp(v, v, 0.5)", "vec_add(v, v)"),
    "vec_scale": each_row("vec_scale(v, 2)", "vec_normalize(v)"),
    "vec_normalize": each_row("vec_normalize(v)"),
    "vec_slice": each_row("vec_slice(v, 0, 2)"),
    "vec_each": ("SELECT sum(value) FROM (SELECT v FROM source LIMIT 300), vec_each(v)",),
    "vec_sum": (f"SELECT vec_sum(v) FROM {SOME}", FETCH),
    "vec_avg, by group": tuple(
        f"SELECT {call} FROM {SOME} GROUP BY id % 100" for call in ("vec_avg(v, id)", "max(v)")
    ),
    "vec_avg, in a window": tuple(
        f"SELECT count(x) FROM (SELECT {call} OVER (ROWS 9 PRECEDING) x FROM {SOME})"
        for call in ("vec_avg(v)", "first_value(v)")
    ),
}

FTS5 = (
    "CREATE VIRTUAL TABLE {0} USING fts5(body, content=''); INSERT INTO {0} SELECT body FROM docs"
)
TEXT: Cases = {
    "vec_tokens": ("SELECT count(token) FROM docs, vec_tokens(body)", FTS5.format("f")),
    "vec_words": (
        "CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count, v float[$dim]);"
        "INSERT INTO words SELECT * FROM vec_words((SELECT v FROM model))",
        create("words", "word TEXT")
        + "INSERT INTO words SELECT 'w' || id, v FROM source LIMIT 1000",
    ),
    "vec_embed": (
        "SELECT count(vec_embed('words', body)) FROM docs",
        "SELECT count(v > '') FROM docs, json_each(body)"
        " JOIN source ON source.id = substr(value, 2)",
    ),
    "vec_model_info": (
        "SELECT vec_model_info(v) FROM model",
        "SELECT v > x'' FROM model",
    ),
}

FILES: Cases = {
    "vec_export": (
        f"SELECT length(vec_export(id, v, 'word2vec-binary')) FROM {SOME}",
        f"SELECT length(CAST(group_concat(v, id) AS BLOB)) FROM {SOME}",
    ),
    "vec_import, npy": (
        "CREATE TABLE a AS SELECT * FROM vec_import((SELECT v FROM npy))",
        f"CREATE TABLE a AS SELECT id, v FROM {SOME} WHERE (SELECT v > x'' FROM npy)",
    ),
    "vec_import, text": (
        "SELECT count(embedding) FROM vec_import((SELECT v FROM glove))",
        "SELECT count(vec_f32(v)) FROM texts",
    ),
    "vec_points": (
        "SELECT sum(key + x + y), count(cluster) FROM vec_points((SELECT v FROM map))",
        "SELECT sum((value ->> 'key') + (value ->> 'x') + (value ->> 'y')),"
        " count(value ->> 'cluster') FROM json_each((SELECT v FROM map))",
    ),
    "vec_plot": (
        f"SELECT length(vec_plot(id / 7.0, id / 9.0, 'w' || id)) FROM {SOME}",
        f"SELECT length(json_group_array(json_array(id / 7.0, id / 9.0, 'w' || id))) FROM {SOME}",
    ),
}

CASES = LOADS | SEARCHES | READS | WRITES | COMMANDS | FUNCTIONS | TEXT | FILES
