import { describeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { CSV_KIND, isCsv } from '../kube/olm';
import { podTemplatesOf } from '../kube/pods';
import { CRD_KIND } from '../kube/scope';
import { Csv } from '../operator/csv';
import { compareVersions, isVersion, parseRange } from '../operator/version-range';
import { show } from '../util/errors';
import { recordsIn, stringsIn } from '../util/json';
import { versionsOf } from './crd-safety';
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
export function csvEffects(pair: Pair, objects: ObjectSet, areBundles: boolean): Effect[] {
  const subject = describeObject(pair.after);
  const notes = [...droppedInstallModes(pair), ...newRequirements(pair)];
  if (areBundles && pair.before.metadata.name === pair.after.metadata.name) {
    notes.push('The CSV changed and its name did not, so clusters that run it get no upgrade. Raise the version.');
  }
  return [
    ...(areBundles ? missingBundleEdge(pair, subject) : directStep(pair, subject, objects)),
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

/** `apply` names the installed CSV in `replaces` by itself. Where OLM still cannot make the step, it must delete that CSV. */
function directStep(pair: Pair<Csv>, subject: string, objects: ObjectSet): Effect[] {
  const { name } = pair.before.metadata;
  if (name === pair.after.metadata.name) return [];
  const obstacle = isRollback(pair) ? `It is a rollback from ${name}` : lostRequirement(pair.before, objects);
  if (obstacle) return [operatorStop(subject, obstacle)];
  if (isReplaced(pair)) return [];
  const skipped = isSkipped(pair) ? ' skips and olm.skipRange count only in a catalog.' : '';
  const message = `${notReplaced(pair)}.${skipped} apply sets it. With any other tool, set replaces to ${show(name)}, or OLM runs both and they conflict.`;
  return [{ kind: 'note', subject, message }];
}

/** A step that OLM cannot make while the operator runs. */
export function operatorStop(subject: string, reason: string): Effect {
  const message = `${reason}. apply makes this step only with --recreate, which stops the operator in between.`;
  return { kind: 'breaking', id: 'operator-stopped', subject, message };
}

function isRollback({ before, after }: Pair<Csv>): boolean {
  if (before.spec?.replaces === after.metadata.name) return true;
  const [from, to] = [before.spec?.version, after.spec?.version];
  return !isReplaced({ before, after }) && isVersion(from) && isVersion(to) && compareVersions(to, from) < 0;
}

/** OLM never hands over from a CSV that has lost what it requires. */
function lostRequirement({ metadata, spec }: Csv, objects: ObjectSet): string | undefined {
  const lost = recordsIn(spec?.customresourcedefinitions?.owned).find(({ name, version }) => {
    const crd = objects.find(CRD_KIND, undefined, name)?.object;
    return crd && !versionsOf(crd).some((each) => each.name === version && each.served !== false);
  });
  return lost && `${metadata.name} requires ${lost.version} of the CRD ${lost.name}, which is no longer served`;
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
