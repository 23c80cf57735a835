import { ImageVendor } from '../image/vendor';
import { hookDeletePoliciesOf, hookEventsOf, isNeverInstalled } from '../kube/helm-hooks';
import { takesClaimsWithIt } from '../kube/keep-marks';
import { describeObject, groupKindOf, KubeObject } from '../kube/object';
import { ObjectSet, OperandVendor } from '../kube/object-set';
import { isCsv } from '../kube/olm';
import { isCrd } from '../kube/scope';
import { compareText } from '../util/json';
import { crdEffects, CrdOptions } from './crd-safety';
import { csvEffects, withoutReplacedCsvs } from './csv-upgrade';
import { imageMoves } from './image-moves';
import { immutableChanges } from './immutable';
import { objectChanges, Pair, pairObjects } from './pairs';
import { newPermissions } from './permissions';
import { ChangedObject, FieldChange, ObjectName, Plan, PlanEntry } from './plan';
import { resourceEffects } from './resources';
import { workloadEffects } from './restarts';
import { Effect, UpgradeVendor } from './vendor';
import { operandPairs, pairWorkloads } from './workloads';

export interface DiffOptions extends CrdOptions {
  readonly vendors: readonly (OperandVendor & ImageVendor & UpgradeVendor)[];
  /** Whether each side is a bundle, which OLM installs from a catalog, and not objects that are applied. */
  readonly areBundles?: boolean;
  /** What the caller has found out by itself. */
  readonly known?: readonly Effect[];
}

const DATA_LOST_WITH = new Map([
  ['Namespace', 'Deleting it deletes all that is in it.'],
  ['PersistentVolumeClaim', "Deleting it may delete its volume's data."],
]);

/** What going from one set of objects to another does to a cluster. */
export function diffObjects(given: Pair<ObjectSet>, options: DiffOptions): Plan {
  const { vendors, areBundles = false, stored, known = [] } = options;
  const sets = { before: withoutReplacedCsvs(given.before), after: withoutReplacedCsvs(given.after) };
  const [before, after] = [sets.before, sets.after].map(({ all }) => all.map(({ object }) => object));
  const objects = pairObjects(before, after, areBundles);
  const compared = objects.pairs.map((pair) => ({ ...pair, fields: objectChanges(pair) }));
  const changed = compared.filter(({ fields }) => fields.length > 0);
  const workloads = pairWorkloads(sets, vendors);
  const effects = [
    // A server minds the order of some lists, so this looks at objects with no changed field too.
    ...objects.pairs.flatMap(refusedUpdates),
    ...changed.flatMap((pair) => updateEffects(pair, sets.after, options)),
    ...objects.removed.flatMap(removalEffects),
    ...resourceEffects(sets, objects, stored),
    ...workloadEffects(workloads, changed),
    ...vendors.flatMap((vendor) => vendor.upgradeEffects?.(sets.before, sets.after) ?? []),
    ...known,
  ];
  return {
    breaking: entries(effects, 'breaking'),
    restarts: onePerSubject(entries(effects, 'restart')),
    images: imageMoves(sets, { ...objects, pairs: [...changed, ...operandPairs(workloads)] }, vendors),
    permissions: newPermissions(sets),
    notes: entries(effects, 'note'),
    added: bySubject(objects.added.map(nameOf)),
    removed: bySubject(objects.removed.map(nameOf)),
    changed: bySubject(changed.map(changedObject)),
  };
}

function refusedUpdates({ before, after }: Pair): Effect[] {
  if (isNeverUpdated(after)) return [];
  return immutableChanges(before, after).map(({ message }) => ({
    kind: 'breaking',
    id: 'immutable-field',
    subject: describeObject(after),
    message: `${message} The API server refuses the update. Keep the old value, or delete the object and create it again.`,
  }));
}

/** One of Helm's hooks that is never installed, or is deleted before it runs again. */
function isNeverUpdated(object: KubeObject): boolean {
  if (hookEventsOf(object).length === 0 || isCrd(object)) return false;
  return isNeverInstalled(object) || hookDeletePoliciesOf(object).some((policy) => policy !== 'hook-failed');
}

function updateEffects(pair: Pair, objects: ObjectSet, { areBundles = false, olmV1, stored }: DiffOptions): Effect[] {
  if (isCsv(pair.after)) return csvEffects(pair, objects, areBundles);
  return isCrd(pair.after) ? crdEffects(pair, { olmV1: olmV1 || areBundles, stored }) : strategyEffects(pair);
}

/** The server filled in `rollingUpdate`, no field manager owns it, and so a server-side apply cannot take it away. */
function strategyEffects({ before, after }: Pair): Effect[] {
  const field = ({ 'Deployment.apps': 'strategy', 'StatefulSet.apps': 'updateStrategy' } as Record<string, string>)[
    groupKindOf(after)
  ];
  const [from, to] = [before, after].map(({ spec }) => spec?.[field]?.type ?? 'RollingUpdate');
  if (from !== 'RollingUpdate' || to === from || before.spec?.[field]?.rollingUpdate) return [];
  const message = `A server-side apply refuses the move to ${to}, as the server's default spec.${field}.rollingUpdate stays. apply takes that away. With any other tool, patch spec.${field} first.`;
  return [{ kind: 'note', subject: describeObject(after), message }];
}

function removalEffects(object: KubeObject): Effect[] {
  const subject = describeObject(object);
  if (isCrd(object)) {
    return [
      {
        kind: 'breaking',
        id: 'crd-removed',
        subject,
        message: `It is removed. Deleting it deletes every ${object.spec?.names?.kind} on the cluster.`,
      },
    ];
  }
  const loss = takesClaimsWithIt(object)
    ? 'Deleting it deletes its volume claims.'
    : DATA_LOST_WITH.get(groupKindOf(object));
  return loss ? [{ kind: 'note', subject, message: `It is removed. ${loss}` }] : [];
}

function entries(effects: readonly Effect[], wanted: Effect['kind']): PlanEntry[] {
  const ofKind = effects.flatMap(({ kind, ...entry }) => (kind === wanted ? [entry] : []));
  return bySubject([...new Map(ofKind.map((entry) => [JSON.stringify(entry), entry])).values()]);
}

/** A workload restarts once, however many reasons it has. */
function onePerSubject(all: readonly PlanEntry[]): PlanEntry[] {
  const merged = new Map<string, PlanEntry>();
  for (const entry of all) {
    const first = merged.get(entry.subject);
    merged.set(entry.subject, first ? { ...first, message: `${first.message} ${entry.message}` } : entry);
  }
  return [...merged.values()];
}

function bySubject<T extends { readonly subject: string }>(items: T[]): T[] {
  return items.sort((left, right) => compareText(left.subject, right.subject));
}

function nameOf(object: KubeObject): ObjectName {
  const { apiVersion, kind, metadata } = object;
  return { subject: describeObject(object), apiVersion, kind, namespace: metadata.namespace, name: metadata.name };
}

function changedObject({ before, after, fields }: Pair & { readonly fields: FieldChange[] }): ChangedObject {
  const previousName = before.metadata.name === after.metadata.name ? undefined : before.metadata.name;
  return { ...nameOf(after), previousName, fields };
}
