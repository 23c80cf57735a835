import { accessIn, describeRule, rulesFor } from '../../manifest/access';
import { recordsIn } from '../../manifest/json';
import { JsonObject, Sourced } from '../../manifest/object';
import { ObjectSet } from '../../manifest/object-set';
import { podTemplatesOf } from '../../manifest/pods';
import { crdsOf } from '../custom-resources';
import { accessThrough, grantsTo, serviceAccountOf } from '../grants';
import { CSV_KIND } from '../operator-groups';
import { Problem, Rule } from '../rule';

const INSTALL = ['spec', 'install', 'spec'];
const PENDING = 'OLM makes none for a CSV that is applied directly, and the operator would not start.';

export const csvRequirements: Rule = {
  id: 'csv-requirements',
  severity: 'warning',
  summary:
    'A CSV that is applied directly lacks an owned CRD, a ServiceAccount, or the roles that its permissions ask for.',
  check(cluster): Problem[] {
    const csvs = cluster.objects.ofKind(CSV_KIND);
    const crdNames = new Set(Array.from(crdsOf(cluster).values(), ({ object }) => object.metadata.name));
    return csvs.flatMap((at) => [
      ...missingCrds(at, crdNames),
      ...missingServiceAccounts(at, cluster.objects),
      ...['permissions', 'clusterPermissions'].flatMap((field) => missingGrants(at, field, cluster.objects)),
    ]);
  },
};

/** Required CRDs are left out, as those are another operator's to bring. */
function missingCrds(at: Sourced, crdNames: ReadonlySet<unknown>): Problem[] {
  const owned = recordsIn(at.object.spec?.customresourcedefinitions?.owned).map(({ name }) => name);
  return [...new Set(owned)]
    .filter((name) => !crdNames.has(name))
    .map((name) => ({
      at,
      path: ['spec', 'customresourcedefinitions', 'owned', owned.indexOf(name), 'name'],
      value: name,
      message: `This CRD is not here. ${PENDING}`,
      fix: 'Add the CRD, unless the cluster has it already.',
    }));
}

function missingServiceAccounts(at: Sourced, objects: ObjectSet): Problem[] {
  const entries = [...permissionsOf(at, 'permissions'), ...permissionsOf(at, 'clusterPermissions')];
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

function missingGrants(at: Sourced, field: string, objects: ObjectSet): Problem[] {
  const { namespace } = at.object.metadata;
  const isNamespaced = field === 'permissions';
  return permissionsOf(at, field).flatMap(({ serviceAccountName, rules }, index) => {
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

function permissionsOf({ object }: Sourced, field: string): JsonObject[] {
  return recordsIn(object.spec?.install?.spec?.[field]);
}
