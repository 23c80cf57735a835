import { parseKubernetesVersion, KUBERNETES_VERSION_FIX } from '../../core/check/target';
import { chartModelSource, ChartOptions, InstallPlace, ModelSource } from '../../core/helm/render-definition';
import { readChart } from '../../core/helm/render-input';
import { DNS_SUBDOMAIN } from '../../core/kube/names';
import { modelFromBundle } from '../../core/olm/bundle/definition';
import { readBundle } from '../../core/olm/bundle/read';
import { applyChanges } from '../../core/operator/definition/apply-changes';
import { Changes } from '../../core/operator/definition/changes';
import { importedOf, modelFromObjects } from '../../core/operator/definition/from-objects';
import { OperatorModel } from '../../core/operator/model';
import { openRelease } from '../../core/packages/release';
import { propError } from '../../core/util/errors';
import { isPlain, isRecord, Json, JsonObject } from '../../core/util/json';
import { MAX_NESTING } from '../../core/util/limits';
import { readFileOnce } from '../../core/yaml/read-once';
import * as read from '../props/read';
import { CHANGE_READERS } from './read-definition';
import { objectsAt, refuseRepeats } from './read-objects';

/** A model, and for a chart the way to render it for another place. */
export interface Imported {
  readonly model: OperatorModel;
  readonly source?: ModelSource;
}

/** Helm gets the values as text, at once, so nothing in them can wait for synth. */
function plainData(where: string, prop: string, value: Json, depth = 0): Json {
  if (value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value)) return value;
  if (depth > MAX_NESTING) throw propError(where, 'values', value, `Nest it at most ${MAX_NESTING} deep.`);
  const item: read.PropReader = (_, inner, child) => plainData(where, inner, child, depth + 1);
  if (Array.isArray(value)) return read.listOf(item)(where, prop, value);
  if (isRecord(value) && isPlain(value)) return read.mapOf(read.text, item)(where, prop, value);
  throw propError(where, prop, value, 'Give text, a number, true or false, null, a list or a map.');
}

export const CHART_READERS: Record<keyof ChartOptions, read.PropReader> = {
  values: read.mapOf(read.text, plainData),
  releaseName: read.satisfying(
    (name) => DNS_SUBDOMAIN.accepts(name) && name.length <= 53,
    'Helm takes at most 53 lower-case letters, digits, "-" and ".".',
  ),
  namespace: read.dnsLabel,
  kubeVersion: read.satisfying((value) => parseKubernetesVersion(value) !== undefined, KUBERNETES_VERSION_FIX),
};

function readOptions(where: string, options: unknown): [ChartOptions, Changes] {
  const all: JsonObject = read.struct({ ...CHANGE_READERS, ...CHART_READERS })(where, '', options);
  const { values, releaseName, namespace, kubeVersion, ...changes } = all;
  return [{ values, releaseName, namespace, kubeVersion }, changes];
}

export function importChart(where: string, path: string, options: unknown, place: InstallPlace = {}): Imported {
  const chart = read.leadErrors(where, () => readChart(path));
  const source = chartModelSource(where, chart, ...readOptions(where, options));
  return { model: source(place), source };
}

export function importBundle(where: string, dir: string, changes: Changes, name?: string): OperatorModel {
  const bundle = read.leadErrors(where, () => readBundle(dir, { readFile: readFileOnce }));
  const own = modelFromBundle(where, bundle);
  const model = { ...own, name: name ?? own.name };
  return Object.keys(changes).length === 0 ? model : applyChanges(where, model, changes);
}

/** `place` spares a chart a render for a namespace and a version that it will not be installed with. */
export function importPackage(
  where: string,
  name: string,
  version: string,
  options: unknown,
  place?: InstallPlace,
): Imported {
  const release = openRelease(read.word(where, 'name', name), read.word(where, 'version', version), where);
  if (release.form === 'chart') return importChart(where, release.path, options, place);
  const [chartOptions, changes] = readOptions(where, options);
  const stray = Object.keys(CHART_READERS).find((prop) => chartOptions[prop as keyof ChartOptions] !== undefined);
  if (stray) {
    const form = release.form === 'bundle' ? 'a bundle' : 'a file of manifests';
    const value = chartOptions[stray as keyof ChartOptions];
    throw propError(where, stray, value, `That is for a Helm chart, and ${name} is ${form}. Remove it.`);
  }
  const { dependencies } = release;
  if (release.form === 'bundle') {
    return { model: { ...importBundle(where, release.path, changes, name), dependencies } };
  }
  const objects = objectsAt('refuse')(where, 'path', release.path);
  refuseRepeats(where, importedOf(objects, changes));
  return { model: modelFromObjects(where, objects, changes, release) };
}
