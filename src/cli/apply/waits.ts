import { describeObject, groupKindOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND, heldCsvOf, SUBSCRIPTION_KIND } from '../../core/kube/olm';
import { ExitCode } from '../command';
import { referencesToDeployments, whyNotRunning } from './csv-deployments';
import { Handover } from './csv-plan';
import { LiveObjects, readLive } from './live';
import type { Plan } from './plan';
import { Issue, Session } from './session';
import { Unready, whyUnready } from './status';
import { asIssue, Subscriptions } from './subscriptions';
import { Webhooks } from './webhooks';

/** How long `--no-wait` gives OLM to make the InstallPlan that we have to approve, or to begin a handover. */
const SECONDS_FOR_OLM = 5;

/** All that a run waits for, other than the server's taking an object. */
export class Waits {
  public readonly webhooks: Webhooks;
  private readonly subscriptions: Subscriptions;
  private operatorsBefore = new LiveObjects([]);

  constructor(
    private readonly session: Session,
    private readonly plan: Plan,
  ) {
    this.webhooks = new Webhooks(plan.input, session.served);
    this.subscriptions = new Subscriptions(session, plan.input.ordinary(SUBSCRIPTION_KIND), plan.live);
  }

  /** Reads the Deployments of the CSVs before they are edited, so that a wait can tell the old from the new. */
  public async noteOperators(): Promise<void> {
    const csvs = this.plan.input.ordinary(CSV_KIND).flatMap((csv) => this.plan.live.get(csv) ?? []);
    const references = csvs.flatMap(referencesToDeployments);
    const live = await readLive(this.session, references);
    this.operatorsBefore = new LiveObjects([...csvs, ...references.flatMap((it) => live.get(it) ?? [])]);
  }

  /** Returns the old CSVs that OLM is still replacing, which only a run that does not wait can leave. */
  public async untilHandedOver(handovers: readonly Handover[]): Promise<KubeObject[]> {
    const { session } = this;
    const { wait, timeoutSeconds } = session.options;
    if (wait) await this.untilReady(handovers.map(({ to }) => to));
    const old = handovers.map(({ from }) => from).filter(({ status }) => status?.phase);
    let live = new LiveObjects([]);
    await session.poll(Math.min(SECONDS_FOR_OLM, timeoutSeconds), async () => {
      live = await readLive(session, old);
      const left = old.filter((csv) => (wait ? live.get(csv) : live.get(csv)?.status?.phase === 'Succeeded'));
      return left.map((object) => ({ object, reason: 'OLM has not replaced it yet' }));
    });
    return wait ? [] : old.filter((csv) => live.get(csv)?.status?.phase === 'Replacing');
  }

  /** Waits for CRDs, rollouts, CSVs and what Subscriptions install. Other kinds count as ready. */
  public untilReady(objects: readonly KubeObject[]): Promise<void> {
    return this.session.waitFor(this.lookAt(objects));
  }

  /** As `untilReady`, where the end of the time is no failure. */
  public async giveTime(seconds: number, objects: readonly KubeObject[]): Promise<void> {
    await this.session.poll(seconds, this.lookAt(objects));
  }

  /** Approves what can be approved soon, for a run that does not wait for CSVs. */
  public async approveBriefly(): Promise<void> {
    const { session } = this;
    if (!this.plan.input.ordinary(SUBSCRIPTION_KIND).some(heldCsvOf)) return;
    const seconds = Math.min(SECONDS_FOR_OLM, session.options.timeoutSeconds);
    const left = await session.poll(seconds, async () => {
      const installations = await this.subscriptions.advance();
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
    const installations = await this.subscriptions.advance();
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

  private lookAt(objects: readonly KubeObject[]): () => Promise<Issue[]> {
    const subscribes = objects.some((object) => groupKindOf(object) === SUBSCRIPTION_KIND);
    let pending = objects.filter((object) => groupKindOf(object) !== SUBSCRIPTION_KIND);
    return async () => {
      const installations = subscribes ? await this.subscriptions.advance() : [];
      const issues = await this.unreadyAmong(pending);
      pending = issues.map(({ object }) => object);
      return [...issues, ...installations.flatMap(asIssue)];
    };
  }

  private async unreadyAmong(objects: readonly KubeObject[]): Promise<Issue[]> {
    const live = await readLive(this.session, objects);
    const csvs = objects.flatMap((object) => (groupKindOf(object) === CSV_KIND && live.get(object)) || []);
    const succeeded = csvs.filter((csv) => !whyUnready(csv));
    const deployments = await readLive(this.session, succeeded.flatMap(referencesToDeployments));
    const whyNot = (current: KubeObject): Unready | undefined =>
      succeeded.includes(current) ? whyNotRunning(current, deployments, this.operatorsBefore) : whyUnready(current);
    const issues = objects.flatMap((object) => {
      const current = live.get(object);
      const unready = current ? whyNot(current) : { reason: 'something has deleted it', isFinal: true };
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
