import { describeObject, KubeObject } from '../../core/kube/object';
import { Subscription } from '../../core/kube/olm';
import { parseQuantity } from '../../core/kube/quantity';
import { Csv, CsvDeployment } from '../../core/operator/csv';
import { getOwn, isRecord, Json, JsonObject, recordsIn } from '../../core/util/json';
import { ourEntry } from './changes';
import { LiveObjects } from './live';
import { Unready, whyUnready } from './status';

// A CSV has no observedGeneration, and after an edit it still shows its old phase. Its Deployments tell the truth.

const SPEC_HASH_LABEL = 'olm.deployment-spec-hash';

export function deploymentsIn(csv: Csv): CsvDeployment[] {
  return recordsIn(csv.spec?.install?.spec?.deployments).filter(({ name }) => typeof name === 'string' && name !== '');
}

export function referencesToDeployments(csv: Csv): KubeObject[] {
  const { namespace } = csv.metadata;
  return deploymentsIn(csv).map(({ name }) => ({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace },
  }));
}

/** The name of the CSV for which OLM made an object. */
export function owningCsvOf(live: KubeObject | undefined): string | undefined {
  return recordsIn(live?.metadata.ownerReferences).find(({ kind }) => kind === 'ClusterServiceVersion')?.name;
}

/**
 * Why the Deployments of a CSV that has succeeded do not run its spec yet.
 * @param before the CSV and its Deployments when the run began
 */
export function whyNotRunning(csv: Csv, now: LiveObjects, before: LiveObjects): Unready | undefined {
  // A webhook may change what OLM writes, so a verdict of OLM's that is newer than our edit beats our comparison.
  const isJudged = csv.status.lastUpdateTime > ourEntry(csv)?.time;
  const references = referencesToDeployments(csv);
  for (const [index, entry] of deploymentsIn(csv).entries()) {
    const [running, earlier] = [now.get(references[index]), before.get(references[index])];
    if (!running) return { reason: `OLM has not made ${describeObject(references[index])} yet` };
    const previous = earlier && revisionOf(earlier) === revisionOf(running) ? before.get(csv) : undefined;
    const difference = isJudged ? undefined : differenceFrom(csv, entry, running, previous);
    const unready = difference ? { reason: `OLM has not updated its ${difference} yet` } : whyUnready(running);
    if (unready) return { ...unready, reason: `${describeObject(running)}: ${unready.reason}` };
  }
  return undefined;
}

/** Why the Deployments of a Subscription's CSV do not run with its `config` yet. */
export function whyNotConfigured({ spec }: Subscription, deployments: readonly KubeObject[]): string | undefined {
  const { env, envFrom, resources, nodeSelector, tolerations }: JsonObject = spec?.config ?? {};
  const wanted = { containers: [{ env, envFrom, resources }], nodeSelector, tolerations };
  for (const running of deployments) {
    const field = lacking(wanted, running.spec.template.spec, 'pod');
    const reason = field ? `OLM has not updated its ${field} yet` : whyUnready(running)?.reason;
    if (reason) return `${describeObject(running)}: ${reason}`;
  }
  return undefined;
}

/** A field in which a Deployment falls short of the CSV, or still has what only the `previous` CSV asked for. */
export function differenceFrom(
  csv: Csv,
  entry: CsvDeployment,
  running: KubeObject,
  previous?: Csv,
): string | undefined {
  const wanted = comparable(csv, entry);
  const old = previous && deploymentsIn(previous).find(({ name }) => name === entry.name);
  const missing = lacking(wanted, running.spec, 'spec');
  if (missing || !old) return missing;
  const had = comparable(previous, old);
  return lacking(had, running.spec, 'spec') ? undefined : lacking(had, wanted, 'spec');
}

function revisionOf({ metadata }: KubeObject): string {
  return [metadata.uid, metadata.generation, metadata.labels?.[SPEC_HASH_LABEL]].join();
}

/** The part of a deployment's spec that OLM passes on as it is. */
function comparable(csv: Csv, { spec }: CsvDeployment): JsonObject {
  const { replicas, template }: JsonObject = spec ?? {};
  const overridden = Object.keys(csv.metadata.annotations ?? {});
  const annotations = Object.entries(template?.metadata?.annotations ?? {}).filter(
    ([key]) => !overridden.includes(key) && !key.startsWith('olm.'),
  );
  const pod = { ...template?.spec };
  // OLM puts the certificates of a webhook or an APIService in the place of the CSV's own.
  if (csv.spec?.webhookdefinitions?.length || csv.spec?.apiservicedefinitions?.owned?.length) {
    pod.volumes = undefined;
    pod.containers = recordsIn(pod.containers).map((container) => ({ ...container, volumeMounts: undefined }));
  }
  const metadata = { labels: template?.metadata?.labels, annotations: Object.fromEntries(annotations) };
  return { replicas, template: { metadata, spec: pod } };
}

/** The first path at which `actual` lacks what is wanted. It may have more: defaults, and what OLM injects. */
function lacking(wanted: Json, actual: Json, path: string): string | undefined {
  if (Array.isArray(wanted)) {
    const items: Json[] = Array.isArray(actual) ? actual : [];
    if (!wanted.every(isRecord)) return wanted.join('\0') === items.join('\0') ? undefined : path;
    const absent = wanted.find((item) => items.every((other) => lacking(item, other, path)));
    const namesake = absent && items.find(({ name }) => name === absent.name);
    return absent && (namesake ? lacking(absent, namesake, path) : path);
  }
  if (isRecord(wanted)) {
    return Object.keys(wanted)
      .map((key) => lacking(wanted[key], getOwn(actual ?? {}, key), `${path}.${key}`))
      .find(Boolean);
  }
  // The server omits a zero value, or puts a default in the place of an empty one.
  if (wanted === actual || (wanted ?? '') === '' || (!wanted && actual === undefined)) return undefined;
  const isQuantity = /\.resources\.|sizeLimit$|divisor$/.test(path);
  return isQuantity && parseQuantity(wanted)?.nanos === parseQuantity(actual)?.nanos ? undefined : path;
}
