// The installed npm package, through better-sqlite3.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

import Database from "better-sqlite3";
import { load, loadablePath, vector } from "sqlite-vecsim";
import * as sqliteVec from "sqlite-vecsim/vec0";

function open(options) {
  const db = new Database(":memory:");
  load(db, options);
  return { db, one: (sql, ...values) => db.prepare(sql).pluck().get(values) };
}

test("the package has the library's version", () => {
  const { version } = createRequire(import.meta.url)("sqlite-vecsim/package.json");
  assert.equal(open().one("SELECT vecsim_version()"), version);
});

test("train, then search by key and by Float32Array", () => {
  const { db, one } = open();
  db.exec(`
    CREATE TABLE docs AS SELECT column1 AS body FROM (VALUES
      ('cat sleeps indoors'), ('dog sleeps indoors'), ('cat eats meat'), ('dog eats meat'),
      ('bus stops downtown'), ('tram stops downtown'), ('bus leaves late'), ('tram leaves late'));
    CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count, v float[8]);
    INSERT INTO words SELECT * FROM vec_words((SELECT vec_train(body, '{"dim":8}') FROM docs))`);
  assert.equal(one("SELECT word FROM words('cat') LIMIT 1"), "dog");

  const blob = one("SELECT v FROM words WHERE word = 'tram'");
  const tram = new Float32Array(Uint8Array.from(blob).buffer);
  assert.equal(one("SELECT word FROM words WHERE v MATCH ? LIMIT 1", tram), "tram");
});

test("arrays of every kind", () => {
  const { one } = open();
  const view = Float32Array.of(9, 1.5, -2, 9).subarray(1, 3);
  for (const bound of [view, vector(view), vector([1.5, -2]), vector(Float64Array.from(view))])
    assert.equal(one("SELECT vec_to_json(?)", bound), "[1.5,-2]");
});

test("what is no array of numbers is refused", () => {
  const blob = open().one("SELECT vec(3, 4)");
  const view = new DataView(new ArrayBuffer(8));
  assert.throws(() => vector(blob), /bind a stored vector as it is/);
  for (const values of [view, "34", 3, null, [null, 1], [[1, 2]]])
    assert.throws(() => vector(values), /takes an array of numbers/);
  assert.throws(() => load("my.db"), /takes an open database/);
});

test("SQL gets no files unless asked", () => {
  const sql = "SELECT * FROM vec_import_file('missing.npy')";
  assert.throws(() => open().one(sql), /no such table/);
  assert.throws(() => open({ files: true }).one(sql), /cannot open/);
});

test("the plain path", () => {
  const db = new Database(":memory:").loadExtension(loadablePath());
  assert.equal(db.prepare("SELECT vec_norm('[3,4]')").pluck().get(), 5);
});

test("the vec0 submodule has sqlite-vec's calls", () => {
  const required = createRequire(import.meta.url)("sqlite-vecsim/vec0");
  assert.equal(required.getLoadablePath(), sqliteVec.getLoadablePath());
  const db = new Database(":memory:");
  sqliteVec.load(db);
  db.exec("CREATE VIRTUAL TABLE points USING vec0(v float[2])");
  db.prepare("INSERT INTO points VALUES (?, ?)").run(7n, Float32Array.of(3, 4));
  const search = db.prepare("SELECT rowid, distance FROM points WHERE v MATCH ? AND k = 1");
  assert.deepEqual(search.all(Float32Array.of(0, 0)), [{ rowid: 7, distance: 5 }]);
});
