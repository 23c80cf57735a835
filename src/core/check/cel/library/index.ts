import { addToGroup } from '../../../util/collections';
import { CelType, parseTypes } from '../types';
import { COLLECTIONS, LIST_EXTENSIONS, OPTIONALS, OPTIONALS_V2, SETS } from './collections';
import { AUTHORIZER, FORMATS, NETWORKS, QUANTITIES, SEMVER, URLS } from './kubernetes';
import { Functions, STANDARD } from './standard';
import { FORMATTING, STRINGS } from './strings';
import { MILLISECONDS, TIME } from './time';

export interface Overload {
  readonly isMethod: boolean;
  /** A method's receiver comes first. */
  readonly params: readonly CelType[];
  readonly result: CelType;
  readonly run: Functions[string];
  /** The first minor version of Kubernetes that takes it in a new expression: one after the version that brought it. */
  readonly since: number;
  /** Part of standard CEL, or a string function. */
  readonly isBasic: boolean;
}

const BASIC = [STANDARD, TIME, STRINGS];
const LIBRARIES: readonly [since: number, libraries: Functions[]][] = [
  [0, [...BASIC, MILLISECONDS, COLLECTIONS, OPTIONALS, URLS, QUANTITIES, AUTHORIZER]],
  [30, [FORMATTING, SETS]],
  [31, [NETWORKS]],
  [32, [FORMATS]],
  [33, [OPTIONALS_V2]],
  [34, [SEMVER]],
  [35, [LIST_EXTENSIONS]],
];
/** `name(params): result`, with `receiver ` before a method. */
const SIGNATURE = /^(?:([^(]+) )?([^ (]+)\((.*)\): (.+)$/;

const declarations = new Map<string, (() => Overload)[]>();
for (const [since, libraries] of LIBRARIES) {
  for (const library of libraries) {
    for (const [signature, run] of Object.entries(library)) {
      const [, receiver = '', name, params, result] = SIGNATURE.exec(signature)!;
      addToGroup(declarations, name, () => ({
        isMethod: receiver !== '',
        params: parseTypes(`${receiver}, ${params}`),
        result: parseTypes(result)[0],
        run,
        since,
        isBasic: BASIC.includes(library),
      }));
    }
  }
}

const overloads = new Map<string, Overload[]>();

export function overloadsOf(name: string): readonly Overload[] {
  if (!overloads.has(name)) overloads.set(name, declarations.get(name)?.map((declare) => declare()) ?? []);
  return overloads.get(name)!;
}

export function functionNames(): string[] {
  return [...declarations.keys()];
}
