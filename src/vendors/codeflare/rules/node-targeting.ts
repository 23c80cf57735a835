import { resourceRule } from './resource-rule';

/** What users try, in a pod's words and in this library's. */
export const TARGETING_FIELDS = [
  'nodes',
  'nodeSelector',
  'nodeName',
  'tolerations',
  'affinity',
  'topologySpreadConstraints',
];

export const nodeTargeting = resourceRule({
  id: 'codeflare-node-targeting',
  severity: 'error',
  summary: 'A node selector, tolerations or affinity on an MCAD or InstaScale, which have no such fields.',
  *faultsOf({ kind, spec }) {
    for (const field of TARGETING_FIELDS.filter((name) => spec?.[name] != null)) {
      yield {
        path: ['spec', field],
        value: spec[field],
        message: `${kind} has no field for node targeting in any release.`,
        fix: 'Remove it, and steer the whole namespace with the annotations openshift.io/node-selector (elsewhere scheduler.alpha.kubernetes.io/node-selector) and scheduler.alpha.kubernetes.io/defaultTolerations.',
      };
    }
  },
});
