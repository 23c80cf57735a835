import { Construct, IConstruct } from 'constructs';
import { ruleIdFix } from '../../core/check/cluster';
import { InputError, propError } from '../../core/util/errors';
import { VENDORS } from '../../core/vendors';
import { waivers } from './check-pass';
import { clusterMark } from './pass';
import { reshareObjects } from './shared-objects';
import { installRootHook } from './stages';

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

  /** Makes the construct a cluster of its own: its objects are checked against each other, and against no others. */
  public markCluster(): Checks {
    clusterMark.of(this.construct);
    reshareObjects(this.construct);
    return this;
  }
}
