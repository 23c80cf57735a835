import { Construct, IConstruct } from 'constructs';
import { ruleIdFix } from '../../core/check/cluster';
import { KUBERNETES_VERSION_FIX, parseKubernetesVersion, readCrds } from '../../core/check/target';
import { DNS_SUBDOMAIN } from '../../core/kube/names';
import { InputError, propError } from '../../core/util/errors';
import { VENDORS } from '../../core/vendors';
import { flag, leadErrors, listOf, satisfying, struct, word } from '../props/read';
import { targets, waivers } from './check-pass';
import { clusterMark } from './pass';
import { reshareObjects } from './shared-objects';
import { installRootHook } from './stages';

/** The cluster that objects are for. */
export interface TargetOptions {
  /**
   * The cluster's version, such as `1.34`. What that version would refuse becomes an error.
   *
   * @default - such findings are warnings
   */
  readonly kubernetes?: string;

  /**
   * Files or folders with CRDs that the cluster has already. Custom resources are checked against them.
   *
   * @default - none
   */
  readonly crds?: string[];

  /**
   * Whether the app's objects are all that the cluster will have, beyond Kubernetes's own, `crds` and `provides`.
   * A reference to anything else is then an error.
   *
   * @default false
   */
  readonly complete?: boolean;

  /**
   * API groups that the cluster has already, such as `cert-manager.io`.
   *
   * @default - none
   */
  readonly provides?: string[];
}

const readTarget = struct({
  kubernetes: satisfying((value) => parseKubernetesVersion(value) !== undefined, KUBERNETES_VERSION_FIX),
  crds: listOf(word),
  complete: flag,
  provides: listOf(satisfying(DNS_SUBDOMAIN.accepts, 'Give an API group with no version, such as "cert-manager.io".')),
});

/** Settings of the checks that run at synth, for one construct and all below it. */
export class Checks {
  /** The settings of a construct. This also turns the checks on in an app that uses nothing else of this library. */
  public static of(construct: IConstruct): Checks {
    if (!Construct.isConstruct(construct)) {
      throw new InputError('Checks.of: the argument is not a construct. Give the app, a chart, or a construct in one.');
    }
    installRootHook(construct);
    return new Checks(construct);
  }

  private constructor(private readonly construct: IConstruct) {}

  /**
   * Silences a rule. Each object on which that silences a finding gets an annotation, which the `check` command honours.
   *
   * @param ruleId the id that a finding shows in brackets, or `*` for every rule
   * @param reason why the finding is acceptable; it becomes the annotation's value
   */
  public waive(ruleId: string, reason: string): Checks {
    const where = `${this.construct.node.path || 'App'}: Checks.waive`;
    const fix = ruleIdFix(ruleId, VENDORS);
    if (fix) throw propError(where, 'ruleId', ruleId, fix);
    if (typeof reason !== 'string' || reason.trim() === '') {
      throw propError(where, 'reason', reason, 'Say why the finding is acceptable.');
    }
    waivers.of(this.construct).set(ruleId, reason);
    return this;
  }

  /**
   * Says which cluster the objects below are for. The nearest target above an object holds, and takes nothing from
   * those further up. A second call on one construct changes only the options that it gives.
   */
  public target(options: TargetOptions): Checks {
    const where = `${this.construct.node.path || 'App'}: Checks.target`;
    const { kubernetes, crds, ...others }: TargetOptions = readTarget(where, '', options);
    const installed = leadErrors(where, () => crds?.flatMap((path) => readCrds(path, 'crds')));
    Object.assign(
      targets.of(this.construct),
      others,
      kubernetes && { kubernetes: parseKubernetesVersion(kubernetes) },
      installed && { crds: installed },
    );
    return this;
  }

  /** Makes the construct a cluster of its own: its objects are checked against each other, and against no others. */
  public markCluster(): Checks {
    clusterMark.of(this.construct);
    reshareObjects(this.construct);
    return this;
  }
}
