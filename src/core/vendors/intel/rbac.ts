import { KubeObject } from '../../kube/object';
import { grant, RBAC_GROUP, role, serviceAccount } from '../../kube/rbac';
import { PolicyRule } from '../../kube/types';
import { FPGA_GROUP } from './crds';
import { API_GROUP, devicesOf, pluralOf } from './devices';
import { GPU_MANAGER_ACCOUNT, prefixed, UPSTREAM_NAMESPACE } from './names';
import { has, RBAC_PROXY_IMAGES, Release } from './releases';

/** The operator binds this name even in the release whose manifests give the role another. */
const BOUND_GPU_MANAGER_ROLE = 'inteldeviceplugins-gpu-manager-role';
const MANAGE = 'create delete get list patch update watch';
const CREATE_AND_DELETE = 'create delete get list watch';

function allow(group: string, resources: string | string[], verbs: string, resourceNames?: string[]): PolicyRule {
  return { apiGroups: [group], resourceNames, resources: [resources].flat(), verbs: verbs.split(' ') };
}

export function operatorRbacOf(release: Release): KubeObject[] {
  const granted = (name: string, rules: PolicyRule[], namespace?: string): KubeObject[] => {
    const made = role(namespace, prefixed(release, `${name}-role`), rules);
    return grant(made, serviceAccount(UPSTREAM_NAMESPACE, 'default'), `${made.metadata.name}binding`);
  };
  const lock = 'get list watch create update patch delete';
  const leaderElection = [
    allow('', 'configmaps', lock),
    allow('coordination.k8s.io', 'leases', lock),
    allow('', 'events', 'create patch'),
  ];
  const reviews = [
    allow('authentication.k8s.io', 'tokenreviews', 'create'),
    allow('authorization.k8s.io', 'subjectaccessreviews', 'create'),
  ];
  return [
    ...granted('leader-election', leaderElection, UPSTREAM_NAMESPACE),
    ...granted('manager', managerRules(release)),
    ...granted(RBAC_PROXY_IMAGES[release.basedOn] ? 'proxy' : 'metrics-auth', reviews),
    role(undefined, prefixed(release, 'metrics-reader'), [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }]),
    ...(has(release, 'gpuResourceManager') ? [gpuManagerRole(prefixed(release, 'gpu-manager-role'))] : []),
  ];
}

function managerRules(release: Release): PolicyRule[] {
  const plurals = devicesOf(release).map(pluralOf);
  const groups = has(release, 'rulesGroupKinds') ? [plurals] : plurals.map((plural) => [plural]);
  const ofPlugins = groups.flatMap((group) => {
    const subresources = (name: string): string[] => group.map((plural) => `${plural}/${name}`);
    const hasFinalizers = group[0] !== 'iaadeviceplugins' || has(release, 'iaaFinalizers');
    return [
      allow(API_GROUP, group, MANAGE),
      ...(hasFinalizers ? [allow(API_GROUP, subresources('finalizers'), 'update')] : []),
      allow(API_GROUP, subresources('status'), 'get patch update'),
    ];
  });
  const forGpuManager = (rule: PolicyRule): PolicyRule[] => (has(release, 'gpuResourceManager') ? [rule] : []);
  const constraints = has(release, 'anySecurityContextConstraint') ? undefined : ['privileged'];
  return [
    ...forGpuManager(allow('', 'nodes/proxy', 'get list')),
    allow('', 'pods', 'get list watch'),
    ...forGpuManager(allow('', 'serviceaccounts', CREATE_AND_DELETE)),
    allow('apps', 'daemonsets', MANAGE),
    allow('coordination.k8s.io', 'leases', 'create'),
    allow('coordination.k8s.io', 'leases', 'get update', ['d1c7b6d5.intel.com']),
    ...ofPlugins,
    allow(FPGA_GROUP, ['acceleratorfunctions', 'fpgaregions'], 'get list watch'),
    ...forGpuManager(allow(RBAC_GROUP, 'clusterrolebindings', CREATE_AND_DELETE)),
    allow('security.openshift.io', 'securitycontextconstraints', 'use', constraints),
  ];
}

function gpuManagerRole(name: string): KubeObject {
  return role(undefined, name, [allow('', 'nodes/proxy', 'get list'), allow('', 'pods', 'list')]);
}

/** What a GPU plugin with `resourceManager` needs where no operator runs. */
export function gpuManagerRbac(namespace: string): KubeObject[] {
  const account = serviceAccount(namespace, GPU_MANAGER_ACCOUNT);
  return [account, ...grant(gpuManagerRole(BOUND_GPU_MANAGER_ROLE), account, 'gpu-manager-rolebinding')];
}

/** What such a plugin needs beside the operator: the role that it binds, if its own manifests lack that. */
export function missingGpuManagerRbac(release: Release): KubeObject[] {
  const isShipped = prefixed(release, 'gpu-manager-role') === BOUND_GPU_MANAGER_ROLE;
  return isShipped ? [] : [gpuManagerRole(BOUND_GPU_MANAGER_ROLE)];
}
