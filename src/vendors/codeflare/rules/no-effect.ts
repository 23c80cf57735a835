import { resourceRule } from './resource-rule';

export const noEffect = resourceRule({
  id: 'codeflare-no-effect',
  severity: 'warning',
  summary: '`enableMonitoring: false` or `multiCluster: true`, neither of which changes what the operator makes.',
  *faultsOf({ kind, spec }) {
    if (spec?.enableMonitoring === false) {
      const message = 'The operator makes nothing of this field, and turns false back into true.';
      yield { path: ['spec', 'enableMonitoring'], value: false, message, fix: 'Remove it.' };
    }
    if (kind === 'MCAD' && spec?.multiCluster === true) {
      const fix = 'Remove it; dispatcherMode and agentConfigs are what reach other clusters.';
      yield { path: ['spec', 'multiCluster'], value: true, message: 'The operator makes nothing of this field.', fix };
    }
  },
});
