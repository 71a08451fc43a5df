// vecsim for better-sqlite3 and node:sqlite. index.d.ts describes the calls.
"use strict";

const { existsSync } = require("node:fs");
const { resolve } = require("node:path");

const SUFFIX = { darwin: "dylib", win32: "dll" }[process.platform] ?? "so";

function loadablePath() {
  const root = resolve(__dirname, "../..");
  const path = resolve(root, `vecsim.${SUFFIX}`);
  if (existsSync(path)) return path;
  throw new Error(`vecsim's install script has not run; build it with: make -C "${root}"`);
}

function load(db, { files = false } = {}) {
  if (!db?.loadExtension) throw new TypeError(`load() takes an open database, not ${db}`);
  db.loadExtension(loadablePath(), files ? "sqlite3_vecsim_files_init" : "sqlite3_vecsim_init");
}

function vector(values) {
  if (values instanceof Uint8Array)
    throw new TypeError(
      "bind a stored vector as it is; if these bytes are the numbers, bind Float32Array.from(them)",
    );
  const listed = typeof values === "object" && typeof values?.length === "number";
  if (!listed || !Array.prototype.every.call(values, (value) => typeof value === "number"))
    throw new TypeError("vector() takes an array of numbers; bind JSON text as it is");
  return Buffer.from(Float32Array.from(values).buffer);
}

module.exports = { load, loadablePath, vector };
