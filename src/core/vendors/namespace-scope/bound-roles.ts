import { Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { CSV_KIND } from '../../kube/olm';
import { podTemplatesOf, serviceAccountOf } from '../../kube/pods';
import { ROLE_BINDING_KIND, ROLE_KIND } from '../../kube/rbac';
import { Binding, PolicyRule } from '../../kube/types';
import { groupBy, oncePer } from '../../util/collections';
import { recordsIn } from '../../util/json';
import { certificateRoles } from './projection';
import { namespaceOf, otherMembers, Scope, scopesIn } from './scopes';

/** A RoleBinding in a scope's home, seen from one ServiceAccount of that home. */
interface AccountBinding {
  readonly binding: Sourced<Binding>;
  readonly account: string;
  readonly subjectIndex: number;
  /** The operator sees a subject only if it spells out its namespace. */
  readonly isSeen: boolean;
}

/** A Role that a scope copies into its members for one account. */
export interface ProjectedRole {
  readonly name: string;
  readonly account: string;
  /** The Role, or the CSV for which OLM makes it. Undefined when it is not among the objects. */
  readonly source?: Sourced;
  readonly rules: readonly PolicyRule[];
}

const bindingsByAccount = oncePer((objects: ObjectSet) => {
  const all = objects.ofKind<Binding>(ROLE_BINDING_KIND).flatMap((binding) =>
    recordsIn(binding.object.subjects).flatMap(({ kind, name, namespace }, subjectIndex): AccountBinding[] => {
      const isLocal = kind === 'ServiceAccount' && (!namespace || namespace === namespaceOf(binding));
      return isLocal ? [{ binding, account: name, subjectIndex, isSeen: Boolean(namespace) }] : [];
    }),
  );
  return groupBy(all, ({ binding, account }) => `${namespaceOf(binding)}/${account}`);
});

const olmRolesByAccount = oncePer((objects: ObjectSet) => {
  const all = objects.ofKind(CSV_KIND).flatMap((source) =>
    certificateRoles(source.object).flatMap(({ deployment, name, rules }) =>
      podTemplatesOf(source.object)
        .filter((pod) => pod.name === deployment)
        .map(({ template }) => ({ name, rules, source, account: serviceAccountOf(template.spec) })),
    ),
  );
  return groupBy(all, ({ source, account }) => `${namespaceOf(source)}/${account}`);
});

/** The scopes that have a member to copy Roles into. */
export function projectingScopes(objects: ObjectSet): Scope[] {
  return scopesIn(objects).filter((scope) => otherMembers(scope).length > 0);
}

export function bindingsOf(objects: ObjectSet, { home, accounts }: Scope): AccountBinding[] {
  return [...accounts].flatMap((account) => bindingsByAccount(objects).get(`${home}/${account}`) ?? []);
}

export function projectedRoles(objects: ObjectSet, scope: Scope): ProjectedRole[] {
  const written = bindingsOf(objects, scope)
    .filter(({ binding, isSeen }) => isSeen && binding.object.roleRef?.kind === 'Role')
    .map(({ binding, account }) => {
      const name = String(binding.object.roleRef!.name);
      const source = objects.find(ROLE_KIND, scope.home, name);
      return { name, account, source, rules: recordsIn(source?.object.rules) };
    });
  return [
    ...written,
    ...[...scope.accounts].flatMap((account) => olmRolesByAccount(objects).get(`${scope.home}/${account}`) ?? []),
  ];
}

/** Each Role among the objects that some scope copies, once. */
export function writtenRoles(objects: ObjectSet): { role: Sourced; scope: Scope }[] {
  const scopeOf = new Map<Sourced, Scope>();
  for (const scope of projectingScopes(objects)) {
    for (const { source } of projectedRoles(objects, scope)) {
      if (source?.object.kind === 'Role') scopeOf.set(source, scope);
    }
  }
  return Array.from(scopeOf, ([role, scope]) => ({ role, scope }));
}
