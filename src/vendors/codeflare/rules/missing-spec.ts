import { resourceRule } from './resource-rule';

export const missingSpec = resourceRule({
  id: 'codeflare-missing-spec',
  severity: 'warning',
  summary: 'An MCAD or InstaScale with no `spec`, to which the API server applies no defaults.',
  *faultsOf({ kind, spec }) {
    if (spec != null) return;
    const limit = kind === 'MCAD' ? 'timeout' : 'scale-out limit';
    yield {
      message: `Without a spec no defaults apply, so the controller starts with a ${limit} of 0.`,
      fix: 'Add "spec: {}".',
    };
  },
});
