import type ignore from 'ignore';

export const INDEX_IGNORE = '.indexignore';

/**
 * Tells which files of a catalog opm passes over. `ignoreFiles` holds the text of each `.indexignore` by its folder,
 * with `''` for the top. Folders and files are relative to the top, with `/` between their parts.
 *
 * The last pattern that matches a file, or a folder above it, decides. So, unlike in Git, a file can be brought back
 * from an ignored folder, and each pattern needs a matcher of its own.
 */
export function indexIgnoreMatcher(ignoreFiles: ReadonlyMap<string, string>): (file: string) => boolean {
  const lastFirst = [...ignoreFiles]
    .sort(([left], [right]) => left.length - right.length)
    .flatMap(([folder, text]) => patternsOf(text, folder === '' ? '' : `${folder}/`))
    .reverse();
  return (file) => {
    if (file === INDEX_IGNORE || file.endsWith(`/${INDEX_IGNORE}`)) return true;
    const decisive = lastFirst.find(
      ({ prefix, matcher }) => file.startsWith(prefix) && matcher.ignores(file.slice(prefix.length)),
    );
    return decisive?.excludes ?? false;
  };
}

interface Pattern {
  readonly prefix: string;
  readonly excludes: boolean;
  readonly matcher: ignore.Ignore;
}

function patternsOf(text: string, prefix: string): Pattern[] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const create: typeof ignore = require('ignore');
  const lines = text.split('\n').map((line) => line.trim());
  return lines
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => ({
      prefix,
      excludes: !line.startsWith('!'),
      matcher: create({ ignoreCase: false, allowRelativePaths: true }).add(line.replace(/^!/, '')),
    }));
}
