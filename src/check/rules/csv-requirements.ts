import { PermissionList, permissionsOf } from '../../csv/model';
import { accessIn, describeRule, rulesFor } from '../../manifest/access';
import { recordsIn } from '../../manifest/json';
import { Sourced } from '../../manifest/object';
import { ObjectSet } from '../../manifest/object-set';
import { CSV_KIND } from '../../manifest/olm';
import { podTemplatesOf, serviceAccountOf } from '../../manifest/pods';
import { crdsOf } from '../custom-resources';
import { describeSourced } from '../finding';
import { accessThrough, grantsTo } from '../grants';
import { Problem, Rule } from '../rule';

type CrdsByName = ReadonlyMap<string | undefined, Sourced>;

const INSTALL = ['spec', 'install', 'spec'];
const PENDING = 'OLM makes none for a CSV that is applied directly, and the operator would not start.';

export const csvRequirements: Rule = {
  id: 'csv-requirements',
  severity: 'error',
  summary:
    'A CSV needs a version that its CRD does not serve. An owned CRD, a ServiceAccount or a role that is only absent warns.',
  check(cluster): Problem[] {
    const csvs = cluster.objects.ofKind(CSV_KIND);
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
function unservedVersions(at: Sourced, crds: CrdsByName): Problem[] {
  const entries = ['required', 'owned'].flatMap((list) =>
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
function missingCrds(at: Sourced, crds: CrdsByName): Problem[] {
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
