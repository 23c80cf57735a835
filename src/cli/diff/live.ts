import { Stored } from '../../core/diff/crd-safety';
import { diffObjects } from '../../core/diff/diff';
import { Forecast, forecast, isUpToDate, succession, withoutBookkeeping } from '../../core/diff/live/forecast';
import { objectChanges, Pair, pairObjects } from '../../core/diff/pairs';
import { Edit, Plan, PlanEntry } from '../../core/diff/plan';
import { Effect } from '../../core/diff/vendor';
import { hookEventsOf } from '../../core/kube/helm-hooks';
import { describeObject, groupKindOf, identityOf, KubeObject } from '../../core/kube/object';
import { ObjectSet } from '../../core/kube/object-set';
import { CSV_KIND, isCsv } from '../../core/kube/olm';
import { DATA_KINDS } from '../../core/kube/phases';
import { isCrd } from '../../core/kube/scope';
import { isBundleFolder } from '../../core/olm/bundle/read';
import { InputError } from '../../core/util/errors';
import { displayName, isFolder } from '../../core/util/files';
import { VENDORS } from '../../core/vendors';
import { readObjects } from '../../core/yaml/read';
import { Input } from '../apply/input';
import { Inventory } from '../apply/inventory';
import { gather, Kubectl, KubectlError } from '../apply/kubectl';
import { planPrune } from '../apply/prune';
import { Issue, Session, shorten } from '../apply/session';
import { Arguments, Output, UsageError } from '../command';
import { readOptions } from '../commands/apply';
import { isForbidden, listAll, readObjectsOn, readStored, rehearse } from './cluster';
import { refusalsAmong } from './refusals';

/** The plan from the cluster to PATH. It only reads, and asks for dry runs. */
export async function compareWithCluster(args: Arguments, output: Output): Promise<Plan> {
  const options = { ...readOptions(args), dryRun: true };
  const [path] = args.positionals;
  if (isFolder(path) && isBundleFolder(path)) {
    throw new UsageError(`${displayName(path)} is a bundle, and --live takes what apply does. Give synth's output.`);
  }
  const entries = readObjects(path);
  if (entries.length === 0) {
    throw new InputError(`${displayName(path)}: there are no objects here. Check the path, or run synth first.`);
  }
  const session = new Session(await Kubectl.inContext(args.value('context')), options, output.err);
  await session.served.refresh();
  return new LiveComparison(session, await Input.place(session, entries)).plan(args.has('olm-v1'));
}

class LiveComparison {
  private readonly before: KubeObject[] = [];
  private readonly after: KubeObject[] = [];
  private readonly known: Effect[] = [];
  private readonly edits: Edit[] = [];
  private readonly notCompared: PlanEntry[] = [];
  private readonly doubts: PlanEntry[] = [];

  constructor(
    private readonly session: Session,
    private readonly input: Input,
  ) {}

  public async plan(olmV1: boolean): Promise<Plan> {
    const { session, input } = this;
    const { wanted, live } = await this.read();
    const pending = wanted.filter((object) => {
      const current = live.get(identityOf(object));
      return session.served.of(object) && !(current && isUpToDate(object, current));
    });
    const rehearsed = await rehearse(session, pending);
    if (rehearsed.failures.some(({ reason }) => isForbidden(reason))) {
      session.warn('you may not ask for a dry run of some objects, so what the server would refuse may be missed.');
    }
    const created = wanted.filter((object) => !live.has(identityOf(object)));
    const successions = await this.successions(created.filter(isCsv), live);
    const isPending = new Set(pending);
    const changedCrds: KubeObject[] = [];
    for (const object of wanted) {
      const current = live.get(identityOf(object));
      if (!current) {
        this.add(successions.get(object) ?? { after: object });
        continue;
      }
      const result = isPending.has(object) ? rehearsed.objects.get(identityOf(object)) : current;
      const outcome = forecast(object, current, result);
      this.addForecast(outcome);
      if (isCrd(object) && objectChanges(outcome).length > 0) changedCrds.push(current);
    }
    await this.addPruning(created);

    const plan = diffObjects(
      { before: setOf(this.before), after: setOf(this.after) },
      { vendors: VENDORS, olmV1, stored: await this.storedOf(changedCrds), known: this.known },
    );
    // Where the plan has a break of its own for an object, the server's refusal would say it again.
    const explained = new Set(plan.breaking.map(({ subject }) => subject));
    const refusals = refusalsAmong(session, input, { failures: rehearsed.failures, created, changedCrds, live });
    const isNews = ({ subject }: PlanEntry): boolean => !explained.has(subject);
    return {
      ...plan,
      breaking: [...plan.breaking, ...refusals.filter(isNews)],
      edits: this.edits,
      notCompared: [...this.notCompared, ...this.doubts.filter(isNews)],
    };
  }

  /** The objects that can be compared, and those of them that exist. */
  private async read(): Promise<{ wanted: KubeObject[]; live: Map<string, KubeObject> }> {
    const installed = [...this.input.objects, ...this.input.hooks];
    const { objects, failures } = await readObjectsOn(this.session, installed);
    const inDoubt = installed
      .filter((object) => !this.session.served.of(object) && this.session.served.isInDoubt(groupKindOf(object)))
      .map((object): Issue => ({ object, reason: 'the server of its API group does not answer' }));
    const unread = new Set([...failures, ...inDoubt].map(({ object }) => object));
    for (const { object, reason } of [...failures, ...inDoubt]) {
      this.skip(describeObject(object), 'It could not be read', reason);
    }
    const live = new Map(objects);
    for (const [identity, object] of objects) {
      if (!object.metadata.deletionTimestamp) continue;
      live.delete(identity);
      this.note(object, 'It is being deleted. apply waits until it is gone, and makes it again.');
    }
    // A hook is run, not kept: that it is gone, or is made afresh, is no difference.
    const hooks = installed.filter((object) => hookEventsOf(object).length > 0 && !live.has(identityOf(object)));
    if (hooks.length > 0) {
      this.session.warn(
        `Helm's hooks that are not on the cluster are left out: ${hooks.map(describeObject).join(', ')}.`,
      );
    }
    return { wanted: installed.filter((object) => !unread.has(object) && !hooks.includes(object)), live };
  }

  /** For each CSV that is new, the installed one of the same operator. */
  private async successions(csvs: KubeObject[], live: ReadonlyMap<string, KubeObject>): Promise<Map<KubeObject, Pair>> {
    const namespaces = this.session.served.find(CSV_KIND) ? csvs.map(({ metadata }) => metadata.namespace) : [];
    const installed = await gather([...new Set(namespaces)], async (namespace) => {
      const all = await listAll(this.session, [
        'clusterserviceversions.operators.coreos.com',
        `--namespace=${namespace}`,
      ]);
      if (typeof all !== 'string') {
        return all.filter((csv) => csv.status?.reason !== 'Copied' && !live.has(identityOf(csv)));
      }
      this.skip(`Namespace ${namespace}`, 'The CSVs that are installed there could not be listed', all);
      return [];
    });
    const { pairs } = pairObjects(installed, csvs, false);
    return new Map(pairs.map(({ before, after }) => [after, succession(after, before)]));
  }

  private async addPruning(created: readonly KubeObject[]): Promise<void> {
    const { session, input } = this;
    const { prune } = session.options;
    if (!prune) return;
    try {
      const inventory = await Inventory.load(session, prune);
      const entered = new Set(inventory.identities);
      if (entered.size === 0) {
        session.warn(`nothing was applied under the name ${prune.name}, so nothing would be pruned.`);
      }
      for (const object of created.filter((each) => entered.has(identityOf(each)))) {
        this.note(object, 'It was applied before, and has been deleted since. apply makes it again.');
      }
      const { doomed, spared } = await planPrune(session, inventory, [...input.objects, ...input.hooks]);
      const compared = new Set(this.before.map(identityOf));
      for (const object of doomed.filter((each) => !compared.has(identityOf(each)))) this.addDoomed(object);
      for (const { object, reason } of spared) {
        this.note(object, `It is no longer applied, and is not pruned: ${reason}`);
      }
    } catch (error) {
      if (!(error instanceof KubectlError && isForbidden(error.reason))) throw error;
      this.skip(`Inventory ${prune.name}`, 'What would be pruned could not be read', error.reason);
    }
  }

  private addDoomed(object: KubeObject): void {
    this.add({ before: withoutBookkeeping(object) });
    if (!DATA_KINDS.includes(groupKindOf(object)) || isCrd(object)) return;
    const message = '--prune-data deletes it, with the data that it holds.';
    this.known.push({ kind: 'breaking', id: 'data-deleted', subject: describeObject(object), message });
  }

  private async storedOf(crds: readonly KubeObject[]): Promise<Map<string, Stored>> {
    const entries = await gather(crds, async (crd) => {
      const onFailure = (reason: string): void =>
        this.skip(describeObject(crd), 'Its objects could not be listed, so any field counts as stored', reason);
      return [[crd.metadata.name!, await readStored(this.session, crd, onFailure)] as const];
    });
    return new Map(entries);
  }

  private add({ before, after }: Partial<Pair>): void {
    if (before) this.before.push(before);
    if (after) this.after.push(after);
  }

  private addForecast(outcome: Forecast): void {
    const { after, edits, notes, doubts } = outcome;
    this.add(outcome);
    this.edits.push(...edits);
    this.known.push(...notes);
    if (doubts.length === 0) return;
    const fields = `${doubts[0]}${doubts.length > 1 ? ` and ${doubts.length - 1} more` : ''}`;
    const message = `The input lacks ${fields}. Only a dry run can tell whether that is a default, and the server gave none.`;
    this.doubts.push({ subject: describeObject(after), message });
  }

  private note(object: KubeObject, message: string): void {
    this.known.push({ kind: 'note', subject: describeObject(object), message });
  }

  private skip(subject: string, what: string, reason: string): void {
    // Without the object's name, the same refusal of many objects is shown once.
    const cause = shorten(reason.replace(/^Error from server.*? is forbidden: /, '')).replace(/\.?$/, '.');
    this.notCompared.push({ subject, message: `${what}: ${cause}` });
  }
}

function setOf(objects: readonly KubeObject[]): ObjectSet {
  return new ObjectSet(objects.map((object) => ({ object, origin: {} })));
}
