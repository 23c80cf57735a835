/**
 * A type as the server's checker sees it. `dyn` is CEL's own type for a value that is known only as it runs; `any` stands
 * for a type that the server knows and we do not. A single capital is a parameter of a signature.
 */
export interface CelType {
  readonly name: string;
  readonly params: readonly CelType[];
  /** On an `object`: the type of a field, and the names of all. */
  readonly fields?: { get(name: string): CelType | undefined; names(): string[] };
  /** The most characters or items that the schema allows. */
  readonly maxSize?: number;
}

export function named(name: string, ...params: CelType[]): CelType {
  return { name, params };
}

export const ANY = named('any');
export const BOOL = named('bool');
export const DYN = named('dyn');

/** Reads a list of types, such as `int, map<string, list<A>>`. */
export function parseTypes(text: string): CelType[] {
  const levels: CelType[][] = [[]];
  for (const token of text.match(/\w+<?|>/g) ?? []) {
    const params: CelType[] = [];
    if (token === '>') levels.pop();
    else levels.at(-1)!.push({ name: token.replace('<', ''), params });
    if (token.endsWith('<')) levels.push(params);
  }
  return levels[0];
}

export function describeType({ name, params }: CelType): string {
  return params.length > 0 ? `${name}<${params.map(describeType).join(', ')}>` : name;
}

export function isOpen({ name }: CelType): boolean {
  return name === 'dyn' || name === 'any';
}

export function isParameter({ name }: CelType): boolean {
  return name.length === 1;
}

const NEVER_NULL = new Set(['bool', 'int', 'uint', 'double', 'string', 'bytes', 'list', 'map', 'type']);

/** The type that covers both, or undefined when the checker lets neither stand for the other. */
export function commonType(left: CelType, right: CelType): CelType | undefined {
  if (left.name === 'any' || right.name === 'any') return ANY;
  if (left.name === 'dyn' || right.name === 'dyn') return DYN;
  if (left.name !== right.name) {
    const other = left.name === 'null_type' ? right : right.name === 'null_type' ? left : undefined;
    return other && !NEVER_NULL.has(other.name) ? other : undefined;
  }
  // Each object in a schema is a type of its own, however alike two are.
  if (left.fields !== right.fields) return undefined;
  const params = left.params.map((param, index) => commonType(param, right.params[index]));
  return params.includes(undefined) ? undefined : { ...left, params: params as CelType[] };
}

/** Whether `given` may be passed for `wanted`. It notes in `bound` what each parameter stands for. */
export function accepts(wanted: CelType, given: CelType, bound: Map<string, CelType>): boolean {
  if (isParameter(wanted)) {
    const common = bound.has(wanted.name) ? commonType(bound.get(wanted.name)!, given) : given;
    if (common) bound.set(wanted.name, common);
    return common !== undefined;
  }
  if (isOpen(wanted) || isOpen(given)) return true;
  if (given.name === 'null_type') return !NEVER_NULL.has(wanted.name);
  return (
    wanted.name === given.name && wanted.params.every((param, index) => accepts(param, given.params[index], bound))
  );
}

export function substitute(type: CelType, bound: ReadonlyMap<string, CelType>): CelType {
  if (isParameter(type)) return bound.get(type.name) ?? ANY;
  return named(type.name, ...type.params.map((param) => substitute(param, bound)));
}
