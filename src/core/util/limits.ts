// docs/files.md states these limits.
export const MAX_FILE_BYTES = 128 * 1024 * 1024;
export const MAX_NESTING = 200;
/** What the aliases of one file may expand to. */
export const MAX_ALIAS_VALUES = 1_000_000;
export const MAX_ALIAS_CHARACTERS = MAX_FILE_BYTES;
