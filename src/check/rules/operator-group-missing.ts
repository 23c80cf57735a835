import { CSV_KIND, SUBSCRIPTION_KIND } from '../../manifest/olm';
import { operatorGroupsOf } from '../operator-groups';
import { Problem, Rule } from '../rule';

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
