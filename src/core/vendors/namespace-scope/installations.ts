import { accessThrough, Grant, grantsTo } from '../../check/grants';
import { Access } from '../../kube/access';
import { Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { SUBSCRIPTION_KIND } from '../../kube/olm';
import { groupBy, oncePer } from '../../util/collections';
import { OPERATOR_NAME } from './names';
import { namespaceOf } from './scopes';

/** The Deployment, CSV or Subscription that installs the scope operator, by its namespace. */
export const installationsIn = oncePer((objects: ObjectSet): Map<string, Sourced> => {
  const subscribed = objects.ofKind(SUBSCRIPTION_KIND).filter(({ object }) => object.spec?.name === OPERATOR_NAME);
  const running = objects.pods.filter(({ name }) => name === OPERATOR_NAME).map(({ owner }) => owner);
  return new Map([...subscribed, ...running].map((entry) => [namespaceOf(entry), entry]));
});

const grantsByHome = oncePer((_: ObjectSet) => new Map<string, Map<string | undefined, Grant[]>>());

/** Which of `needed` the scope operator of `home` lacks in a namespace. None if it holds a role that is not among the objects. */
export function accessLacking(
  objects: ObjectSet,
  home: string,
  namespace: string,
  needed: readonly Access[],
): Access[] {
  const known = grantsByHome(objects);
  if (!known.has(home)) {
    known.set(
      home,
      groupBy(grantsTo(objects, home, OPERATOR_NAME), (grant) => grant.namespace),
    );
  }
  const grants = [namespace, undefined].flatMap((where) => known.get(home)!.get(where) ?? []);
  return needed.filter((access) => !grants.some((grant) => !grant.rules || accessThrough(grant).covers(access)));
}
