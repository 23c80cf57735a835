/**
 * The server refuses a CRD whose rules could take too long on the largest values that the schema allows. These are its
 * estimates. Where versions differ, or a size is not known, they are the lower one, so that no CRD is refused wrongly.
 */
import { Call } from './parse';
import { CelType } from './types';

/** What the checker knows of an expression. */
export interface Estimate {
  readonly type: CelType;
  readonly cost: number;
  /** The most characters or items in its value. */
  readonly size: number;
  /** It is a part of `self`, so that the sizes in its type hold. */
  readonly isField?: boolean;
}

const traversal = (size: number): number => Math.ceil(size * 0.1);
/** Zero times an unbounded size is zero. */
export const times = (left: number, right: number): number => left * right || 0;

const READ_THROUGH = new Set('url cidr ip isIP isCIDR quantity isQuantity semver isSemver bytes'.split(' '));
const REWRITING = new Set(['lowerAscii', 'upperAscii', 'substring', 'trim']);
const SCANNING = new Set(['isSorted', 'sum', 'min', 'max', 'indexOf', 'lastIndexOf']);

export function itemSizeOf({ type, isField }: Estimate): number {
  return (isField && type.params.at(-1)?.maxSize) || 0;
}

/** The cost of a call without that of its arguments, and the size of its result. */
export function estimateCall({ name, args: written }: Call, args: readonly Estimate[]): [cost: number, size: number] {
  if (args.length === 0) return [1, 0];
  const [{ size, type }] = args;
  const other = args[1]?.size ?? 0;
  const isText = type.name === 'string' || type.name === 'bytes';
  if (READ_THROUGH.has(name)) return [isText ? traversal(size) : 1, 0];
  if (REWRITING.has(name)) return [traversal(size), size];
  if (SCANNING.has(name)) {
    const perItem = ['string', 'bytes'].includes(type.params[0]?.name) ? traversal(itemSizeOf(args[0])) : 0;
    return [type.name === 'list' ? times(size, 1 + perItem) : traversal(size), 0];
  }
  switch (name) {
    case '==':
    case '!=':
      return [traversal(Math.min(size, other)), 0];
    case '<':
    case '<=':
    case '>':
    case '>=':
      return [isText ? traversal(Math.min(size, other)) : 1, 0];
    case '+':
      return [isText ? traversal(size + other) : 1, isText || type.name === 'list' ? size + other : 0];
    case 'in':
      return [args[1].type.name === 'list' ? other : 1, 0];
    case 'startsWith':
    case 'endsWith':
      return [traversal(other), 0];
    case 'contains':
      return [times(traversal(size), traversal(other)), 0];
    case 'matches':
    case 'find':
    case 'findAll':
      return [times(traversal(size + 1), Math.ceil(other / 4)), name === 'matches' ? 0 : size];
    case 'replace':
      return [traversal(2 * size), 0];
    case 'split': {
      const most = written[2]?.kind === 'literal' ? Number(written[2].value) : -1;
      return [traversal(2 * size), most < 0 ? size : most];
    }
    case 'join':
      return [traversal(times(size, itemSizeOf(args[0]))), 0];
    case 'validate':
      return [traversal(other) * 32, 0];
    case 'sets.contains':
    case 'sets.intersects':
    case 'sets.equivalent':
      return [1 + times(size, other), 0];
    case 'string':
      // The server has no bound for a number as text, which is why joining one to a message is refused.
      return [1, ['int', 'double', 'bool'].includes(type.name) ? Infinity : 0];
    default:
      return [1, 0];
  }
}

/** What one turn of each macro costs beyond its own expressions. */
export const COST_OF_TURN: Readonly<Record<string, number>> = { all: 3, exists: 4, exists_one: 2, map: 12, filter: 13 };
