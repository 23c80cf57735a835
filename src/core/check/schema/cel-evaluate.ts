import { celEnv, CelInput, celMethod, CelResult, CelScalar, isCelError, listType, parse, plan } from '@bufbuild/cel';
import { Json } from '../../util/json';
import { CelValues } from './cel-values';
import { goPattern } from './pattern';
import { Schema } from './structure';

interface Verdict {
  readonly holds?: boolean;
  /** The absent field that the rule read, which the server counts as a refusal. */
  readonly missing?: string;
  /** Why there is no verdict. */
  readonly skipped?: string;
}

type Program = (bindings: Record<string, CelInput>) => CelResult;

const { STRING } = CelScalar;
const JOIN_OF_FIELDS = /\b(self|oldSelf)[\w.]*\s*\+\s*(self|oldSelf|\[)/;
const OPERATOR = /^[^a-z]/i;
/** The evaluator has these, and its results are not the server's. */
const UNFAITHFUL_FUNCTIONS = new Set(['format', 'getMilliseconds']);

const environment = celEnv({
  funcs: [
    // The compiler's module resolution does not follow the package's `exports`.
    ...require('@bufbuild/cel/ext').strings,
    celMethod('find', STRING, [STRING], STRING, function (pattern) {
      return findAll(this, pattern)[0] ?? '';
    }),
    celMethod('findAll', STRING, [STRING], listType(STRING), function (pattern) {
      return findAll(this, pattern);
    }),
  ],
});

/** Each rule's program, or the reason that it has none. */
const programs = new Map<string, Program | string>();

export function evaluate(rule: string, schema: Schema, value: Json, old: Json): Verdict {
  const program = programs.get(rule) ?? compile(rule);
  programs.set(rule, program);
  if (typeof program === 'string') return { skipped: program };

  const run = (values: CelValues): CelResult =>
    program({ self: values.convert(schema, value), oldSelf: values.convert(schema, old) });
  const values = new CelValues(false);
  const result = run(values);
  if (result === true || (values.hasUnorderedList && run(new CelValues(true)) === true)) return { holds: true };
  if (values.isInexact) return { skipped: 'it meets a duration or time in a form that only the server reads' };
  if (values.hasUnorderedList && JOIN_OF_FIELDS.test(rule)) return { skipped: 'it may join lists that are sets' };
  if (result === false) return { holds: false };
  const missing = isCelError(result) ? /^field not found: (.+)$/.exec(result.message)?.[1] : undefined;
  return missing ? { holds: false, missing } : { skipped: 'it gave neither true nor false here' };
}

function compile(rule: string): Program | string {
  try {
    const { expr } = parse(rule);
    const unknown = functionsIn(expr).find((name) => UNFAITHFUL_FUNCTIONS.has(name) || !environment.funcs.find(name));
    return unknown ? `${unknown}() is not supported` : plan(environment, expr!);
  } catch {
    return 'its syntax is not supported';
  }
}

/** Found before running, since `&&` and `||` would hide an unknown function's error behind another's. */
function functionsIn(node: Json): string[] {
  if (typeof node !== 'object' || node === null) return [];
  const isCall = node.case === 'callExpr' && !OPERATOR.test(node.value.function);
  return [...(isCall ? [node.value.function] : []), ...Object.values(node).flatMap(functionsIn)];
}

function findAll(text: string, pattern: string): string[] {
  const matcher = goPattern(pattern)?.matcher(text);
  if (!matcher) throw new Error(`${pattern} is not a regular expression`);
  const found: string[] = [];
  while (matcher.find()) found.push(matcher.group() ?? '');
  return found;
}
