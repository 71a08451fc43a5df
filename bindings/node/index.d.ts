/** A database of better-sqlite3, or of node:sqlite opened with `allowExtension`. */
export interface Database {
  loadExtension(path: string, entryPoint?: string): unknown;
}

export interface LoadOptions {
  /** Adds vec_import_file, with which SQL can read any file that the process can. */
  files?: boolean;
}

/** Adds vecsim to a database. */
export function load(db: Database, options?: LoadOptions): void;

/** The extension's file, for a driver's own loadExtension. */
export function loadablePath(): string;

/**
 * The vector, as a blob to bind, of an array or a typed array. A Float32Array needs no call, and a
 * Uint8Array, which may be a blob already, is refused.
 */
export function vector(values: ArrayLike<number>): Uint8Array;
