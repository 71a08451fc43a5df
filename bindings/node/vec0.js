// The calls of the sqlite-vec package, with vecsim behind them. vec0.d.ts describes them.
"use strict";

const { dirname, extname, join } = require("node:path");
const { loadablePath } = require("./index.js");

function getLoadablePath() {
  const library = loadablePath();
  return join(dirname(library), `vec0${extname(library)}`);
}

function load(db) {
  db.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
