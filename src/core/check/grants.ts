import { accessIn, AccessSet } from '../kube/access';
import { ObjectSet } from '../kube/object-set';
import { bindingsIn } from '../kube/rbac';
import { PolicyRule } from '../kube/types';
import { addToGroup, oncePer } from '../util/collections';
import { recordsIn } from '../util/json';

/** What one binding gives. */
export interface Grant {
  /** Absent when the grant holds in every namespace. */
  readonly namespace?: string;
  /** Absent when the role is not among the objects, or is put together on the cluster. */
  readonly rules?: readonly PolicyRule[];
}

const grantsBySubject = oncePer((objects: ObjectSet): Map<string, Grant[]> => {
  const grants = new Map<string, Grant[]>();
  for (const { object, bound } of bindingsIn(objects)) {
    const namespace = object.kind === 'RoleBinding' ? (object.metadata.namespace ?? '') : undefined;
    const grant = { namespace, rules: bound && !bound.aggregationRule ? recordsIn(bound.rules) : undefined };
    for (const subject of recordsIn(object.subjects)) {
      const key =
        subject.kind === 'ServiceAccount' ? userName(subject.namespace ?? namespace, subject.name) : subject.name;
      addToGroup(grants, key, grant);
    }
  }
  return grants;
});

function userName(namespace: string | undefined, serviceAccount: string): string {
  return `system:serviceaccount:${namespace ?? ''}:${serviceAccount}`;
}

/** The grants that reach a ServiceAccount, by its name or through its groups. */
export function grantsTo(objects: ObjectSet, namespace: string | undefined, serviceAccount: string): Grant[] {
  const groups = [`system:serviceaccounts:${namespace}`, 'system:serviceaccounts', 'system:authenticated'];
  return [userName(namespace, serviceAccount), ...groups].flatMap((key) => grantsBySubject(objects).get(key) ?? []);
}

/** All that a grant's role allows, as far as that is known. */
export const accessThrough = oncePer(({ rules }: Grant): AccessSet => new AccessSet(accessIn(rules)));
