// Times statements through better-sqlite3, for sweep.py: FILE EXTENSION, and a JSON array on stdin.
const Database = require("better-sqlite3");

const db = new Database(process.argv[2]);
db.loadExtension(process.argv[3]);
for (const sql of JSON.parse(require("node:fs").readFileSync(0, "utf8"))) {
  const start = performance.now();
  db.exec(sql);
  console.log((performance.now() - start) / 1000);
}
