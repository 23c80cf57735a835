import { parseReference } from '../../image/reference';
import { DNS_LABEL } from '../../kube/names';
import { describeObject, groupKindOf, groupOf, Sourced } from '../../kube/object';
import { isCsv } from '../../kube/olm';
import { mergeByName } from '../../kube/pods';
import { RBAC_GROUP } from '../../kube/rbac';
import { isCrd } from '../../kube/scope';
import { Binding, Role, Subject, Workload } from '../../kube/types';
import { InputError, propError, show } from '../../util/errors';
import { deepCopy, recordsIn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { CsvDeployment, Permission } from '../csv';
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
import { isPlaceholderVersion, PLACEHOLDER_VERSION } from '../placeholders';
import { isVersion } from '../version-range';
import { applyChanges, setInstallModes } from './apply-changes';
import { adoptBundleInput, BundleInput, packageOfBase, partBundleInput } from './bundle-input';
import { addCrds } from './change-apis';
import { Changes } from './changes';
import { Draft, draftOf, findMainContainer } from './draft';
import { foldWebhooks } from './fold-webhooks';
import { blankModel } from './from-props';

/** Reads an operator out of the objects that install it, such as the output of kubebuilder's `make build-installer`. */
export function modelFromObjects(where: string, all: readonly Sourced[], options: Changes): OperatorModel {
  const { objects, input } = partBundleInput(where, all);
  const deployments = objects.filter(({ object }) => groupKindOf(object) === 'Deployment.apps');
  if (deployments.length === 0 && all.some(({ object }) => isCsv(object))) {
    throw new InputError(`${where}: the operator is in a CSV. Give its bundle to OperatorDefinition.fromBundle.`);
  }
  const draft = identify(where, deployments, options, input);
  const namespace = homeOf(
    deployments.find(({ object }) => object.metadata.name === draft.main!.deployment)!.object,
    objects,
  );
  const isHome = ({ object }: Sourced): boolean => (object.metadata.namespace ?? namespace) === namespace;
  const own = deployments.filter(isHome);
  const install = draft.csv.spec.install!.spec!;
  install.deployments = own.map(toCsvDeployment);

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
    serviceAccounts,
    ...rbac.shipped,
    webhooks: webhooks.shipped,
    ...adoptWatch(draft, namespace),
    bundleInput: input && { scorecard: input.scorecard?.object },
  };
  if (input) adoptBundleInput(draft, input);
  return applyChanges(where, draft, options);
}

/** Settles the operator's container, name and version. */
function identify(
  where: string,
  deployments: readonly Sourced<Workload>[],
  options: Changes,
  input?: BundleInput,
): Draft {
  for (const { object, origin } of deployments) {
    if (recordsIn(object.spec?.template?.spec?.containers).length > 0) continue;
    throw new InputError(`${where}: ${describeOrigin(origin)}: ${describeObject(object)} has no containers. Add one.`);
  }
  const entries = deployments.map(toCsvDeployment);
  const { csv } = blankModel('', '', entries);
  const main = findMainContainer(where, csv, options);
  if (!main) {
    throw new InputError(`${where}: there is no Deployment. Give all of the manifests that install the operator.`);
  }
  const name =
    options.name ?? (input && packageOfBase(input)) ?? main.deployment.replace(/-(controller-manager|manager)$/, '');
  if (!DNS_LABEL.accepts(name)) {
    throw propError(
      where,
      'name',
      undefined,
      `Give it, since the ${input?.base ? 'CSV' : 'Deployment'}'s name ${show(name)} cannot be a package's.`,
    );
  }
  const image = options.image ?? mainContainerOf({ csv, main })!.image;
  const tagged = [image, mainContainerOf({ csv, main })!.image].map((text) => parseReference(String(text))?.tag);
  const based = [input?.base?.object.spec?.version].filter((text) => !isPlaceholderVersion(text));
  const version = options.version ?? [...tagged.map((tag) => tag?.replace(/^v/, '')), ...based].find(isVersion);
  // A plain install needs no version, and most published manifests run `latest` or a branch.
  return draftOf({
    ...blankModel(name, version ?? PLACEHOLDER_VERSION, entries),
    main,
    isUnversioned: version === undefined,
  });
}

/** Manifests that are meant for `kubectl apply -n` still name their namespace where they bind the operator's account. */
function homeOf(deployment: Workload, objects: readonly Sourced<Binding>[]): string | undefined {
  const account = accountOfDeployment(deployment);
  const subjects = objects.flatMap(({ object }) => recordsIn(object.subjects));
  const bound = subjects.find(
    ({ kind, name, namespace }) => kind === 'ServiceAccount' && name === account && DNS_LABEL.accepts(namespace),
  );
  return deployment.metadata.namespace ?? bound?.namespace;
}

function toCsvDeployment({ object: { metadata, spec } }: Sourced<Workload>): CsvDeployment {
  return deepCopy({ name: metadata.name!, label: metadata.labels, spec: spec! });
}

/**
 * Works out what the manifests watch, and with it the install modes. An operator without WATCH_NAMESPACE cannot be
 * told what to watch.
 */
function adoptWatch(draft: Draft, home: string | undefined): Pick<Shipped, 'watched' | 'watchVariable'> {
  const container = mainContainerOf(draft)!;
  const { spec } = draft.csv;
  const variable = recordsIn(container.env).find(({ name }) => name === WATCH_VARIABLE);
  const field = variable?.valueFrom?.fieldRef?.fieldPath;
  const isFollowed = variable && (!variable.valueFrom || field === 'metadata.namespace' || field === TARGETS_FIELD);
  const byAccess =
    spec.install!.spec!.clusterPermissions || !spec.install!.spec!.permissions ? undefined : [OWN_NAMESPACE];
  const converts = recordsIn(spec.webhookdefinitions).some(({ type }) => type === 'ConversionWebhook');
  if (!isFollowed) {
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
