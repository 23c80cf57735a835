import { describeObject, groupKindOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND, heldCsvOf, INSTALL_PLAN_KIND, OLM_GROUP, SUBSCRIPTION_KIND } from '../../core/kube/olm';
import { compareVersions, isVersion } from '../../core/operator/version-range';
import { groupBy } from '../../core/util/collections';
import { JsonObject, recordsIn } from '../../core/util/json';
import { ExitCode } from '../command';
import { mayChange } from './changes';
import { referencesToDeployments, whyNotConfigured } from './csv-deployments';
import { listLive, LiveObjects, readLive } from './live';
import { Issue, Session } from './session';
import { StaleResolutions } from './stale-resolution';
import { whyUnready } from './status';

/** A Subscription has no observedGeneration, so a failure counts once OLM has had this long to take it back. */
const SECONDS_TO_BELIEVE_FAILURE = 10;
/** For the same reason, an edited one counts as ready only after this long. */
const SECONDS_TO_SEE_EDIT = 3;

/** How far OLM has come with one Subscription. */
export interface Installation {
  readonly subscription: KubeObject;
  readonly csv?: KubeObject;
  /** Undefined once the CSV has succeeded. */
  readonly unready?: string;
  /** It is held at a version, and the plan for that version is not approved yet. */
  readonly needsApproval: boolean;
}

/** The Subscriptions and InstallPlans of one namespace at one moment. */
interface Snapshot {
  readonly plans: readonly KubeObject[];
  readonly csvs: LiveObjects;
  /** The CSVs that an approved plan may hold. */
  readonly allowed: ReadonlySet<string | undefined>;
  /** Whether someone else's Subscription asks that the plans here be approved by hand. */
  readonly isGuarded: boolean;
}

/** Approves the plans that the input's Subscriptions are waiting on, and follows what OLM makes of them. */
export class Subscriptions {
  private readonly failingSince = new Map<KubeObject, number>();
  private readonly stale: StaleResolutions;
  private firstLook?: number;

  /** @param before the Subscriptions when the run began */
  constructor(
    private readonly session: Session,
    private readonly all: readonly KubeObject[],
    private readonly before: LiveObjects,
  ) {
    this.stale = new StaleResolutions(session);
  }

  /** Throws at a Subscription that has failed. */
  public async advance(): Promise<Installation[]> {
    const { session } = this;
    const installations: Installation[] = [];
    this.firstLook ??= performance.now();
    for (const [namespace, ours] of groupBy(this.all, ({ metadata }) => metadata.namespace!)) {
      const live = await listLive(session, SUBSCRIPTION_KIND, namespace);
      const statusOf = ({ metadata }: KubeObject): JsonObject =>
        live.find((it) => it.metadata.name === metadata.name)?.status ?? {};
      const names = ours.flatMap((it) => [wantedCsvOf(it, statusOf(it)), statusOf(it).installedCSV]);
      const references = [...new Set(names)].flatMap((name) => this.csvReference(namespace, name) ?? []);
      const [csvs, plans] = await Promise.all([
        readLive(session, references),
        listLive(session, INSTALL_PLAN_KIND, namespace),
      ]);
      const automatic = live.filter((it) => !isManual(it)).map(({ status }) => status?.currentCSV);
      const allowed = new Set([...ours.map((it) => nextStepOf(it, statusOf(it))), ...automatic]);
      const isGuarded = live.some((it) => isManual(it) && !ours.some((own) => own.metadata.name === it.metadata.name));
      for (const subscription of ours) {
        installations.push(
          await this.follow(subscription, statusOf(subscription), { plans, csvs, allowed, isGuarded }),
        );
      }
    }
    return installations;
  }

  private async follow(subscription: KubeObject, status: JsonObject, snapshot: Snapshot): Promise<Installation> {
    const csvNamed = (name: string | undefined): KubeObject | undefined => {
      const reference = this.csvReference(subscription.metadata.namespace!, name);
      return reference && snapshot.csvs.get(reference);
    };
    const held = heldCsvOf(subscription);
    const csv = csvNamed(wantedCsvOf(subscription, status));
    const step = nextStepOf(subscription, status);
    const installed = csvNamed(status.installedCSV);
    // A plan makes the CSV first, and may fail after that.
    const planFailed = conditionOf(status, 'InstallPlanFailed') && status.currentCSV === csv?.metadata.name;
    const awaited = csv && !whyUnready(csv) && !planFailed ? undefined : (csv?.metadata.name ?? step);
    const failure = failureOf(status, snapshot.plans, awaited) ?? (held && !csv ? wrongWay(held, status) : undefined);
    const mayPass = failure !== undefined && (await this.stale.mayPass(subscription, failure));
    await this.believe(subscription, mayPass ? undefined : failure);

    let obstacle: string | undefined;
    if (held && !csv) {
      // OLM replaces only a CSV that has succeeded, so each step waits for the one before. The first may be the cure.
      const isMidway = installed && status.installedCSV !== this.before.get(subscription)?.status?.installedCSV;
      obstacle = (isMidway ? whyCsvUnready(installed) : undefined) ?? (await this.approve(step!, snapshot));
      if (step !== held) obstacle ??= `OLM is installing ${step}, on the way to ${held}`;
    } else if (!csv && step && !isManual(subscription) && !snapshot.isGuarded) {
      // A plan from the time when it was held stays manual.
      if (snapshot.plans.some((plan) => !plan.spec.approved && csvsOf(plan).includes(step))) {
        obstacle = await this.approve(step, snapshot);
      }
    }
    const trouble = conditionOf(status, 'ResolutionFailed', 'BundleUnpackFailed', 'CatalogSourcesUnhealthy')?.message;
    const unready =
      (mayPass && csv ? whyCsvUnready(csv) : undefined) ??
      failure ??
      (csv ? await this.whyUnsettled(subscription, csv) : (trouble ?? obstacle ?? 'OLM has not made its CSV yet'));
    return { subscription, csv, unready, needsApproval: obstacle !== undefined };
  }

  private async believe(subscription: KubeObject, failure: string | undefined): Promise<void> {
    if (!failure || (await this.isCatalogStarting(subscription))) {
      this.failingSince.delete(subscription);
      return;
    }
    if (!this.failingSince.has(subscription)) this.failingSince.set(subscription, performance.now());
    if (performance.now() - this.failingSince.get(subscription)! < SECONDS_TO_BELIEVE_FAILURE * 1000) return;
    throw this.session.failure('OLM cannot install:', [{ object: subscription, reason: failure }], ExitCode.FAILED);
  }

  /** Resolution fails until the pod of a new catalog answers. */
  private async isCatalogStarting({ spec }: KubeObject): Promise<boolean> {
    const isSource = (object: KubeObject): boolean =>
      groupKindOf(object) === `CatalogSource.${OLM_GROUP}` &&
      object.metadata.name === spec?.source &&
      object.metadata.namespace === spec?.sourceNamespace;
    const source = [...this.session.origins.keys()].find(isSource);
    const state = source && (await readLive(this.session, [source])).get(source)?.status?.connectionState;
    return state !== undefined && state.lastObservedState !== 'READY';
  }

  private async whyUnsettled(subscription: KubeObject, csv: KubeObject): Promise<string | undefined> {
    const unready = whyCsvUnready(csv);
    if (unready) return unready;
    const earlier = this.before.get(subscription);
    if (
      earlier &&
      mayChange(subscription, earlier) &&
      performance.now() - this.firstLook! < SECONDS_TO_SEE_EDIT * 1000
    ) {
      return 'OLM may not have seen this change yet';
    }
    const references = subscription.spec?.config ? referencesToDeployments(csv) : [];
    const live = await readLive(this.session, references);
    return whyNotConfigured(
      subscription,
      references.flatMap((reference) => live.get(reference) ?? []),
    );
  }

  /** Returns what stands in the way, if anything does. */
  private async approve(name: string, { plans, allowed }: Snapshot): Promise<string | undefined> {
    const { session } = this;
    const open = plans.filter(({ status }) => status?.phase !== 'Complete' && status?.phase !== 'Failed');
    const candidates = newestFirst(open.filter((plan) => csvsOf(plan).includes(name)));
    const plan = candidates.find((it) => csvsOf(it).every((each) => allowed.has(each))) ?? candidates[0];
    if (!plan) {
      const offered = open.filter(({ spec }) => !spec.approved).flatMap(csvsOf);
      return `no InstallPlan is for ${name}${offered.length > 0 ? `; OLM offers ${offered.join(', ')}` : ' yet'}`;
    }
    if (plan.spec.approved) return undefined;
    const others = csvsOf(plan).filter((each) => !allowed.has(each));
    if (others.length > 0) {
      return `${describeObject(plan)} would also install ${others.join(', ')}. If you want that, approve it by hand`;
    }
    await session.beforeWrite();
    const argv = ['patch', '--type=merge', '--patch={"spec":{"approved":true}}'];
    await session.kubectl.output(`approve ${describeObject(plan)}`, argv, [session.served.referenceTo(plan)!]);
    plan.spec.approved = true;
    session.progress(`approved ${describeObject(plan)} for ${name}`);
    return undefined;
  }

  private csvReference(namespace: string, name: string | undefined): KubeObject | undefined {
    return name ? this.session.served.reference(CSV_KIND, namespace, name) : undefined;
  }
}

export function asIssue({ subscription, unready }: Installation): Issue[] {
  return unready ? [{ object: subscription, reason: unready }] : [];
}

function isManual({ spec }: KubeObject): boolean {
  return spec?.installPlanApproval === 'Manual';
}

function wantedCsvOf(subscription: KubeObject, status: JsonObject): string | undefined {
  const running = isManual(subscription) && status.installedCSV;
  return heldCsvOf(subscription) ?? (running || status.currentCSV || status.installedCSV);
}

/** The CSV to install next. OLM offers one edge at a time, and ignores `startingCSV` after the first install. */
function nextStepOf(subscription: KubeObject, { installedCSV, currentCSV }: JsonObject): string | undefined {
  const held = heldCsvOf(subscription);
  if (!held) return isManual(subscription) ? undefined : currentCSV;
  return installedCSV && isBefore(installedCSV, currentCSV) && isBefore(currentCSV, held) ? currentCSV : held;
}

/** Why no walk along the catalog's edges ends at the held CSV. */
function wrongWay(held: string, { installedCSV, currentCSV }: JsonObject): string | undefined {
  if (!installedCSV) return undefined;
  if (isBefore(held, installedCSV)) {
    return `${installedCSV} is installed, and OLM does not go back to ${held}. Raise the version, or delete the Subscription and that CSV first.`;
  }
  if (!isBefore(held, currentCSV)) return undefined;
  return `the catalog's edge from ${installedCSV} leads to ${currentCSV}, past ${held}. Hold it at one of those two.`;
}

/** By the versions in the names of two CSVs. False where one has none. */
function isBefore(...names: [string | undefined, string | undefined]): boolean {
  const [left, right] = names.map((name) => /[.-]v?(\d+\.\d+\.\d+.*)$/.exec(name ?? '')?.[1]);
  return isVersion(left) && isVersion(right) && compareVersions(left, right) < 0;
}

/** @param awaited the CSV that is still to come, if one is */
function failureOf(status: JsonObject, plans: readonly KubeObject[], awaited: string | undefined): string | undefined {
  const resolution = conditionOf(status, 'ResolutionFailed');
  // This reason stands for a catalog that does not answer, and OLM tries again.
  if (resolution && resolution.reason !== 'ErrorPreventedResolution') return describeCondition(resolution);
  if (!awaited) return undefined;
  const [plan] = newestFirst(plans.filter((it) => csvsOf(it).includes(awaited)));
  if (plan?.status?.phase === 'Failed') {
    const cause = recordsIn(plan.status.conditions).find((it) => it.status === 'False')?.message ?? plan.status.message;
    return `${describeObject(plan)} has failed: ${cause}\nOLM does not try it again. Mend the cause, then delete the Subscription and run again.`;
  }
  const failed = conditionOf(status, 'InstallPlanFailed', 'BundleUnpackFailed');
  return failed && describeCondition(failed);
}

function conditionOf(status: JsonObject, ...types: readonly string[]): JsonObject | undefined {
  const conditions = recordsIn(status.conditions).filter((it) => it.status === 'True');
  return types.map((type) => conditions.find((it) => it.type === type)).find(Boolean);
}

function describeCondition({ type, reason, message }: JsonObject): string {
  return [type, reason, message].filter(Boolean).join(': ');
}

function csvsOf(plan: KubeObject): string[] {
  return plan.spec.clusterServiceVersionNames ?? [];
}

function newestFirst(plans: KubeObject[]): KubeObject[] {
  return plans.sort((left, right) => (right.spec.generation ?? 0) - (left.spec.generation ?? 0));
}

function whyCsvUnready(csv: KubeObject): string | undefined {
  const unready = whyUnready(csv);
  return unready && `${describeObject(csv)}: ${unready.reason}`;
}
