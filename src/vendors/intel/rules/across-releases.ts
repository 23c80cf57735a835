import { Problem } from '../../../check/rule';
import { Plugin } from '../plugins';
import { Release } from '../releases';
import { SpecFault } from '../spec-faults';

/**
 * The faults of a plugin's spec that hold whichever of its candidate releases is installed.
 * Where the release is not known, they are only warnings.
 */
export function certainProblems(plugin: Plugin, faultsIn: (release: Release) => SpecFault[]): Problem[] {
  const [newest, ...others] = plugin.candidates.map(faultsIn).reverse();
  const doubt = plugin.isKnown ? {} : { severity: 'warning' as const };
  return newest
    .filter(({ path }) => others.every((faults) => faults.some((fault) => fault.path[0] === path[0])))
    .map((fault) => ({ ...fault, at: plugin.at, path: ['spec', ...fault.path], ...doubt }));
}
