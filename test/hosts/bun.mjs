// sqlite-vec's calls under Bun, as docs/sqlite-vec.md gives them.
import { Database } from "bun:sqlite";
import * as sqliteVec from "sqlite-vecsim/vec0";

const db = new Database(":memory:");
sqliteVec.load(db);
db.run("CREATE VIRTUAL TABLE points USING vec0(v float[2])");
for (const x of [9, 3]) db.run("INSERT INTO points(v) VALUES (?)", [Float32Array.of(x, 4)]);

const search = "SELECT vec_version(), rowid, distance FROM points WHERE v MATCH ? AND k = 1";
console.log(db.query(search).values(Float32Array.of(0, 0))[0].join(" "));
