import { DNS_SUBDOMAIN, LABEL_VALUE } from '../../kube/names';
import { OLM_API_VERSION } from '../../kube/olm';
import { BUNDLE_ANNOTATIONS } from '../../olm/bundle/metadata';
import { conform } from '../../operator/schema/conform';
import { isVersion, parseRange, RANGE_FIX, VERSION_FIX } from '../../operator/version-range';
import { Json, JsonPath, valueAt } from '../../util/json';
import { Problem } from '../rule';
import { BundleRule } from './rule';

const REQUIRED: readonly [path: string[], fix: string][] = [
  [['displayName'], 'Give the name that people see.'],
  [['install', 'strategy'], 'Set it to "deployment".'],
  [['install', 'spec', 'deployments'], "List the operator's deployments."],
  [['installModes'], 'List the install modes, and support at least one.'],
];

export const requiredFields: BundleRule = {
  id: 'bundle-required-fields',
  severity: 'error',
  summary: 'A CSV has no displayName, install strategy or installModes.',
  *check({ csv }): Iterable<Problem> {
    for (const [steps, fix] of REQUIRED) {
      const value = valueAt(csv.object.spec, steps);
      if (value === undefined || value === null || value === '') {
        yield { at: csv, path: ['spec', ...steps], message: 'This field is missing, and OLM needs it.', fix };
      }
    }
  },
};

/** A CSV's name is a label value as well. */
const CSV_NAME = {
  accepts: (name: unknown): boolean => DNS_SUBDOMAIN.accepts(name) && LABEL_VALUE.accepts(name),
  fix: 'Use at most 63 lower-case letters, digits, "-" and ".", as in "name.v1.2.0". "+build" cannot be part of it.',
};

export const csvName: BundleRule = {
  id: 'bundle-csv-name',
  severity: 'error',
  summary: "A CSV's name is over 63 characters or is not a DNS subdomain.",
  *check({ csv }): Iterable<Problem> {
    const value = csv.object.metadata.name;
    if (CSV_NAME.accepts(value)) return;
    yield { at: csv, path: ['metadata', 'name'], value, message: 'OLM refuses this name.', fix: CSV_NAME.fix };
  },
};

export const replaces: BundleRule = {
  id: 'bundle-replaces',
  severity: 'warning',
  refusedByWrite: true,
  summary: "A CSV's replaces or skips holds its own name, or something that cannot be a CSV's name.",
  *check({ csv }): Iterable<Problem> {
    const { metadata, spec } = csv.object;
    const skips: unknown[] = Array.isArray(spec?.skips) ? spec.skips : [];
    const edges = skips.map((value, index) => ({ path: ['spec', 'skips', index], value }));
    if (spec?.replaces) edges.unshift({ path: ['spec', 'replaces'], value: spec.replaces });
    for (const edge of edges) {
      if (!CSV_NAME.accepts(edge.value)) {
        yield { at: csv, ...edge, message: 'No CSV can have this name.', fix: CSV_NAME.fix };
      } else if (edge.value === metadata.name) {
        yield { at: csv, ...edge, message: 'This is the CSV itself.', fix: 'Name an earlier one.' };
      }
    }
  },
};

export const strictVersion: BundleRule = {
  id: 'bundle-version',
  severity: 'error',
  summary: 'A CSV has no version, or one that is not strict semver, so no catalog can hold it.',
  *check({ csv }): Iterable<Problem> {
    const value = csv.object.spec?.version;
    if (isVersion(value)) return;
    const message = 'A catalog takes only a bundle with a strict semver version.';
    yield { at: csv, path: ['spec', 'version'], value, message, fix: VERSION_FIX };
  },
};

export const nameVersion: BundleRule = {
  id: 'bundle-name-version',
  severity: 'warning',
  refusedByWrite: true,
  summary: "A CSV's name does not hold its version, as happens when only one of them is bumped.",
  *check({ csv }): Iterable<Problem> {
    const { name } = csv.object.metadata;
    const version = csv.object.spec?.version;
    if (name === undefined || !isVersion(version)) return;
    // A name can hold neither "+" nor capitals.
    const wanted = version.split('+')[0].toLowerCase();
    if (new RegExp(String.raw`(?<!\d)${wanted.replaceAll('.', '\\.')}(?!\d)`).test(name)) return;
    const message = `It does not hold spec.version, ${version}.`;
    yield { at: csv, path: ['metadata', 'name'], value: name, message, fix: `Name it "<package>.v${wanted}".` };
  },
};

export const releaseName: BundleRule = {
  id: 'bundle-release-name',
  severity: 'error',
  summary: 'A CSV has spec.release, and is not named `<package>-v<version>-<release>`.',
  *check({ csv, annotations }): Iterable<Problem> {
    const { metadata, spec } = csv.object;
    const packageName = annotations[BUNDLE_ANNOTATIONS.package];
    if (!spec?.release || !packageName) return;
    const wanted = `${packageName}-v${spec.version}-${spec.release}`;
    if (metadata.name === wanted) return;
    const message = 'With spec.release set, a catalog takes only one name.';
    yield { at: csv, path: ['metadata', 'name'], value: metadata.name, message, fix: `Name it "${wanted}".` };
  },
};

export const csvApiVersion: BundleRule = {
  id: 'bundle-csv-api-version',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A CSV has an apiVersion that no cluster serves. OLM corrects it in a bundle; kubectl does not.',
  *check({ csv }): Iterable<Problem> {
    const value = csv.object.apiVersion;
    if (value === OLM_API_VERSION) return;
    yield { at: csv, path: ['apiVersion'], value, message: 'No cluster serves it.', fix: `Use "${OLM_API_VERSION}".` };
  },
};

const TOP_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

export const unknownField: BundleRule = {
  id: 'bundle-unknown-field',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A CSV has a field that its CRD lacks, which OLM drops without a word.',
  *check({ csv }): Iterable<Problem> {
    const paths = [
      ...Object.keys(csv.object).flatMap((field) => (TOP_FIELDS.includes(field) ? [] : [[field]])),
      ...conform(csv.object.spec, 'CsvSpec')
        .misfits.filter(({ kind }) => kind === 'unknown')
        .map(({ path }) => ['spec', ...path]),
    ];
    for (const path of paths) {
      const fix = 'Check its spelling and indentation, or remove it.';
      yield { at: csv, path, message: 'A CSV has no such field, so OLM drops it.', fix };
    }
  },
};

/** Other rules say more about these. */
const COVERED = /^spec(\.(install|install\.spec\.deployments|version|minKubeVersion|relatedImages\.\d+\.\w+))?$/;

export const fieldValue: BundleRule = {
  id: 'bundle-field-value',
  severity: 'error',
  refusedByWrite: true,
  summary:
    'A field of a CSV has the wrong type, or lacks a part that the CSV CRD requires. Where OLM mends that, it is a warning.',
  *check({ csv }): Iterable<Problem> {
    const { metadata, spec } = csv.object;
    const parts: [JsonPath, Json, string][] = [
      [['metadata', 'annotations'], metadata.annotations ?? {}, 'text{}'],
      [['metadata', 'labels'], metadata.labels ?? {}, 'text{}'],
      [['spec'], spec, 'CsvSpec'],
    ];
    for (const [start, part, type] of parts) {
      for (const { kind, path: rest, value, fix } of conform(part, type).misfits) {
        const path = [...start, ...rest];
        // OLM's loader takes null for a zero value and quotes a bare scalar, but opm does not quote one in metadata.
        const isUnreadable = kind === 'invalid' ? value != null : kind === 'unquoted' && start[0] === 'metadata';
        if (kind === 'unknown' || (COVERED.test(path.join('.')) && !isUnreadable)) continue;
        if (isUnreadable) {
          yield { at: csv, path, value, message: 'OLM cannot load a CSV with this value.', fix };
        } else {
          const message = value === undefined ? 'The CSV CRD requires this field.' : 'The CSV CRD refuses this value.';
          yield { at: csv, path, value, message, fix, severity: 'warning' };
        }
      }
    }
  },
};

export const minKubeVersion: BundleRule = {
  id: 'bundle-min-kube-version',
  severity: 'error',
  refusedByWrite: true,
  summary: "A CSV's minKubeVersion is not a whole version, such as 1.25 for 1.25.0.",
  *check({ csv }): Iterable<Problem> {
    const value: unknown = csv.object.spec?.minKubeVersion;
    if (!value || isVersion(value)) return;
    const problem = { at: csv, path: ['spec', 'minKubeVersion'], value, fix: VERSION_FIX };
    // OLM itself takes a leading "v".
    if (typeof value === 'string' && isVersion(value.replace(/^v/, ''))) {
      yield { ...problem, message: 'The validators refuse the "v".', severity: 'warning' };
    } else {
      yield { ...problem, message: 'OLM cannot compare this with the version of a cluster.' };
    }
  },
};

export const noMinKubeVersion: BundleRule = {
  id: 'bundle-no-min-kube-version',
  severity: 'warning',
  summary: 'A CSV has no minKubeVersion, so OLM installs it on a cluster of any age.',
  *check({ csv }): Iterable<Problem> {
    if (csv.object.spec?.minKubeVersion) return;
    yield {
      at: csv,
      path: ['spec', 'minKubeVersion'],
      message: 'Without it, OLM installs the operator on a cluster of any age.',
      fix: 'Set minKubeVersion to the oldest Kubernetes that it runs on, as in "1.25.0".',
    };
  },
};

const KEYS = [
  'olm.skipRange',
  'olm.operatorGroup',
  'olm.operatorNamespace',
  'olm.targetNamespaces',
  'olm.providedAPIs',
];

export const annotationCase: BundleRule = {
  id: 'bundle-annotation-case',
  severity: 'warning',
  refusedByWrite: true,
  summary: "One of OLM's annotations, such as olm.skipRange, is spelt in the wrong case and so has no effect.",
  *check({ csv }): Iterable<Problem> {
    for (const key of Object.keys(csv.object.metadata.annotations ?? {})) {
      const wanted = KEYS.find((known) => known !== key && known.toLowerCase() === key.toLowerCase());
      if (!wanted) continue;
      const message = 'OLM passes over a key in the wrong case.';
      yield { at: csv, path: ['metadata', 'annotations', key], message, fix: `Spell it "${wanted}".` };
    }
  },
};

export const skipRange: BundleRule = {
  id: 'bundle-skip-range',
  severity: 'error',
  summary: "A CSV's olm.skipRange is not a range in OLM's syntax, so no catalog can hold it.",
  *check({ csv }): Iterable<Problem> {
    const path = ['metadata', 'annotations', 'olm.skipRange'];
    const value = valueAt(csv.object, path);
    if (!value || parseRange(value)) return;
    yield { at: csv, path, value, message: 'OLM cannot read this range.', fix: RANGE_FIX };
  },
};
