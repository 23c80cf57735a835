import { isBase64 } from '../../olm/catalog/bundle';
import { conform } from '../../operator/schema/conform';
import { getOwn, isRecord, Json, JsonPath, recordsIn } from '../../util/json';
import { Problem } from '../rule';
import { CatalogRule } from './rule';

/** A type of the CSV's schema, `base64`, a list of one shape, or a map of some fields. */
type Shape = string | readonly [Shape] | { readonly [field: string]: Shape };

/** The fields that no other rule reads. */
const DOCUMENTS: Readonly<Record<string, Shape>> = {
  'olm.package': { description: 'text', icon: { base64data: 'base64', mediatype: 'text' }, properties: [{}] },
  'olm.channel': { entries: [{ replaces: 'text' }], properties: [{}] },
  'olm.bundle': { properties: [{}], relatedImages: [{ name: 'text', image: 'text' }] },
  'olm.deprecations': { entries: [{}] },
};

const API: Shape = { group: 'text', kind: 'text', version: 'text' };

const PROPERTIES: Readonly<Record<string, Shape>> = {
  'olm.gvk': API,
  'olm.gvk.required': API,
  'olm.package.required': { packageName: 'text' },
  'olm.bundle.object': { data: 'base64' },
  'olm.csv.metadata': {
    annotations: 'text{}',
    apiServiceDefinitions: 'ApiServices',
    crdDescriptions: 'Crds',
    description: 'text',
    displayName: 'text',
    installModes: 'InstallMode[]',
    keywords: 'text[]',
    labels: 'text{}',
    links: 'Link[]',
    maintainers: 'Maintainer[]',
    maturity: 'text',
    minKubeVersion: 'text',
    nativeAPIs: 'NativeApi[]',
    provider: 'Link',
  },
};

export const fieldType: CatalogRule = {
  id: 'catalog-field-type',
  severity: 'error',
  summary: 'A field of a catalog has the wrong type, or an icon is not strict base64, so opm cannot load the catalog.',
  *check(documents): Iterable<Problem> {
    for (const at of documents) {
      const { schema, properties } = at.object ?? {};
      const faults = [...misfitsOf(at.object, getOwn(DOCUMENTS, schema), [])];
      for (const [index, { type, value }] of (schema === 'olm.bundle' ? recordsIn(properties) : []).entries()) {
        faults.push(...misfitsOf(value, getOwn(PROPERTIES, type), ['properties', index, 'value']));
      }
      for (const fault of faults) yield { at, ...fault, message: 'opm cannot load a catalog with this value.' };
    }
  },
};

type Fault = Pick<Problem, 'path' | 'value' | 'fix'>;

function* misfitsOf(value: Json, shape: Shape | undefined, path: JsonPath): Iterable<Fault> {
  if (value == null || shape === undefined) return;
  if (shape === 'base64') {
    if (!isBase64(value)) yield { path, value, fix: 'Write base64 with its padding and with no spaces.' };
  } else if (typeof shape === 'string') {
    for (const misfit of conform(value, shape).misfits) {
      const isUnreadable = ['invalid', 'unquoted'].includes(misfit.kind) && misfit.value != null;
      if (isUnreadable) yield { path: [...path, ...misfit.path], value: misfit.value, fix: misfit.fix };
    }
  } else if (Array.isArray(shape)) {
    if (!Array.isArray(value)) yield { path, value, fix: 'Give a list.' };
    else for (const [index, item] of value.entries()) yield* misfitsOf(item, shape[0], [...path, index]);
  } else if (!isRecord(value)) {
    yield { path, value, fix: 'Give a map.' };
  } else {
    for (const [field, inner] of Object.entries(shape)) yield* misfitsOf(value[field], inner, [...path, field]);
  }
}
