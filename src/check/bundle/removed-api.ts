import { Problem } from '../rule';
import { BundleRule } from './rule';

const REMOVED = new Map([
  ['CustomResourceDefinition apiextensions.k8s.io/v1beta1', '1.22'],
  ['ClusterRole rbac.authorization.k8s.io/v1beta1', '1.22'],
  ['ClusterRoleBinding rbac.authorization.k8s.io/v1beta1', '1.22'],
  ['Role rbac.authorization.k8s.io/v1beta1', '1.22'],
  ['RoleBinding rbac.authorization.k8s.io/v1beta1', '1.22'],
  ['PriorityClass scheduling.k8s.io/v1beta1', '1.22'],
  ['PodDisruptionBudget policy/v1beta1', '1.25'],
]);

export const removedApi: BundleRule = {
  id: 'bundle-removed-api',
  severity: 'warning',
  summary: 'A bundled object uses a beta API that Kubernetes has removed.',
  *check({ objects }): Iterable<Problem> {
    for (const at of objects) {
      const value = at.object.apiVersion;
      const release = REMOVED.get(`${at.object.kind} ${value}`);
      if (release) {
        yield { at, path: ['apiVersion'], value, message: `Kubernetes ${release} removed it.`, fix: 'Move to v1.' };
      }
    }
  },
};
