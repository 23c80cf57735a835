// CEL, with the libraries that Kubernetes adds. Load this folder on first use: most objects have no expression.
import { Json } from '../../util/json';
import { Schema } from '../schema/structure';
import { Checker, Dialect } from './check';
import { Estimate } from './cost';
import { Evaluation } from './evaluate';
import { parse } from './parse';
import { fewestBytesOf, LARGEST_REQUEST, SchemaValues, typeOfSchema } from './schema';
import { CompileFault } from './tokens';
import { CelType, describeType, named, parseTypes } from './types';
import { Failure, NONE, optionalOf } from './values';

export { CompileFault };

/** From this minor version on, a rule may write `self.namespace` for `self.__namespace__`. */
const KEYWORD_FIELDS_SINCE = 32;

export interface CompileOptions extends Dialect {
  /** Each variable's type, as in `map<string, dyn>`. `any` stands for a type that the server knows and we do not. */
  readonly variables: Readonly<Record<string, string>>;
  /** The types that the expression may give, such as `bool` or `null_type`. Without it, any. */
  readonly results?: readonly string[];
}

/** Why the server would not compile an expression of an admission policy, a webhook or a device selector. */
export function compileFault(source: string, options: CompileOptions): CompileFault | undefined {
  const variables = Object.entries(options.variables).map(([name, type]) => [name, parseTypes(type)[0]] as const);
  const compiled = compile(source, variables, options.results, options);
  return compiled instanceof CompileFault ? compiled : undefined;
}

/** An expression of a CRD, with the schema that it stands in. */
export interface SchemaExpression {
  readonly source: string;
  readonly schema: Schema;
  readonly optionalOldSelf?: boolean;
}

/** The most that one run may cost, or why the expression does not compile. */
export function compileInSchema(
  { source, schema, optionalOldSelf }: SchemaExpression,
  result: 'bool' | 'string',
  minor?: number,
): number | CompileFault {
  const self = typeOfSchema(schema, (minor ?? Infinity) >= KEYWORD_FIELDS_SINCE);
  if (!self) return new CompileFault('the schema gives this value no type that a rule can read');
  const variables = Object.entries({ self, oldSelf: optionalOldSelf ? named('optional', self) : self });
  const compiled = compile(source, variables, [result], { minor });
  return compiled instanceof CompileFault ? compiled : compiled.cost;
}

/** How many values of a schema fit in one request. */
export function mostValuesOf(schema: Schema): number {
  return Math.floor(LARGEST_REQUEST / (fewestBytesOf(schema) + 1));
}

export function readsOldSelf(source: string): boolean {
  const program = parse(source);
  return !(program instanceof CompileFault) && program.names.has('oldSelf');
}

function compile(
  source: string,
  variables: readonly (readonly [string, CelType])[],
  results: readonly string[] | undefined,
  dialect: Dialect,
): Estimate | CompileFault {
  const program = parse(source);
  if (program instanceof CompileFault) return program;
  const scope = new Map(
    variables.map(([name, type]) => [name, { type, cost: 1, size: type.maxSize ?? 0, isField: true }]),
  );
  try {
    const estimate = new Checker(dialect).check(program.expression, scope);
    if (!results || [...results, 'any'].includes(estimate.type.name)) return estimate;
    return new CompileFault(`it must give ${results.join(' or ')}, and gives ${describeType(estimate.type)}`);
  } catch (error) {
    if (error instanceof CompileFault) return error;
    throw error;
  }
}

export interface Verdict {
  readonly holds?: boolean;
  /** What stopped the rule, which the server counts as a refusal. */
  readonly failure?: string;
  /** Why there is no verdict. */
  readonly skipped?: string;
  /** Whether standard CEL and the string functions were enough to tell. */
  readonly isBasic?: boolean;
}

/** Runs a CRD's rule on a value. `old` is the value that it replaces, if there is one. */
export function evaluate(rule: SchemaExpression, value: Json, old: Json): Verdict {
  const program = parse(rule.source);
  if (program instanceof CompileFault) return { skipped: `it does not compile, as ${program.reason}` };
  const values = new SchemaValues();
  const evaluation = new Evaluation();
  let failure: Failure | undefined;
  let result: unknown;
  try {
    const before = old === undefined || !program.names.has('oldSelf') ? undefined : values.convert(rule.schema, old);
    const oldSelf = rule.optionalOldSelf ? optionalOf(before) : (before ?? NONE);
    const bindings = new Map(Object.entries({ self: values.convert(rule.schema, value), oldSelf }));
    result = evaluation.valueOf(program.expression, bindings);
  } catch (error) {
    // A function may throw anything on the values of a rule that does not compile.
    failure = error instanceof Failure ? error : new Failure('it could not be run', 'unknown');
  }
  if (result === true) return { holds: true };

  const isBasic = program.isBasic && evaluation.isBasic && values.isBasic && !rule.optionalOldSelf;
  const missing = failure?.kind === 'missing' ? `it reads "${failure.reason}", which is not set` : undefined;
  if (isBasic && (result === false || missing)) return { holds: false, failure: missing, isBasic };
  const compiled = compileInSchema(rule, 'bool');
  if (compiled instanceof CompileFault) return { skipped: `it does not compile, as ${compiled.reason}` };
  return failure?.kind === 'unknown'
    ? { skipped: failure.reason }
    : { holds: false, failure: missing ?? failure?.reason };
}
