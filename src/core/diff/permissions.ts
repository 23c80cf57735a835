import { Access, accessIn, AccessSet, describeRule, rulesFor } from '../kube/access';
import { describeObject, KubeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { isCsv } from '../kube/olm';
import { bindingsIn, CLUSTER_ROLE_KIND, ROLE_KIND } from '../kube/rbac';
import { PolicyRule, Subject } from '../kube/types';
import { Csv } from '../operator/csv';
import { groupBy } from '../util/collections';
import { compareText, recordsIn } from '../util/json';
import { Pair } from './pairs';
import { NewPermissions } from './plan';

const CLUSTER_WIDE = 'cluster-wide';
const UNBOUND = 'wherever it is bound';

/** Rules that someone holds somewhere. */
interface Grant {
  readonly subject: string;
  readonly scope: string;
  readonly rules?: readonly PolicyRule[];
  /** In place of `rules`, a role that is not among the objects. */
  readonly unknownRole?: string;
}

/** What each subject may do afterwards and could not before, whichever roles carry it. */
export function newPermissions(sets: Pair<ObjectSet>): NewPermissions[] {
  const keyOf = ({ subject, scope }: Grant): string => `${subject}\n${scope}`;
  const [before, after] = [sets.before, sets.after].map((objects) => groupBy(grantsIn(objects), keyOf));
  // A role that is only renamed allows nothing new.
  const goneRoles = [...before].flatMap(([key, grants]) =>
    grants[0].scope === UNBOUND && !after.has(key) ? grants : [],
  );
  const goneAccess = new AccessSet(accessOf(goneRoles));
  return [...after.keys()].sort(compareText).flatMap((key) => {
    const wanted = after.get(key)!;
    const { subject, scope } = wanted[0];
    const held = [...(before.get(key) ?? []), ...(before.get(keyOf({ subject, scope: CLUSTER_WIDE })) ?? [])];
    const heldAccess = scope === UNBOUND && held.length === 0 ? goneAccess : new AccessSet(accessOf(held));
    const heldRoles = new Set(held.map(({ unknownRole }) => unknownRole));
    const roles = new Set(
      wanted.flatMap(({ unknownRole }) => (unknownRole && !heldRoles.has(unknownRole) ? [unknownRole] : [])),
    );
    const grants = [
      ...Array.from(roles, (role) => `all that ${role} allows`).sort(),
      ...rulesFor(accessOf(wanted).filter((access) => !heldAccess.covers(access))).map(describeRule),
    ];
    return grants.length > 0 ? [{ subject, scope, grants }] : [];
  });
}

function accessOf(grants: readonly Grant[]): Access[] {
  return grants.flatMap(({ rules }) => accessIn(rules));
}

function grantsIn(objects: ObjectSet): Grant[] {
  const bindings = bindingsIn(objects);
  const fromBindings = bindings.flatMap(({ object, bound }) => {
    const { kind, name } = object.roleRef ?? {};
    const content = bound && !bound.aggregationRule ? { rules: bound.rules } : { unknownRole: `${kind} ${name}` };
    return recordsIn(object.subjects).map((subject) => ({
      subject: subjectName(subject, object),
      scope: scopeOf(object),
      ...content,
    }));
  });
  const boundRoles = new Set(bindings.map(({ bound }) => bound));
  // A role with no binding here may be bound elsewhere, or aggregated into one that is.
  const unbound = [...objects.ofKind(ROLE_KIND), ...objects.ofKind(CLUSTER_ROLE_KIND)]
    .filter(({ object }) => !boundRoles.has(object))
    .map(({ object }) => ({ subject: describeObject(object), scope: UNBOUND, rules: object.rules }));
  return [
    ...fromBindings,
    ...unbound,
    ...objects.all.flatMap(({ object }) => (isCsv(object) ? csvGrants(object) : [])),
  ];
}

function csvGrants(csv: Csv): Grant[] {
  const { permissions, clusterPermissions } = csv.spec?.install?.spec ?? {};
  const grantsOf = (entries: unknown, scope: string): Grant[] =>
    recordsIn(entries).map(({ serviceAccountName: name, rules }) => ({
      subject: subjectName({ kind: 'ServiceAccount', name }, csv),
      scope,
      rules,
    }));
  return [...grantsOf(permissions, scopeOf(csv)), ...grantsOf(clusterPermissions, CLUSTER_WIDE)];
}

function subjectName({ kind, name, namespace }: Subject, holder: KubeObject): string {
  const home = kind === 'ServiceAccount' ? (namespace ?? holder.metadata.namespace) : undefined;
  return `${kind} ${home ? `${home}/` : ''}${name}`;
}

function scopeOf({ kind, metadata }: KubeObject): string {
  if (kind === 'ClusterRoleBinding') return CLUSTER_WIDE;
  return metadata.namespace ? `in namespace ${metadata.namespace}` : 'in its namespace';
}
