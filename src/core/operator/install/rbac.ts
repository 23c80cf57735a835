import { KubeObject, Sourced } from '../../kube/object';
import { grant, role, serviceAccount } from '../../kube/rbac';
import { Binding, PolicyRule, Role, Subject } from '../../kube/types';
import { recordsIn } from '../../util/json';
import {
  accountOfDeployment,
  generated,
  mainDeploymentOf,
  OperatorModel,
  PermissionList,
  permissionsOf,
} from '../model';
import { Relocation, serviceAccountsOf } from './relocate';
import { Target, watchesAsShipped } from './target';

/** OLM adds this when it spreads `permissions` to all namespaces, so a published operator may count on it. */
const READ_NAMESPACES = { apiGroups: [''], resources: ['namespaces'], verbs: ['get', 'list', 'watch'] };

/**
 * The accounts, roles and bindings of an operator, which are the same for either install.
 * What lies outside its namespace is named `<name>.<namespace>`, so that two installs never collide.
 */
export function accessObjects(model: OperatorModel, target: Target, relocation: Relocation): Sourced[] {
  const { serviceAccounts = [], permissions = [], clusterPermissions = [] } = model.shipped ?? {};
  const present = new Set(
    [...model.objects, ...serviceAccounts].map(({ object }) => `${object.kind}/${object.metadata.name}`),
  );
  const accounts = serviceAccountsOf(model.csv)
    .filter((name) => name !== 'default' && !present.has(`ServiceAccount/${name}`))
    .map((name) => serviceAccount(target.namespace, name));
  const grants = [...namespacedGrants(model, target, present), ...clusterGrants(model, target)];
  return [
    ...accounts.map(generated),
    ...relocation.all([...serviceAccounts, ...permissions, ...clusterPermissions]),
    ...grants.map(generated),
  ];
}

function namespacedGrants(model: OperatorModel, target: Target, present: ReadonlySet<string>): KubeObject[] {
  const { namespace, watched } = target;
  const isShipped = model.shipped?.permissions !== undefined;
  const spreads = !watchesAsShipped(model, target) || !isShipped;
  return rulesByAccount(model, 'permissions').flatMap(({ account, name, rules }) => {
    const subject = serviceAccount(namespace, account);
    const qualified = `${name}.${namespace}`;
    const isTaken = present.has(`Role/${name}`) || present.has(`RoleBinding/${name}`);
    const atHome = isShipped ? [] : grant(role(namespace, isTaken ? qualified : name, rules), subject);
    if (!spreads) return atHome;
    if (!watched) {
      const clusterRules = model.imported ? [...rules, READ_NAMESPACES] : rules;
      return [...atHome, ...grant(role(undefined, `${qualified}.all-namespaces`, clusterRules), subject)];
    }
    const others = watched.filter((other) => other !== namespace);
    return [...atHome, ...others.flatMap((other) => grant(role(other, qualified, rules), subject))];
  });
}

function clusterGrants(model: OperatorModel, { namespace }: Target): KubeObject[] {
  if (model.shipped?.clusterPermissions) return [];
  return rulesByAccount(model, 'clusterPermissions').flatMap(({ account, name, rules }) =>
    grant(role(undefined, `${name}.${namespace}`, rules), serviceAccount(namespace, account)),
  );
}

/** The operator's own account has roles of the operator's name; any other has its own name added. */
function rulesByAccount(
  model: OperatorModel,
  list: PermissionList,
): { account: string; name: string; rules: PolicyRule[] }[] {
  const main = accountOfDeployment(mainDeploymentOf(model) ?? {});
  const rules = new Map<string, PolicyRule[]>();
  for (const { serviceAccountName, rules: more } of permissionsOf(model.csv, list)) {
    const account = serviceAccountName || 'default';
    rules.set(account, [...(rules.get(account) ?? []), ...recordsIn(more)]);
  }
  return Array.from(rules, ([account, own]) => ({
    account,
    name: account === main ? model.name : `${model.name}-${account}`,
    rules: own,
  })).filter((entry) => entry.rules.length > 0);
}

/** The rules of the Roles in `namespace` that `objects` bind to any of these accounts there. */
export function rulesBoundTo(
  objects: readonly (Role & Binding)[],
  accounts: readonly string[],
  namespace: string,
): PolicyRule[] {
  const local = objects.filter(({ metadata }) => metadata.namespace === namespace);
  const isOurs = (subject: Subject): boolean =>
    subject.kind === 'ServiceAccount' && subject.namespace === namespace && accounts.includes(subject.name);
  const bound = local
    .filter(
      ({ kind, roleRef, subjects }) =>
        kind === 'RoleBinding' && roleRef?.kind === 'Role' && recordsIn(subjects).some(isOurs),
    )
    .map(({ roleRef }) => roleRef!.name);
  return local
    .filter(({ kind, metadata }) => kind === 'Role' && bound.includes(metadata.name!))
    .flatMap(({ rules }) => recordsIn(rules));
}
