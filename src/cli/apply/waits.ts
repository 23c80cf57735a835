import { describeObject, groupKindOf, KubeObject } from '../../core/kube/object';
import { heldCsvOf, SUBSCRIPTION_KIND } from '../../core/kube/olm';
import { ExitCode } from '../command';
import { Input } from './input';
import { readLive } from './live';
import { Issue, Session } from './session';
import { whyUnready } from './status';
import { advanceSubscriptions, asIssue } from './subscriptions';
import { Webhooks } from './webhooks';

/** How long `--no-wait` gives OLM to make the InstallPlan that we have to approve. */
const SECONDS_FOR_INSTALL_PLAN = 5;

/** All that a run waits for, other than the server's taking an object. */
export class Waits {
  public readonly webhooks: Webhooks;
  private readonly subscriptions: KubeObject[];

  constructor(
    private readonly session: Session,
    input: Input,
  ) {
    this.webhooks = new Webhooks(input, session.served);
    this.subscriptions = input.ofKind(SUBSCRIPTION_KIND);
  }

  /** Waits for CRDs, rollouts, CSVs and what Subscriptions install. Other kinds count as ready. */
  public untilReady(objects: readonly KubeObject[]): Promise<void> {
    const subscribes = objects.some((object) => groupKindOf(object) === SUBSCRIPTION_KIND);
    let pending = objects.filter((object) => groupKindOf(object) !== SUBSCRIPTION_KIND);
    return this.session.waitFor(async () => {
      const installations = await advanceSubscriptions(this.session, subscribes ? this.subscriptions : []);
      const issues = await this.unreadyAmong(pending);
      pending = issues.map(({ object }) => object);
      return [...issues, ...installations.flatMap(asIssue)];
    });
  }

  /** Approves what can be approved soon, for a run that does not wait for CSVs. */
  public async approveBriefly(): Promise<void> {
    const { session } = this;
    const seconds = Math.min(SECONDS_FOR_INSTALL_PLAN, session.options.timeoutSeconds);
    const left = await session.poll(seconds, async () => {
      const installations = await advanceSubscriptions(session, this.subscriptions.filter(heldCsvOf));
      return installations.filter(({ needsApproval }) => needsApproval).flatMap(asIssue);
    });
    if (left.length > 0) session.warn(`no InstallPlan was approved for these. Run again later.\n${session.list(left)}`);
  }

  /** The custom resources that cannot be applied yet, since their CRD or a webhook of theirs is not there. */
  public async heldBack(resources: readonly KubeObject[]): Promise<Issue[]> {
    const { session, webhooks } = this;
    const { wait } = session.options;
    if (resources.some((object) => !session.served.of(object))) await session.served.refresh();
    // OLM makes a CSV before its CRDs, so a kind that is served by now has its CSV among these.
    const installations = await advanceSubscriptions(session, this.subscriptions);
    const backends = new Map(resources.map((object) => [object, wait ? webhooks.backendsFor(object) : []]));
    const unready = await this.unreadyAmong([...new Set([...backends.values()].flat())]);
    const issueOf = new Map(unready.map((issue) => [issue.object, issue]));

    return resources.flatMap((object): Issue[] => {
      if (!session.served.of(object)) {
        const causes = installations.flatMap(asIssue).map((issue) => `; ${describeIssue(issue)}`);
        return [{ object, reason: `the cluster has no CRD for ${groupKindOf(object)} yet${causes.join('')}` }];
      }
      const [backend] = [
        ...backends.get(object)!.flatMap((workload) => issueOf.get(workload) ?? []),
        ...installations.filter(({ csv }) => wait && csv && webhooks.intercepts(csv, object)).flatMap(asIssue),
      ];
      return backend ? [{ object, reason: `its webhook is served by ${describeIssue(backend)}` }] : [];
    });
  }

  private async unreadyAmong(objects: readonly KubeObject[]): Promise<Issue[]> {
    const live = await readLive(this.session, objects);
    const issues = objects.flatMap((object) => {
      const current = live.get(object);
      const unready = current ? whyUnready(current) : { reason: 'something has deleted it', isFinal: true };
      return unready ? [{ object, ...unready }] : [];
    });
    const failed = issues.filter(({ isFinal }) => isFinal);
    if (failed.length > 0) throw this.session.failure('these will not become ready:', failed, ExitCode.FAILED);
    return issues;
  }
}

function describeIssue({ object, reason }: Issue): string {
  return `${describeObject(object)}: ${reason}`;
}
