import { isNeverInstalled } from '../../kube/helm-hooks';
import { DNS_LABEL } from '../../kube/names';
import { groupKindOf, groupOf, Sourced } from '../../kube/object';
import { isCsv } from '../../kube/olm';
import { mergeByName } from '../../kube/pods';
import { RBAC_GROUP } from '../../kube/rbac';
import { isCrd } from '../../kube/scope';
import { Binding, Role, Subject, Workload } from '../../kube/types';
import { InputError } from '../../util/errors';
import { deepCopy, recordsIn } from '../../util/json';
import { Permission } from '../csv';
import {
  accountOfDeployment,
  INSTALL_MODES,
  mainContainerOf,
  mainDeploymentOf,
  namespacesIn,
  OperatorModel,
  OWN_NAMESPACE,
  PermissionList,
  Shipped,
  TARGETS_ANNOTATION,
  TARGETS_FIELD,
  WATCH_VARIABLE,
  watchVariable,
} from '../model';
import { isOmitted, omissionsOf, triedOn } from '../omission';
import { applyChanges, setInstallModes } from './apply-changes';
import { adoptBundleInput, partBundleInput } from './bundle-input';
import { addCrds } from './change-apis';
import { Changes } from './changes';
import { Draft } from './draft';
import { Candidate, isWorkload } from './find-operator';
import { foldWebhooks } from './fold-webhooks';
import { entriesOf, identifyManifests, identifyPackage, PackageIdentity } from './identify';

/** Reads an operator out of the objects that install it, such as the output of kubebuilder's `make build-installer`. */
export function modelFromObjects(
  where: string,
  all: readonly Candidate[],
  { omit, ...options }: Changes,
  identity?: PackageIdentity,
): OperatorModel {
  const { objects, input } = partBundleInput(where, importedOf(all, { omit }));
  if (!objects.some(isWorkload) && all.some(({ object }) => isCsv(object))) {
    throw new InputError(`${where}: the operator is in a CSV. Give its bundle to OperatorDefinition.fromBundle.`);
  }
  const { draft, operator } = identity
    ? identifyPackage(where, objects, options, identity)
    : identifyManifests(where, objects, options, input);
  draft.omissions =
    omit &&
    triedOn(
      omissionsOf(where, omit),
      all.map(({ object }) => object),
    );
  const namespace =
    operator?.object.metadata.namespace ?? identity?.namespace ?? (operator && homeOf(operator.object, objects));
  const isHome = ({ object }: Sourced): boolean => (object.metadata.namespace ?? namespace) === namespace;
  // A CSV tells its deployments apart by name alone.
  const isOtherDeployment = ({ object }: Sourced): boolean =>
    groupKindOf(object) === 'Deployment.apps' && object.metadata.name !== operator?.object.metadata.name;
  const own = objects.filter((entry) => entry === operator || (isOtherDeployment(entry) && isHome(entry)));
  const install = draft.csv.spec.install!.spec!;
  install.deployments = entriesOf(where, own);

  const home = objects.filter(isHome);
  const accounts = new Set<string>(install.deployments.map(accountOfDeployment));
  const serviceAccounts = home.filter(
    ({ object }) => object.kind === 'ServiceAccount' && accounts.has(object.metadata.name!),
  );
  const namespaceObject = objects.find(
    ({ object }) => object.kind === 'Namespace' && object.metadata.name === namespace,
  );
  const rbac = foldRbac(objects, accounts, namespace);
  const webhooks = foldWebhooks(home, install.deployments, namespace);
  Object.assign(install, rbac.entries);
  if (webhooks.definitions.length > 0) draft.csv.spec.webhookdefinitions = webhooks.definitions;

  const { permissions, clusterPermissions } = rbac.shipped;
  const folded = new Set([namespaceObject, ...own, ...serviceAccounts, ...permissions, ...clusterPermissions]);
  for (const entry of [...webhooks.shipped.objects, ...webhooks.shipped.certificates]) folded.add(entry);
  draft.objects = objects.filter((entry) => !folded.has(entry) && !isCrd(entry.object));
  addCrds(
    draft,
    objects.filter(({ object }) => isCrd(object)),
  );
  draft.shipped = {
    namespace,
    namespaceLabels: namespaceObject?.object.metadata.labels,
    namespaceAnnotations: namespaceObject?.object.metadata.annotations,
    deploymentAnnotations: new Map(own.map(({ object }) => [object.metadata.name!, object.metadata.annotations])),
    workloadKinds: new Map(own.map(({ object }) => [object.metadata.name!, object.kind])),
    serviceAccounts,
    ...rbac.shipped,
    webhooks: webhooks.shipped,
    ...adoptWatch(draft, namespace),
    bundleInput: input && { scorecard: input.scorecard?.object },
  };
  if (input) adoptBundleInput(draft, input);
  // A package's operator is settled, so a containerName must not start the search again.
  return applyChanges(where, draft, { deploymentName: identity && draft.main?.deployment, ...options });
}

/** All but what `omit` names, and the hooks that Helm never installs. */
export function importedOf<T extends Sourced>(objects: readonly T[], { omit }: Changes): T[] {
  return objects.filter(({ object }) => !isOmitted(object, omit) && !isNeverInstalled(object));
}

/** Manifests that are meant for `kubectl apply -n` still name their namespace where they bind the operator's account. */
function homeOf(deployment: Workload, objects: readonly Sourced<Binding>[]): string | undefined {
  const account = accountOfDeployment(deployment);
  const subjects = objects.flatMap(({ object }) => recordsIn(object.subjects));
  const bound = subjects.find(
    ({ kind, name, namespace }) => kind === 'ServiceAccount' && name === account && DNS_LABEL.accepts(namespace),
  );
  return bound?.namespace;
}

/**
 * Works out what the manifests watch, and with it the install modes. An operator without WATCH_NAMESPACE cannot be
 * told what to watch.
 */
function adoptWatch(draft: Draft, home: string | undefined): Pick<Shipped, 'watched' | 'watchVariable'> {
  const container = mainContainerOf(draft);
  const { spec } = draft.csv;
  const variable = recordsIn(container?.env).find(({ name }) => name === WATCH_VARIABLE);
  const field = variable?.valueFrom?.fieldRef?.fieldPath;
  const isFollowed = variable && (!variable.valueFrom || field === 'metadata.namespace' || field === TARGETS_FIELD);
  const byAccess =
    spec.install!.spec!.clusterPermissions || !spec.install!.spec!.permissions ? undefined : [OWN_NAMESPACE];
  const converts = recordsIn(spec.webhookdefinitions).some(({ type }) => type === 'ConversionWebhook');
  if (!container || !isFollowed) {
    setInstallModes(draft.csv, [byAccess ? 'OwnNamespace' : 'AllNamespaces']);
    return { watched: byAccess };
  }
  container.env = mergeByName(recordsIn(container.env), [watchVariable()]);
  const annotations = mainDeploymentOf(draft)!.spec.template.metadata?.annotations;
  // Outside OLM the annotation is seldom there, and then reads as empty.
  const listed = namespacesIn(field === TARGETS_FIELD ? annotations?.[TARGETS_ANNOTATION] : variable.value);
  const watched =
    field === 'metadata.namespace' ? [OWN_NAMESPACE] : listed?.map((name) => (name === home ? OWN_NAMESPACE : name));
  setInstallModes(draft.csv, converts && !watched ? ['AllNamespaces'] : INSTALL_MODES);
  return { watched, watchVariable: variable };
}

interface FoldedRbac {
  /** The CSV's two lists, where they have entries. */
  readonly entries: Partial<Record<PermissionList, Permission[]>>;
  /** The roles and bindings that the entries stand for. */
  readonly shipped: Record<PermissionList, Sourced[]>;
}

/**
 * Turns the roles bound to the operator's accounts into a CSV's permissions. A binding that a CSV cannot
 * express (other subjects, another namespace, a role that is not here or is aggregated) stays an object.
 */
function foldRbac(objects: readonly Sourced[], accounts: ReadonlySet<string>, home: string | undefined): FoldedRbac {
  const rbac: Sourced<Role & Binding>[] = objects.filter(({ object }) => groupOf(object) === RBAC_GROUP);
  const isHome = (holder: { namespace?: string }): boolean => (holder.namespace ?? home) === home;
  const isOurs = (subject: Subject): boolean =>
    subject.kind === 'ServiceAccount' && accounts.has(subject.name) && isHome(subject);
  const roles = new Map(
    rbac
      .filter(({ object }) => object.kind.endsWith('Role') && isHome(object.metadata) && !object.aggregationRule)
      .map((role) => [`${role.object.kind}/${role.object.metadata.name}`, role]),
  );
  const folded: FoldedRbac = { entries: {}, shipped: { permissions: [], clusterPermissions: [] } };
  const listsByRole = new Map<Sourced, Set<PermissionList | 'neither'>>();
  for (const binding of rbac.filter(({ object }) => object.kind.endsWith('RoleBinding'))) {
    const { kind, metadata, roleRef } = binding.object;
    const role = roles.get(`${roleRef?.kind}/${roleRef?.name}`);
    if (!role) continue;
    const subjects = recordsIn(binding.object.subjects);
    const canFold = isHome(metadata) && subjects.length > 0 && subjects.every(isOurs);
    const list = kind === 'RoleBinding' ? 'permissions' : 'clusterPermissions';
    listsByRole.set(
      role,
      (listsByRole.get(role) ?? new Set<PermissionList | 'neither'>()).add(canFold ? list : 'neither'),
    );
    if (!canFold) continue;
    folded.shipped[list].push(binding);
    for (const { name } of subjects) addRules((folded.entries[list] ??= []), name, role.object);
  }
  for (const [role, [list, ...others]] of listsByRole) {
    if (list !== 'neither' && others.length === 0 && !feedsAggregation(role.object)) folded.shipped[list].unshift(role);
  }
  return folded;
}

function addRules(entries: Permission[], serviceAccountName: string, role: Role): void {
  const rules = deepCopy(recordsIn(role.rules));
  const entry = entries.find((other) => other.serviceAccountName === serviceAccountName);
  if (entry) entry.rules.push(...rules);
  else entries.push({ serviceAccountName, rules });
}

function feedsAggregation(role: Role): boolean {
  return Object.keys(role.metadata.labels ?? {}).some((key) => key.includes('aggregate-to-'));
}
