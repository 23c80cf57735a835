import { describeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { CSV_KIND, isCsv } from '../kube/olm';
import { podTemplatesOf } from '../kube/pods';
import { Csv } from '../operator/csv';
import { parseRange } from '../operator/version-range';
import { show } from '../util/errors';
import { recordsIn, stringsIn } from '../util/json';
import type { Kinship, Pair } from './pairs';
import { Effect } from './vendor';

/** OLM deletes a CSV that another beside it replaces, however often it is applied. */
export function withoutReplacedCsvs(objects: ObjectSet): ObjectSet {
  const replaced = new Set(
    objects.ofKind<Csv>(CSV_KIND).map(({ object: { metadata, spec } }) => {
      return spec?.replaces === metadata.name ? undefined : objects.find(CSV_KIND, metadata.namespace, spec?.replaces!);
    }),
  );
  replaced.delete(undefined);
  return replaced.size === 0 ? objects : new ObjectSet(objects.all.filter((entry) => !replaced.has(entry)));
}

/** Ways to tell that two CSVs in a namespace are releases of one operator, the surest first. */
export function csvKinships(areBundles: boolean): Kinship[] {
  const kinships: Kinship[] = [
    (csv: Csv, side) => (side === 'before' ? csv.metadata.name : csv.spec?.replaces),
    (csv) => csv.metadata.name?.replace(/[.-]v?\d+\.\d+.*$/, ''),
    (csv: Csv) =>
      recordsIn(csv.spec?.customresourcedefinitions?.owned)
        .map(({ name }) => name)
        .sort()[0],
    (csv) =>
      podTemplatesOf(csv)
        .map(({ name }) => name)
        .sort()[0],
    () => (areBundles ? 'the one CSV of a bundle' : undefined),
  ];
  return kinships.map((keyOf) => (object, side) => {
    const key = isCsv(object) ? keyOf(object, side) : undefined;
    return key === undefined ? undefined : `${object.metadata.namespace}/${key}`;
  });
}

/** Whether OLM gets from one CSV to the other, and what the new one asks of a cluster. */
export function csvEffects(pair: Pair, areBundles: boolean): Effect[] {
  const subject = describeObject(pair.after);
  const notes = [...droppedInstallModes(pair), ...newRequirements(pair)];
  if (areBundles && pair.before.metadata.name === pair.after.metadata.name) {
    notes.push('The CSV changed and its name did not, so clusters that run it get no upgrade. Raise the version.');
  }
  return [
    ...(areBundles ? missingBundleEdge(pair, subject) : missingReplaces(pair, subject)),
    ...notes.map((message) => ({ kind: 'note' as const, subject, message })),
  ];
}

function isReplaced({ before, after }: Pair<Csv>): boolean {
  return [after.metadata.name, after.spec?.replaces].includes(before.metadata.name);
}

function isSkipped({ before, after }: Pair<Csv>): boolean {
  const range = parseRange(after.metadata.annotations?.['olm.skipRange']);
  return (
    stringsIn(after.spec?.skips).includes(before.metadata.name ?? '') ||
    (range?.(String(before.spec?.version)) ?? false)
  );
}

function missingReplaces(pair: Pair, subject: string): Effect[] {
  if (isReplaced(pair)) return [];
  const skipped = isSkipped(pair) ? ' skips and olm.skipRange count only in a catalog.' : '';
  const message = `${notReplaced(pair)}, so OLM runs both and they conflict.${skipped} Set replaces to ${show(pair.before.metadata.name)}.`;
  return [{ kind: 'breaking', id: 'upgrade-edge', subject, message }];
}

/** Most published bundles name no predecessor, and leave the edge to their catalog. */
function missingBundleEdge(pair: Pair<Csv>, subject: string): Effect[] {
  if (isReplaced(pair) || isSkipped(pair)) return [];
  if (!pair.after.spec?.replaces) {
    const message = `It names no predecessor, so the catalog's channel must supply the edge from ${pair.before.metadata.name}.`;
    return [{ kind: 'note', subject, message }];
  }
  const message = `${notReplaced(pair)}, and neither skips nor olm.skipRange covers it. Set one of them, or the catalog's channel must supply the edge.`;
  return [{ kind: 'breaking', id: 'upgrade-edge', subject, message }];
}

function notReplaced({ before, after }: Pair<Csv>): string {
  const replaces = after.spec?.replaces ? show(after.spec.replaces) : 'not set';
  return `It does not replace the installed ${before.metadata.name}: spec.replaces is ${replaces}`;
}

function droppedInstallModes({ before, after }: Pair<Csv>): string[] {
  const [from, to] = [before, after].map(({ spec }) =>
    recordsIn(spec?.installModes).flatMap(({ type, supported }) => (supported ? [type] : [])),
  );
  return from
    .filter((mode) => !to.includes(mode))
    .map(
      (mode) => `The install mode ${mode} is no longer supported. The upgrade fails where an OperatorGroup uses it.`,
    );
}

function newRequirements({ before, after }: Pair<Csv>): string[] {
  const [from, to] = [before, after].map(({ spec }) =>
    recordsIn(spec?.customresourcedefinitions?.required).map(({ name }) => name),
  );
  const notes = to.filter((name) => !from.includes(name)).map((name) => `It now requires the CRD ${name}.`);
  const minimum = after.spec?.minKubeVersion;
  if (minimum && minimum !== before.spec?.minKubeVersion) notes.push(`It now requires Kubernetes ${minimum} or later.`);
  return notes;
}
