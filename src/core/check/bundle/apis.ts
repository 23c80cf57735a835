import { Sourced } from '../../kube/object';
import { ApiDescription } from '../../operator/csv';
import { nearest, show } from '../../util/errors';
import { getOwn, isRecord, JsonPath } from '../../util/json';
import { validateCrd } from '../crd';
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

const V1 = 'apiextensions.k8s.io/v1';
const V1BETA1 = 'apiextensions.k8s.io/v1beta1';

export const invalidCrd: BundleRule = {
  id: 'bundle-invalid-crd',
  severity: 'error',
  summary:
    "The API server refuses a bundled CRD. A fault in its schema, which OLM's validators pass over, is a warning with no target.",
  *check(bundle): Iterable<Problem> {
    for (const at of crdsOf(bundle)) {
      const { apiVersion } = at.object;
      if (![V1, V1BETA1].includes(apiVersion)) {
        yield { at, path: ['apiVersion'], value: apiVersion, message: 'No cluster serves it.', fix: `Use "${V1}".` };
      }
      for (const fault of validateCrd({ ...at.object, apiVersion: V1 })) {
        // The names are all that the two versions of the API have in common.
        if (apiVersion === V1BETA1 && !['group', 'names', 'name'].includes(String(fault.path[1]))) continue;
        const message = `The API server refuses this CRD. ${fault.message}`;
        yield { at, ...fault, message, errorUnder: fault.path.includes('schema') ? 'kubernetes' : undefined };
      }
    }
  },
};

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
function exampleApis(csv: Sourced): { path: JsonPath; apis?: string[] } {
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
