import { DNS_LABEL, DNS_SUBDOMAIN } from '../../kube/names';
import { Sourced } from '../../kube/object';
import { Crd, CrdSpec, CrdVersion } from '../../kube/types';
import { ApiDescription } from '../../operator/csv';
import { nearest, show } from '../../util/errors';
import { getOwn, isRecord, JsonPath, recordsIn, valueAt } from '../../util/json';
import { Problem } from '../rule';
import { BundleRule, crdsOf, csvEntries, repeated, versionsOf } from './rule';

export const ownedCrdMissing: BundleRule = {
  id: 'bundle-owned-crd-missing',
  severity: 'error',
  summary: 'A CSV owns a CRD, or a version or kind of one, that the bundle does not hold.',
  *check(bundle): Iterable<Problem> {
    const crds = new Map(crdsOf(bundle).map(({ object }) => [object.metadata.name, object]));
    for (const { entry, path } of csvEntries<ApiDescription>(bundle.csv, 'customresourcedefinitions', 'owned')) {
      const fault = (field: keyof ApiDescription, message: string, fix: string): Problem => {
        return { at: bundle.csv, path: [...path, field], value: entry[field], message, fix };
      };
      const crd = crds.get(entry.name);
      if (!crd) {
        yield fault('name', 'The bundle does not hold this CRD.', 'Add it, or list it as required and not as owned.');
      } else if (!versionsOf(crd).includes(entry.version)) {
        yield fault('version', `The CRD ${entry.name} has no such version.`, `Use one of ${show(versionsOf(crd))}.`);
      } else if (crd.spec?.names?.kind !== entry.kind) {
        yield fault('kind', `The CRD ${entry.name} has another kind.`, `Use ${show(crd.spec?.names?.kind)}.`);
      }
    }
  },
};

export const ownedTwice: BundleRule = {
  id: 'bundle-owned-twice',
  severity: 'error',
  summary: 'A CSV lists one version of a CRD twice as owned, which the validators refuse.',
  *check({ csv }): Iterable<Problem> {
    const owned = csvEntries<ApiDescription>(csv, 'customresourcedefinitions', 'owned');
    for (const { entry: second } of repeated(owned, ({ entry }) => `${entry.name} ${entry.version} ${entry.kind}`)) {
      const message = `The CSV already owns version ${second.entry.version} of this CRD, and the validators refuse a repeat.`;
      yield { at: csv, path: [...second.path, 'name'], value: second.entry.name, message, fix: 'Keep one entry.' };
    }
  },
};

export const crdNotOwned: BundleRule = {
  id: 'bundle-crd-not-owned',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A bundle holds a CRD that its CSV does not own.',
  *check(bundle): Iterable<Problem> {
    const owned = new Set(csvEntries(bundle.csv, 'customresourcedefinitions', 'owned').map(({ entry }) => entry.name));
    for (const crd of crdsOf(bundle).filter(({ object }) => !owned.has(object.metadata.name))) {
      const fix = 'List it under spec.customresourcedefinitions.owned, or take it out of the bundle.';
      yield { at: crd, message: 'The CSV does not own this CRD.', fix };
    }
  },
};

type Fault = [path: JsonPath, fix: string];

const V1 = 'apiextensions.k8s.io/v1';
const V1BETA1 = 'apiextensions.k8s.io/v1beta1';
const PROTECTED_GROUP = /(^|\.)(k8s|kubernetes)\.io$/;
const APPROVAL = 'api-approved.kubernetes.io';

export const invalidCrd: BundleRule = {
  id: 'bundle-invalid-crd',
  severity: 'error',
  summary: 'A bundled CRD has names, a scope, versions or a conversion that the API server refuses.',
  *check(bundle): Iterable<Problem> {
    for (const at of crdsOf(bundle)) {
      const crd = at.object;
      const faults = [...nameFaults(crd), ...(crd.apiVersion === V1BETA1 ? [] : v1Faults(crd))];
      for (const [path, fix] of faults) {
        yield { at, path, value: valueAt(crd, path), message: 'The API server refuses this CRD.', fix };
      }
    }
  },
};

function isLabel(value: unknown): boolean {
  return DNS_LABEL.accepts(value) && /^[a-z]/.test(String(value));
}

function* nameFaults({ metadata, spec }: Crd): Iterable<Fault> {
  const { plural, singular, kind, shortNames } = isRecord(spec?.names) ? spec.names : ({} as Partial<CrdSpec['names']>);
  const labelFix = 'Use lower-case letters, digits and "-", starting with a letter.';
  if (!DNS_SUBDOMAIN.accepts(spec?.group) || !spec!.group.includes('.')) {
    yield [['spec', 'group'], 'Use a domain with at least one dot.'];
  }
  if (!isLabel(plural)) {
    yield [['spec', 'names', 'plural'], labelFix];
  } else if (metadata.name !== `${plural}.${spec!.group}`) {
    yield [['metadata', 'name'], `Use "${plural}.${spec!.group}".`];
  }
  if (singular && !isLabel(singular)) yield [['spec', 'names', 'singular'], labelFix];
  if (Array.isArray(shortNames) && !shortNames.every(isLabel)) yield [['spec', 'names', 'shortNames'], labelFix];
  if (typeof kind !== 'string' || !isLabel(kind.toLowerCase())) {
    yield [['spec', 'names', 'kind'], 'Use letters and digits, starting with a letter.'];
  }
}

function* v1Faults({ apiVersion, metadata, spec }: Crd): Iterable<Fault> {
  if (apiVersion !== V1) yield [['apiVersion'], `Use "${V1}".`];
  if (!['Namespaced', 'Cluster'].includes(spec?.scope!)) yield [['spec', 'scope'], 'Use "Namespaced" or "Cluster".'];
  if (spec?.preserveUnknownFields === true) {
    yield [['spec', 'preserveUnknownFields'], 'Set x-kubernetes-preserve-unknown-fields in the schema instead.'];
  }
  if (PROTECTED_GROUP.test(spec?.group ?? '') && !getOwn(metadata.annotations, APPROVAL)) {
    yield [['spec', 'group'], `This group is Kubernetes' own. Use another, or add the annotation ${APPROVAL}.`];
  }
  if (spec?.conversion?.strategy === 'Webhook' && !spec.conversion.webhook?.conversionReviewVersions?.length) {
    yield [
      ['spec', 'conversion', 'webhook', 'conversionReviewVersions'],
      'List the versions that it takes, as in [v1].',
    ];
  }
  yield* versionFaults(recordsIn(spec?.versions));
}

function* versionFaults(versions: readonly CrdVersion[]): Iterable<Fault> {
  const stored = versions.filter(({ storage }) => storage === true).length;
  if (stored !== 1) {
    yield [['spec', 'versions', 0, 'storage'], `Set storage: true on exactly one version; ${stored} have it.`];
  }
  for (const [index, { name }] of versions.entries()) {
    const path = ['spec', 'versions', index, 'name'];
    if (!isLabel(name)) yield [path, 'Use a name such as "v1" or "v1beta1".'];
    else if (versions.findIndex((other) => other.name === name) < index) yield [path, 'List each version once.'];
  }
}

/** Each API that a CSV owns, as `group/version Kind`. */
export function ownedApis(csv: Sourced): string[] {
  return [
    ...csvEntries<ApiDescription>(csv, 'customresourcedefinitions', 'owned').map(
      ({ entry }) => `${String(entry.name).replace(/^[^.]*\./, '')}/${entry.version} ${entry.kind}`,
    ),
    ...csvEntries<ApiDescription>(csv, 'apiservicedefinitions', 'owned').map(
      ({ entry }) => `${entry.group}/${entry.version} ${entry.kind}`,
    ),
  ];
}

/** The APIs of a CSV's examples, spelt as in `ownedApis`. Undefined if the annotation cannot be read. */
export function exampleApis(csv: Sourced): { path: JsonPath; apis?: string[] } {
  const { annotations } = csv.object.metadata;
  const key = ['alm-examples', 'olm.examples'].find((name) => getOwn(annotations, name)) ?? 'alm-examples';
  const path = ['metadata', 'annotations', key];
  let items: unknown;
  try {
    items = JSON.parse(getOwn(annotations, key) || '[]') ?? [];
  } catch {
    return { path };
  }
  if (!Array.isArray(items) || !items.every((item) => isRecord(item) && item.kind)) return { path };
  return { path, apis: [...new Set(items.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`))] };
}

export const examples: BundleRule = {
  id: 'bundle-examples',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'The alm-examples annotation is not a JSON list of objects, or holds a kind that the CSV does not own.',
  *check({ csv }): Iterable<Problem> {
    const { path, apis } = exampleApis(csv);
    if (!apis) {
      const fix = 'Write a JSON list of objects, each with an apiVersion and a kind.';
      yield { at: csv, path, message: 'Consoles cannot read these examples.', fix };
      return;
    }
    const owned = ownedApis(csv);
    for (const value of apis.filter((api) => !owned.includes(api))) {
      const fix = owned.length > 0 ? `Remove it, or make it a ${nearest(value, owned)}.` : 'Remove it.';
      yield { at: csv, path, value, message: 'The CSV does not own the API of this example.', fix };
    }
  },
};

export const noExample: BundleRule = {
  id: 'bundle-no-example',
  severity: 'warning',
  summary: 'A kind that a CSV owns has no entry in alm-examples, so consoles offer an empty form.',
  *check({ csv }): Iterable<Problem> {
    const { path, apis } = exampleApis(csv);
    if (!apis) return;
    // An example of one version serves a kind.
    const kindOf = (api: string): string => api.slice(api.indexOf(' ') + 1);
    const shown = new Set(apis.map(kindOf));
    const missing = [...new Set(ownedApis(csv).map(kindOf))].filter((kind) => !shown.has(kind));
    if (missing.length === 0) return;
    const message = `There is no example of ${missing.join(', ')}, so consoles offer an empty form.`;
    yield { at: csv, path, message, fix: 'Add one of each to the examples.' };
  },
};
