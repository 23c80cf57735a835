import { describeObject, KubeObject } from '../../core/kube/object';
import { CSV_KIND, heldCsvOf, INSTALL_PLAN_KIND, SUBSCRIPTION_KIND } from '../../core/kube/olm';
import { groupBy } from '../../core/util/collections';
import { recordsIn } from '../../core/util/json';
import { listLive, readLive } from './live';
import { Issue, Session } from './session';
import { whyUnready } from './status';

const BAD_CONDITIONS = ['ResolutionFailed', 'InstallPlanFailed', 'BundleUnpackFailed', 'CatalogSourcesUnhealthy'];

/** How far OLM has come with one Subscription. */
export interface Installation {
  readonly subscription: KubeObject;
  readonly csv?: KubeObject;
  /** Undefined once the CSV has succeeded. */
  readonly unready?: string;
  /** It is held at a version, and the plan for that version is not approved yet. */
  readonly needsApproval: boolean;
}

/** Approves the plans that held Subscriptions are waiting on, and reports on each Subscription. */
export async function advanceSubscriptions(
  session: Session,
  subscriptions: readonly KubeObject[],
): Promise<Installation[]> {
  const installations: Installation[] = [];
  for (const [namespace, ours] of groupBy(subscriptions, ({ metadata }) => metadata.namespace!)) {
    const [live, plans] = await Promise.all([
      listLive(session, SUBSCRIPTION_KIND, namespace),
      ours.some(heldCsvOf) ? listLive(session, INSTALL_PLAN_KIND, namespace) : [],
    ]);
    const states = ours.map((subscription) => {
      const status = live.find(({ metadata }) => metadata.name === subscription.metadata.name)?.status ?? {};
      const isManual = subscription.spec?.installPlanApproval === 'Manual';
      const name =
        heldCsvOf(subscription) ?? ((isManual && status.installedCSV) || status.currentCSV || status.installedCSV);
      return { subscription, status, reference: name && session.served.reference(CSV_KIND, namespace, name) };
    });
    const csvs = await readLive(
      session,
      states.flatMap(({ reference }) => reference || []),
    );
    const allowed = allowedCsvs(ours, live);
    for (const { subscription, status, reference } of states) {
      const csv = reference ? csvs.get(reference) : undefined;
      const held = heldCsvOf(subscription);
      const obstacle = held && !csv ? await approve(session, held, plans, allowed) : undefined;
      const fault = recordsIn(status.conditions).find((it) => BAD_CONDITIONS.includes(it.type) && it.status === 'True');
      const unready = csv ? whyCsvUnready(csv) : (fault?.message ?? obstacle ?? 'OLM has not made its CSV yet');
      installations.push({ subscription, csv, unready, needsApproval: obstacle !== undefined });
    }
  }
  return installations;
}

export function asIssue({ subscription, unready }: Installation): Issue[] {
  return unready ? [{ object: subscription, reason: unready }] : [];
}

function whyCsvUnready(csv: KubeObject): string | undefined {
  const unready = whyUnready(csv);
  return unready && `${describeObject(csv)}: ${unready.reason}`;
}

/** OLM puts all that is due in a namespace into one plan. Beside ours, it may hold only what needs no approval. */
function allowedCsvs(ours: readonly KubeObject[], live: readonly KubeObject[]): Set<string | undefined> {
  const automatic = live.filter(({ spec }) => spec?.installPlanApproval !== 'Manual');
  return new Set([...ours.map(heldCsvOf), ...automatic.map(({ status }) => status?.currentCSV)]);
}

/** Returns what stands in the way, if anything does. */
async function approve(
  session: Session,
  held: string,
  plans: readonly KubeObject[],
  allowed: ReadonlySet<string | undefined>,
): Promise<string | undefined> {
  const csvsOf = (plan: KubeObject): string[] => plan.spec.clusterServiceVersionNames ?? [];
  const open = plans.filter(({ status }) => status?.phase !== 'Complete' && status?.phase !== 'Failed');
  const candidates = open.filter((plan) => csvsOf(plan).includes(held));
  candidates.sort((left, right) => (right.spec.generation ?? 0) - (left.spec.generation ?? 0));
  const plan = candidates.find((it) => csvsOf(it).every((name) => allowed.has(name))) ?? candidates[0];
  if (!plan) {
    const offered = open.filter(({ spec }) => !spec.approved).flatMap(csvsOf);
    return `no InstallPlan is for ${held}${offered.length > 0 ? `; OLM offers ${offered.join(', ')}` : ' yet'}`;
  }
  if (plan.spec.approved) return undefined;
  const others = csvsOf(plan).filter((name) => !allowed.has(name));
  if (others.length > 0) {
    return `${describeObject(plan)} would also install ${others.join(', ')}. If you want that, approve it by hand`;
  }
  const argv = ['patch', '--type=merge', '--patch={"spec":{"approved":true}}'];
  await session.kubectl.output(`approve ${describeObject(plan)}`, argv, [session.served.referenceTo(plan)!]);
  plan.spec.approved = true;
  session.progress(`approved ${describeObject(plan)} for ${held}`);
  return undefined;
}
