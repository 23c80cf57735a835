import { describeObject, groupKindOf, KubeObject } from '../kube/object';
import { isCsv, SUBSCRIPTION_KIND } from '../kube/olm';
import { ROLLOUT_KINDS } from '../kube/phases';
import { containersOf, podTemplatesOf } from '../kube/pods';
import { Container, EnvFromSource, EnvVarSource, WorkloadSpec } from '../kube/types';
import { deepEqual, recordsIn } from '../util/json';
import { canonical } from './canonical';
import { operatorStop } from './csv-upgrade';
import { fieldChanges } from './fields';
import { immutableChanges } from './immutable';
import { Pair, Pairing } from './pairs';
import { Effect } from './vendor';
import { makerOf, Workload } from './workloads';

const ROLLING_KINDS = [...ROLLOUT_KINDS, 'DeploymentConfig.apps.openshift.io'];
const MOST_FIELDS_NAMED = 3;

/** Which pods restart, and which do not though one might expect it. */
export function workloadEffects({ pairs, added, removed }: Pairing<Workload>, changed: readonly Pair[]): Effect[] {
  const changedConfig = new Set(changed.filter(isDataChange).map(({ after }) => describeObject(after)));
  return [
    ...pairs.flatMap((pair) => [...refusedUpdates(pair), ...changeOfHands(pair), ...rollout(pair, changedConfig)]),
    ...added.filter(({ source }) => source).map((workload) => effect('note', workload, 'It is new.')),
    ...removed.flatMap(removal),
    ...changed.flatMap(subscriptionEffects),
  ];
}

function effect(kind: 'restart' | 'note', workload: Workload, message: string): Effect {
  return { kind, subject: describeObject(workload.object), message: `${message} ${makerOf(workload)}`.trim() };
}

function removal(workload: Workload): Effect[] {
  if (workload.source) return [effect('note', workload, 'It is deleted.')];
  if (!ROLLING_KINDS.includes(groupKindOf(workload.object))) return [];
  return [effect('note', workload, 'It is removed, and keeps running until it is deleted, as apply --prune does.')];
}

/** An object in both sets of manifests is judged with all others; this covers those that something else makes. */
function refusedUpdates({ before, after }: Pair<Workload>): Effect[] {
  if (!before.source && !after.source) return [];
  return immutableChanges(before.object, after.object).map(({ message }) => ({
    ...effect('note', after, `${message} The update is refused again and again. Keep the old value, or rename it.`),
    kind: 'breaking',
    id: 'immutable-field',
  }));
}

/** OLM and a plain manifest cannot share a Deployment, nor take one over from each other. */
function changeOfHands({ before, after }: Pair<Workload>): Effect[] {
  const [was, is] = [before, after].map(({ source }) => source !== undefined && isCsv(source));
  if (was === is) return [];
  return [operatorStop(describeObject(after.object), `It is ${is ? 'now' : 'no longer'} run by OLM`)];
}

function rollout(pair: Pair<Workload>, changedConfig: ReadonlySet<string>): Effect[] {
  const { after } = pair;
  const spec: WorkloadSpec | undefined = after.object.spec;
  const kind = groupKindOf(after.object);
  if (![...ROLLING_KINDS, 'Pod', 'ReplicaSet.apps', 'ReplicationController'].includes(kind)) return [];
  const reason = templateChange(pair) ?? olmChange(pair);
  if (!reason) return staleConfig(after, changedConfig);
  const isManual = spec?.updateStrategy?.type === 'OnDelete' || spec?.paused === true || kind.startsWith('Replica');
  if (isManual) {
    return [effect('note', after, `${reason} It does not roll by itself, so running pods stay as they are.`)];
  }
  return spec?.replicas === 0 ? [] : [effect('restart', after, reason)];
}

function templateChange({ before, after }: Pair<Workload>): string | undefined {
  if (deepEqual(before.object, after.object)) return undefined;
  const [from, to] = [before, after].map(({ object }) => podTemplatesOf(canonical(object))[0]?.template);
  // A Pod's metadata changes in place.
  const isPod = after.object.kind === 'Pod';
  const paths = fieldChanges(isPod ? from?.spec : from, isPod ? to?.spec : to).map(({ path }) =>
    path.replace(/^spec\.|\[\].*/g, ''),
  );
  const fields = [...new Set(paths)].sort(
    (left, right) => Number(right.endsWith('.image')) - Number(left.endsWith('.image')),
  );
  if (fields.length === 0) return undefined;
  const more = fields.length > MOST_FIELDS_NAMED ? ` and ${fields.length - MOST_FIELDS_NAMED} more` : '';
  return `Its pods change in ${fields.slice(0, MOST_FIELDS_NAMED).join(', ')}${more}.`;
}

/** OLM writes the CSV's name, its annotations and the group's targets into each pod template. */
function olmChange({ before, after }: Pair<Workload>): string | undefined {
  const [from, to] = [before, after].map(({ source }) => (source && isCsv(source) ? source.metadata : undefined));
  if (!from && !to) return undefined;
  if (!from || !to) return `It is ${to ? 'now' : 'no longer'} run by OLM.`;
  if (from.name !== to.name) return "Its pods carry the CSV's name, which changes.";
  const [oldAnnotations, annotations] = [before, after].map(({ source }) => canonical(source!).metadata.annotations);
  if (fieldChanges(oldAnnotations, annotations).length > 0) {
    return "Its pods carry the CSV's annotations, which change.";
  }
  const isRetargeted = before.targets !== undefined && after.targets !== undefined && before.targets !== after.targets;
  return isRetargeted ? "Its pods carry the OperatorGroup's target namespaces, which change." : undefined;
}

function isDataChange({ before, after }: Pair): boolean {
  if (!['ConfigMap', 'Secret'].includes(groupKindOf(after))) return false;
  const [from, to] = [before, after].map(canonical);
  return !deepEqual([from.data, from.binaryData], [to.data, to.binaryData]);
}

function staleConfig(workload: Workload, changedConfig: ReadonlySet<string>): Effect[] {
  if (changedConfig.size === 0) return [];
  const { object } = workload;
  const read = podTemplatesOf(object).flatMap(({ template }) =>
    containersOf(template.spec).flatMap((each) => configInEnv(each, object)),
  );
  return [...new Set(read)]
    .filter((config) => changedConfig.has(config))
    .map((config) =>
      effect(
        'note',
        workload,
        `It reads ${config} into its environment, and keeps the old values until you restart it.`,
      ),
    );
}

function configInEnv(container: Container, { metadata: { namespace } }: KubeObject): string[] {
  const sources = [...recordsIn(container.env).map(({ valueFrom }) => valueFrom), ...recordsIn(container.envFrom)];
  return recordsIn<EnvVarSource & EnvFromSource>(sources).flatMap((source) => {
    const configMap = source.configMapKeyRef ?? source.configMapRef;
    const name = (configMap ?? source.secretKeyRef ?? source.secretRef)?.name;
    return name
      ? [describeObject({ apiVersion: 'v1', kind: configMap ? 'ConfigMap' : 'Secret', metadata: { namespace, name } })]
      : [];
  });
}

function subscriptionEffects({ before, after }: Pair): Effect[] {
  if (groupKindOf(after) !== SUBSCRIPTION_KIND) return [];
  const subject = describeObject(after);
  const differs = (field: string): boolean => fieldChanges(before.spec?.[field], after.spec?.[field]).length > 0;
  const effects: Effect[] = [];
  if (differs('config')) {
    effects.push({
      kind: 'restart',
      subject,
      message: "OLM rolls the operator's deployments with the new spec.config.",
    });
  }
  if (differs('channel')) {
    effects.push({
      kind: 'note',
      subject,
      message: 'OLM upgrades the operator only if the new channel has an edge from the installed CSV.',
    });
  }
  if (differs('startingCSV')) {
    const message =
      'startingCSV counts only at the first install. Where the operator is installed, approve the InstallPlans up to the new version.';
    effects.push({ kind: 'note', subject, message });
  }
  return effects;
}
