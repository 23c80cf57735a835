import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { propError } from '../../core/util/errors';
import { addObject } from '../app/manifest-object';
import { pathOf } from '../props/diagnostics';
import { dnsLabel, objectName, struct } from '../props/read';
import {
  declareOperatorGroup,
  operatorGroupObject,
  refuseOtherWatch,
  refuseSecondGroup,
  vouchForGroup,
} from './operator-groups';
import { namedNamespace, watchValue } from './read-options';
import { Watch } from './watch';

/** Marks the props that `fromExisting` hands to the constructor. */
const EXISTING = Symbol('existing');

/** An OperatorGroup that the cluster already has. */
export interface ExistingOperatorGroupProps {
  /**
   * The namespace that it is in.
   *
   * @default - the chart's
   */
  readonly namespace?: string;

  /**
   * Its name.
   *
   * @default - the namespace's name
   */
  readonly name?: string;

  /**
   * What it targets. A CSV install that watches anything else is then refused.
   *
   * @default - not known, and not checked
   */
  readonly watch?: Watch;
}

/** An OperatorGroup to write. */
export interface OperatorGroupProps {
  /**
   * The namespace whose operators it governs.
   *
   * @default - the chart's
   */
  readonly namespace?: string;

  /**
   * Its name.
   *
   * @default - the namespace's name
   */
  readonly name?: string;

  /**
   * What every operator that OLM runs in the namespace watches.
   *
   * @default - all namespaces
   */
  readonly watch?: Watch;
}

/**
 * Tells OLM what the operators in a namespace watch. The namespace needs exactly one: a Subscription makes none,
 * and CSV installs make one only if there is no construct of this kind.
 */
export class OperatorGroup extends Construct {
  /** Says that a namespace has a group already, so that CSV installs there make none. Writes nothing. */
  public static fromExisting(scope: Construct, id: string, props: ExistingOperatorGroupProps = {}): OperatorGroup {
    const marked = { ...readProps(pathOf(scope, id), props), [EXISTING]: true };
    return new OperatorGroup(scope, id, marked);
  }

  /** The namespace whose operators it governs. */
  public readonly namespace: string;
  /** Its name. */
  public readonly name: string;
  /** The group, or nothing for one that exists already. */
  public readonly apiObjects: ApiObject[] = [];

  constructor(scope: Construct, id: string, props: OperatorGroupProps = {}) {
    const where = pathOf(scope, id);
    const given = readProps(where, props);
    const exists = EXISTING in props;
    const namespace = namedNamespace(where, scope, given.namespace);
    if (namespace === undefined) throw propError(where, 'namespace', undefined, 'Give it, or give the chart one.');
    const target = { where, namespace, watched: given.watch?._resolve(namespace) };
    const known = exists && !given.watch ? undefined : target;
    refuseSecondGroup(where, scope, namespace);
    if (known) refuseOtherWatch(scope, known);

    super(scope, id);
    this.namespace = namespace;
    this.name = given.name ?? namespace;
    declareOperatorGroup(this, namespace, known);
    if (exists) {
      vouchForGroup(this, namespace);
    } else {
      this.apiObjects.push(addObject(this, operatorGroupObject(target, this.name)));
      this.node.defaultChild = this.apiObjects[0];
    }
  }
}

function readProps(where: string, props: unknown): OperatorGroupProps {
  return struct({ namespace: dnsLabel, name: objectName, watch: watchValue })(where, '', props);
}
