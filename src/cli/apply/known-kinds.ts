import { accessIn, AccessSet } from '../../core/kube/access';
import { groupKindOf, groupOf, KubeObject, versionOf } from '../../core/kube/object';
import { CSV_KIND, EXTENSION_KIND, OLM_INSTALL_KINDS, SUBSCRIPTION_KIND } from '../../core/kube/olm';
import { Phase, phaseOf } from '../../core/kube/phases';
import { allContainersOf, podTemplatesOf, serviceAccountOf } from '../../core/kube/pods';
import { providerOf } from '../../core/kube/providers';
import { isBuiltIn } from '../../core/kube/scope';
import { Binding, Role } from '../../core/kube/types';
import { Csv } from '../../core/operator/csv';
import { oncePer } from '../../core/util/collections';
import { recordsIn } from '../../core/util/json';
import { VENDORS } from '../../core/vendors';
import type { Input } from './input';
import { Issue, Session } from './session';

const CREATE_CRDS = { group: 'apiextensions.k8s.io', resource: 'customresourcedefinitions', verb: 'create' };
/** The roles that Kubernetes comes with, but for cluster-admin. */
const CANNOT_CREATE_CRDS = /^(?:system:.*|view|edit|admin)$/;

/** Stops at objects whose kind or version the cluster lacks, and will still lack after this run. */
export async function requireKnownKinds(session: Session, input: Input): Promise<void> {
  const unusual = [...input.objects, ...input.hooks].filter(
    (object) => session.served.of(object)?.apiVersion !== object.apiVersion || input.crdOf(object),
  );
  const needsVersions = unusual.some((object) => !input.crdOf(object) && session.served.of(object));
  const versions = needsVersions ? (await session.kubectl.run(['api-versions'])).stdout.split(/\s+/) : [];
  const issues = unusual.flatMap((object): Issue[] => {
    const reason = whyUnknown(session, input, object, versions);
    return reason ? [{ object, reason }] : [];
  });
  if (issues.length > 0) throw session.failure('the cluster cannot take these, so nothing was changed:', issues);
}

export function mayInstallCrdOf(input: Input, object: KubeObject): boolean {
  if (isBuiltIn(object) || input.crdOf(object) || OLM_INSTALL_KINDS.includes(groupKindOf(object))) return false;
  if (input.ofKind(SUBSCRIPTION_KIND, EXTENSION_KIND).length > 0) return true;
  // A pod may make the CRD of its own resources, but hardly that of a well-known operator that it is not.
  const provider = providerOf(groupOf(object));
  const makers = crdMakersIn(input);
  if (!provider) return phaseOf(object) === Phase.CUSTOM_RESOURCES && makers.length > 0;
  return makers.flatMap(allContainersOf).some(({ image }) => String(image).includes(provider.keyword));
}

function whyUnknown(session: Session, input: Input, object: KubeObject, versions: string[]): string | undefined {
  const crd = input.crdOf(object);
  if (crd) {
    const names = recordsIn(crd.spec.versions).flatMap(({ name, served }) => (served ? [name] : []));
    if (names.length === 0 || names.includes(versionOf(object))) return undefined;
    return `its CRD does not serve ${object.apiVersion}. Use ${names.join(' or ')}.`;
  }
  if (mayInstallCrdOf(input, object)) return undefined;
  const served = session.served.of(object);
  if (!served) return `the cluster has no kind ${object.kind} in ${object.apiVersion}. ${fixForUnknown(object)}`;
  if (versions.includes(object.apiVersion)) return undefined;
  return `the cluster does not serve ${object.apiVersion}. Use ${served.apiVersion}.`;
}

function fixForUnknown(object: KubeObject): string {
  if (isBuiltIn(object)) return 'Check its apiVersion and kind.';
  const group = groupOf(object);
  const vendor = VENDORS.find(
    ({ name, clusterScopedKinds, images }) =>
      name === object.kind ||
      clusterScopedKinds?.includes(groupKindOf(object)) ||
      images?.sites?.some(({ apiGroup }) => apiGroup === group),
  );
  const provider = providerOf(group)?.name ?? (vendor && `the ${vendor.name} operator`);
  return `${provider ? `It comes with ${provider}. ` : ''}Install its CRD first, or add it to the input.`;
}

/** The workloads and CSVs that may create CRDs, as far as the input shows their permissions. */
const crdMakersIn = oncePer((input: Input): KubeObject[] => {
  const roles = new Map(
    input.ofKind('ClusterRole.rbac.authorization.k8s.io').map((role: Role) => [role.metadata.name, role]),
  );
  const allows = (rules: Role['rules']): boolean => new AccessSet(accessIn(rules)).covers(CREATE_CRDS);
  const subjects = input.ofKind('ClusterRoleBinding.rbac.authorization.k8s.io').flatMap((binding: Binding) => {
    const role = roles.get(binding.roleRef?.name);
    const may = role ? role.aggregationRule || allows(role.rules) : !CANNOT_CREATE_CRDS.test(binding.roleRef?.name!);
    return may ? recordsIn(binding.subjects) : [];
  });
  const accounts = new Set(
    input.ofKind('ServiceAccount').map(({ metadata }) => `${metadata.namespace}/${metadata.name}`),
  );
  const mayCreate = (namespace: string | undefined, account: string): boolean =>
    subjects.some(({ kind, name }) => kind === 'Group' || name === account) ||
    (account !== 'default' && !accounts.has(`${namespace}/${account}`));
  const asksFor = (csv: Csv): boolean =>
    recordsIn(csv.spec?.install?.spec?.clusterPermissions).some(({ rules }) => allows(rules));
  return [...input.objects, ...input.hooks].filter(
    (object) =>
      (groupKindOf(object) === CSV_KIND && asksFor(object)) ||
      podTemplatesOf(object).some(({ template }) =>
        mayCreate(object.metadata.namespace, serviceAccountOf(template.spec)),
      ),
  );
});
