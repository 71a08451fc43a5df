import type { Database } from "./index.js";

/** Adds the module vec0 and sqlite-vec's functions to a database, beside all of vecsim. */
export function load(db: Database): void;

/** The library's file, under the name that makes SQLite load it so. */
export function getLoadablePath(): string;
