import { Kind } from '../resources';
import { resourceRule } from './resource-rule';

const COUNTS: Record<Kind, { field: string; revertsTo: number; fix: string }> = {
  MCAD: { field: 'podCreationTimeout', revertsTo: -1, fix: 'Use 1 or more milliseconds, or -1 for no timeout.' },
  InstaScale: {
    field: 'maxScaleoutAllowed',
    revertsTo: 15,
    fix: 'Use 1 or more, or remove the InstaScale to stop all scaling.',
  },
};

export const zeroReverted = resourceRule({
  id: 'codeflare-zero-reverted',
  severity: 'error',
  summary: 'A `podCreationTimeout` or `maxScaleoutAllowed` of 0, which the operator turns back into the default.',
  *faultsOf({ kind, spec }) {
    const { field, revertsTo, fix } = COUNTS[kind];
    if (spec?.[field] !== 0) return;
    const message = `The operator drops a zero when it updates the resource, and the default of ${revertsTo} comes back.`;
    yield { path: ['spec', field], value: 0, message, fix };
  },
});
