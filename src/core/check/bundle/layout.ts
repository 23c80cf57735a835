import { Problem, Rule } from '../rule';

/** A folder whose files were read and do not make a bundle, with the reader's account of that: a fault, then a fix. */
interface RefusedBundle {
  readonly folder: string;
  readonly fault: string;
}

export const bundleLayout: Rule<RefusedBundle> = {
  id: 'bundle-layout',
  severity: 'error',
  summary: 'A bundle has no CSV, or several. No other rule runs on it.',
  check({ folder, fault }): Problem[] {
    const end = fault.lastIndexOf('. ') + 1;
    const at = { object: { kind: 'bundle' }, origin: { file: folder } };
    return [{ at, message: fault.slice(0, end), fix: fault.slice(end + 1) }];
  },
};
