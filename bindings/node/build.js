// Compiles the extension when the package is installed.
"use strict";

const { spawnSync } = require("node:child_process");
const { availableParallelism } = require("node:os");

const make = spawnSync("make", ["-s", `-j${availableParallelism()}`], { stdio: "inherit" });
if (make.error) console.error("vecsim is built from source: install GNU make, and gcc or clang");
process.exitCode = make.status ?? 1;
