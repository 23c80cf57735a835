import { accessIn, describeRule, rulesFor } from '../../kube/access';
import { Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { CSV_KIND, SUBSCRIPTION_KIND } from '../../kube/olm';
import { podTemplatesOf, serviceAccountOf } from '../../kube/pods';
import { Crd } from '../../kube/types';
import { Csv } from '../../operator/csv';
import { modesFor, PermissionList, permissionsOf, supportedModesOf } from '../../operator/model';
import { show } from '../../util/errors';
import { recordsIn } from '../../util/json';
import { crdsOf } from '../custom-resources';
import { describeSourced } from '../finding';
import { accessThrough, grantsTo } from '../grants';
import { operatorGroupFor, operatorGroupsOf, targetsOf } from '../operator-groups';
import { Problem, Rule } from '../rule';
import { Watchers } from '../watchers';

export const unwatchedResource: Rule = {
  id: 'unwatched-resource',
  severity: 'warning',
  summary: 'A custom resource is in a namespace that its operator does not watch, so nothing would act on it.',
  *check(cluster): Iterable<Problem> {
    const { objects } = cluster;
    let index: Watchers | undefined;
    for (const [groupKind, crd] of crdsOf(cluster)) {
      const resources = objects.ofKind(groupKind);
      if (crd.object.spec?.scope !== 'Namespaced' || resources.length === 0) continue;
      const watchers = (index ??= new Watchers(objects)).of(crd);
      if (watchers.length === 0 || watchers.some(({ namespaces }) => !namespaces)) continue;
      const watched = new Set(watchers.flatMap(({ namespaces = [] }) => namespaces));
      const [{ owner }] = watchers;
      const others = watchers.length > 1 ? ` with ${watchers.length - 1} more,` : '';
      const message = `Its operator, ${describeSourced(owner)},${others} watches only ${show([...watched].join(', '))}.`;
      for (const at of resources) {
        const { namespace } = at.object.metadata;
        if (!namespace || watched.has(namespace)) continue;
        const fix = 'Move it to a watched namespace, or have the operator watch this one.';
        yield { at, related: [owner], path: ['metadata', 'namespace'], value: namespace, message, fix };
      }
    }
  },
};

export const operatorGroupConflict: Rule = {
  id: 'operator-group-conflict',
  severity: 'error',
  summary: 'A namespace has two OperatorGroups, which stops every OLM install in it.',
  check: ({ objects }): Problem[] =>
    Array.from(operatorGroupsOf(objects).values()).flatMap(([first, ...others]) =>
      others.map((at) => ({
        at,
        related: [first],
        message: `Its namespace already has ${describeSourced(first)}, and with two, OLM fails every CSV there.`,
        fix: 'Keep one of them.',
      })),
    ),
};

/** OLM and OpenShift come with a group in each of these. */
const STOCK_NAMESPACES: readonly unknown[] = ['operators', 'openshift-operators'];

export const operatorGroupMissing: Rule = {
  id: 'operator-group-missing',
  severity: 'warning',
  summary: 'A CSV, or a Subscription in a namespace that the app creates, has no OperatorGroup beside it.',
  check({ objects }): Problem[] {
    const subscriptions = objects
      .ofKind(SUBSCRIPTION_KIND)
      .filter(({ object }) => objects.find('Namespace', undefined, object.metadata.namespace ?? ''));
    return [...objects.ofKind(CSV_KIND), ...subscriptions]
      .filter(({ object: { metadata } }) => !STOCK_NAMESPACES.includes(metadata.namespace))
      .filter(({ object: { metadata } }) => !operatorGroupsOf(objects).has(metadata.namespace))
      .map((at) => ({
        at,
        message: 'No OperatorGroup here is in its namespace, and without one OLM installs nothing.',
        fix: 'Add one, or use OperatorGroup.fromExisting if the cluster has one already.',
      }));
  },
};

export const installMode: Rule = {
  id: 'install-mode',
  severity: 'error',
  summary: 'The targets of an OperatorGroup call for an install mode that a CSV in its namespace does not support.',
  *check({ objects }): Iterable<Problem> {
    for (const at of objects.ofKind<Csv>(CSV_KIND)) {
      const group = operatorGroupFor(objects, at.object);
      const targets = group && targetsOf(group.object);
      if (!targets) continue;
      const supported = supportedModesOf(at.object);
      const { namespace } = at.object.metadata;
      // Without a namespace of its own yet, any target may turn out to be it.
      const candidates = namespace ? [namespace] : ['', ...targets];
      const lacking = candidates.map((own) => modesFor(targets, own).filter((mode) => !supported.includes(mode)));
      if (lacking.some((missing) => missing.length === 0)) continue;
      yield {
        at,
        related: [group],
        path: ['spec', 'installModes'],
        message: `${describeSourced(group)} targets ${targets.join(', ') || 'all namespaces'}, which needs ${lacking[0].join(' and ')}, and the CSV supports ${supported.join(', ') || 'no mode'}.`,
        fix: "Change the group's targetNamespaces, or support that mode.",
      };
    }
  },
};

type CrdsByName = ReadonlyMap<string | undefined, Sourced<Crd>>;

const INSTALL = ['spec', 'install', 'spec'];
const PENDING = 'OLM makes none for a CSV that is applied directly, and the operator would not start.';

export const csvRequirements: Rule = {
  id: 'csv-requirements',
  severity: 'error',
  summary:
    'A CSV needs a version that its CRD does not serve. An owned CRD, a ServiceAccount or a role that is only absent warns.',
  check(cluster): Problem[] {
    const csvs = cluster.objects.ofKind<Csv>(CSV_KIND);
    const crds = new Map(Array.from(crdsOf(cluster).values(), (crd) => [crd.object.metadata.name, crd]));
    // OLM deletes a CSV that another replaces, so it need not fit the new CRDs.
    const replaced = new Set(csvs.map(({ object }) => `${object.metadata.namespace}/${object.spec?.replaces}`));
    return csvs.flatMap((at) => {
      const { namespace, name } = at.object.metadata;
      const absent = [
        ...missingCrds(at, crds),
        ...missingServiceAccounts(at, cluster.objects),
        ...(['permissions', 'clusterPermissions'] as const).flatMap((field) =>
          missingGrants(at, field, cluster.objects),
        ),
      ];
      return [
        ...(replaced.has(`${namespace}/${name}`) ? [] : unservedVersions(at, crds)),
        ...absent.map((problem): Problem => ({ ...problem, severity: 'warning' })),
      ];
    });
  },
};

/** Of the entries for one CRD, OLM looks only at the last, and at an owned one before a required one. */
function unservedVersions(at: Sourced<Csv>, crds: CrdsByName): Problem[] {
  const entries = (['required', 'owned'] as const).flatMap((list) =>
    recordsIn(at.object.spec?.customresourcedefinitions?.[list]).map(({ name, version }, index) => ({
      name,
      version,
      path: ['spec', 'customresourcedefinitions', list, index, 'version'],
    })),
  );
  return [...new Map(entries.map((entry) => [entry.name, entry])).values()].flatMap(({ name, version, path }) => {
    const crd = crds.get(name);
    const versions = recordsIn(crd?.object.spec?.versions);
    const served = versions.filter((each) => each.served !== false).map((each) => each.name);
    if (!crd || versions.length === 0 || version === undefined || served.includes(version)) return [];
    const message = `${describeSourced(crd)} does not serve this version, so the CSV would stay Pending.`;
    const fix = served.length > 0 ? `Use ${served.join(' or ')}, or serve this version.` : 'Serve this version.';
    return [{ at, related: [crd], path, value: version, message, fix }];
  });
}

/** Required CRDs are left out, as those are another operator's to bring. */
function missingCrds(at: Sourced<Csv>, crds: CrdsByName): Problem[] {
  const owned = recordsIn(at.object.spec?.customresourcedefinitions?.owned).map(({ name }) => name);
  return [...new Set(owned)]
    .filter((name) => !crds.has(name))
    .map((name) => ({
      at,
      path: ['spec', 'customresourcedefinitions', 'owned', owned.indexOf(name), 'name'],
      value: name,
      message: `This CRD is not here. ${PENDING}`,
      fix: 'Add the CRD, unless the cluster has it already.',
    }));
}

function missingServiceAccounts(at: Sourced, objects: ObjectSet): Problem[] {
  const entries = [...permissionsOf(at.object, 'permissions'), ...permissionsOf(at.object, 'clusterPermissions')];
  const names = new Set<string>([
    ...entries.map(({ serviceAccountName }) => serviceAccountName || 'default'),
    ...podTemplatesOf(at.object).map(({ template }) => serviceAccountOf(template.spec)),
  ]);
  return [...names]
    .filter((name) => name !== 'default' && !objects.find('ServiceAccount', at.object.metadata.namespace, name))
    .map((name) => ({
      at,
      path: INSTALL,
      message: `The ServiceAccount ${name} is not here. ${PENDING}`,
      fix: "Add it in the CSV's namespace, unless the cluster has it already.",
    }));
}

function missingGrants(at: Sourced, field: PermissionList, objects: ObjectSet): Problem[] {
  const { namespace } = at.object.metadata;
  const isNamespaced = field === 'permissions';
  return permissionsOf(at.object, field).flatMap(({ serviceAccountName, rules }, index) => {
    const grants = grantsTo(objects, namespace, serviceAccountName).filter(
      (grant) => grant.namespace === undefined || (isNamespaced && grant.namespace === (namespace ?? '')),
    );
    // A role that is not here may allow anything.
    if (grants.some((grant) => !grant.rules)) return [];
    const held = grants.map(accessThrough);
    const [lacking, ...more] = rulesFor(accessIn(rules).filter((access) => !held.some((set) => set.covers(access))));
    if (!lacking) return [];
    const role = isNamespaced ? 'Role' : 'ClusterRole';
    return [
      {
        at,
        path: [...INSTALL, field, index],
        message: `No role here gives ${serviceAccountName} ${describeRule(lacking)}${more.length > 0 ? ', and more' : ''}. ${PENDING}`,
        fix: `Add a ${role} with these rules and a ${role}Binding, unless the cluster has them already.`,
      },
    ];
  });
}
