import { JsonPath } from './json';

/** Where a value came from: a file and line, a construct, or both. */
export interface Origin {
  readonly file?: string;
  readonly line?: number;
  readonly constructPath?: string;
}

/** For messages: `file:line`, the construct path, or both. */
export function describeOrigin({ file, line, constructPath }: Origin): string {
  const place = file !== undefined && line !== undefined ? `${file}:${line}` : file;
  if (constructPath === undefined) return place ?? '';
  return place === undefined ? constructPath : `${constructPath} (${place})`;
}

type LineFinder = (path: JsonPath) => number;

const finders = new WeakMap<Origin, LineFinder>();

/** The origin of a parsed document, which `originAt` can narrow to a field. */
export function locatedOrigin(file: string, line: number, finder: LineFinder): Origin {
  const origin = { file, line };
  finders.set(origin, finder);
  return origin;
}

/** The origin of the value at `path`: its own line where the origin is a parsed document, else the origin itself. */
export function originAt(origin: Origin, path: JsonPath): Origin {
  const finder = finders.get(origin);
  if (!finder || path.length === 0) return origin;
  let line: number | undefined;
  const narrowed = {
    file: origin.file,
    constructPath: origin.constructPath,
    // Finding a line parses the document again, and of a `List` every item has an origin.
    get line(): number {
      return (line ??= finder(path));
    },
  };
  finders.set(narrowed, (rest) => finder([...path, ...rest]));
  return narrowed;
}

/** The same origin, seen through the construct that read the file. */
export function originInConstruct(origin: Origin, constructPath: string): Origin {
  return changed(origin, { constructPath });
}

/** The same place in another file, which has the same text. */
export function originInFile(origin: Origin, file: string): Origin {
  return changed(origin, { file });
}

function changed(origin: Origin, change: Origin): Origin {
  const extended = { ...origin, ...change };
  const finder = finders.get(origin);
  if (finder) finders.set(extended, finder);
  return extended;
}
