import { appendFileSync, readFileSync } from 'node:fs';

/** `lock` and `copy-list` set this to a file, to which each policy appends what it saw. */
export const COLLECT_VARIABLE = 'CDK8S_OPERATOR_KIT_COLLECT';

export interface CollectedImage {
  /** Normalised, overridden and pinned, and not yet mirrored. With neither tag nor digest it is a repository. */
  readonly source: string;
  /** The repository at the mirror, if a rule covers the image. */
  readonly mirror?: string;
  /** The entry that the image needs in the lock file, whether or not it is there. */
  readonly lockKey?: string;
  /** An operator starts it by a default of its own, so no manifest holds it and no rule could change it. */
  readonly isImplicit?: boolean;
  /** Nothing starts it, so it is not copied. It is here to keep its entry in the lock file. */
  readonly isDormant?: boolean;
  /** A lock file from the first release may lack it. */
  readonly isNewlyFound?: boolean;
  /** For a repository whose tag ends in a node's operating system, when none is given. */
  readonly needsSystems?: boolean;
}

/** What one set of nested policies saw. */
export interface Collected {
  /** An absolute path. */
  readonly lockFile?: string;
  readonly images: readonly CollectedImage[];
  /** The lock entries that the first release made for what is no image. */
  readonly mistakenKeys?: readonly string[];
  readonly isStrict?: boolean;
}

/** One line each, since an app may synthesise and write several times, or from several processes. */
export function appendCollected(file: string, records: readonly Collected[]): void {
  appendFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

export function readCollected(file: string): Collected[] {
  const lines = readFileSync(file, 'utf8').split('\n');
  return lines.filter((line) => line !== '').map((line) => JSON.parse(line));
}
