import { Correction } from './differences';

/** The commit of each release that main must not break. */
export const RELEASES = [
  '1317fac4412f610133b140800b19a68049fea6b5', // The first release.
];

/**
 * Wrong results of a release that main has corrected. A failing test prints the `at`, `was` and `now` to enter here.
 * An entry that matches no difference fails too.
 */
export const CORRECTIONS: Correction[] = [];
