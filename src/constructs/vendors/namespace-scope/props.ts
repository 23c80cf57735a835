import type { k8s } from 'cdk8s-plus-27';
import { Subscription } from '../../olm/subscription';
import { Operator } from '../../operator';
import { NamespaceScopeOperator } from './operator';

/** A set of namespaces, and the operators that are to watch them. */
export interface NamespaceScopeProps {
  /** The operator that keeps this scope. The scope, and every operator that it steers, is in its namespace. */
  readonly operator: NamespaceScopeOperator;

  /**
   * The namespaces to watch. The operator's own is added. They are not created.
   *
   * @default - only the operator's own, until `addMembers` is called
   */
  readonly namespaceMembers?: string[];

  /**
   * The operators to steer. Each must watch only its own namespace. A `Subscription` needs `serviceAccountNames`,
   * `podLabels` (unless `csvInjector` is on), and `projectedRules` or `fullGrant` here.
   *
   * @default - none, until `addOperators` is called
   */
  readonly managedOperators?: (Operator | Subscription)[];

  /**
   * The name of the NamespaceScope.
   *
   * @default - the construct's id
   */
  readonly name?: string;

  /**
   * The ConfigMap in which IBM's operator lists the members, and from which `WATCH_NAMESPACE` is read.
   *
   * @default - the construct's id
   */
  readonly configmapName?: string;

  /**
   * The labels by which pods are restarted when the members change. Each `Operator` is given them; the pods of a
   * `Subscription` must have them already. Any pod that has them gets access to the members.
   *
   * @default - `namespace-scope: <name>`; for a scope of Subscriptions, the `podLabels` that they have in common
   */
  readonly restartLabels?: Record<string, string>;

  /**
   * Accepts IBM's licence. The operator works without it, and logs that it was not accepted.
   *
   * @default false
   */
  readonly acceptLicense?: boolean;

  /**
   * Further ServiceAccounts whose Roles are projected into the members. Give their rules as `projectedRules`.
   *
   * @default - only those of the managed operators
   */
  readonly serviceAccountMembers?: string[];

  /**
   * Rules to be projected that cannot be known at synth, such as the `permissions` in a Subscription's CSV.
   * They give no access to a steered operator; they are added to the grant that lets IBM's operator copy them.
   *
   * @default - only the rules of each managed `Operator`
   */
  readonly projectedRules?: k8s.PolicyRule[];

  /**
   * Gives IBM's operator what IBM's own script does: the eight standard verbs on everything in each member.
   *
   * @default - the smallest grant that works
   */
  readonly fullGrant?: boolean;

  /**
   * Turns on upstream's injector, which puts the restart labels on the pods of Subscriptions. Only one scope in a
   * namespace may have it.
   *
   * @default false
   */
  readonly csvInjector?: boolean;

  /**
   * Lets a pass go on without a Role that cannot be projected.
   *
   * @default - one such Role stops the pass, and the ConfigMap is not written
   */
  readonly allowSubsetProjection?: boolean;
}
