import { referenceFault } from '../../image/reference';
import { Sourced } from '../../kube/object';
import { isVersion, parseRange, RANGE_FIX, VERSION_FIX } from '../../operator/version-range';
import { show } from '../../util/errors';
import { isRecord, Json, recordsIn } from '../../util/json';
import { repeated } from '../bundle/rule';
import { Problem } from '../rule';
import { entriesOf } from './channels';
import { CatalogRule, isText, packagesOf, packageValuesOf } from './rule';

export const bundleChannel: CatalogRule = {
  id: 'catalog-bundle-channel',
  severity: 'error',
  summary: 'A bundle is in no channel of its package.',
  *check(documents): Iterable<Problem> {
    for (const { channels, bundles } of packagesOf(documents)) {
      const entered = new Set(channels.flatMap(entriesOf).map(({ name }) => name));
      for (const at of bundles.filter(({ object }) => !entered.has(object.name))) {
        yield { at, message: 'This bundle is in no channel.', fix: 'Add it to one, or remove it.' };
      }
    }
  },
};

export const bundleVersion: CatalogRule = {
  id: 'catalog-bundle-version',
  severity: 'error',
  summary: 'A bundle lacks its one olm.package property, or its version is not strict semver or not unique.',
  *check(documents): Iterable<Problem> {
    for (const { bundles } of packagesOf(documents)) {
      for (const at of bundles) {
        const fault = faultOf(at);
        if (fault) yield { at, message: fault[0], fix: fault[1] };
      }
      const versioned = bundles.filter((bundle) => isVersion(packageValuesOf(bundle)[0]?.version));
      for (const { entry, first } of repeated(versioned, fullVersionOf)) {
        if (entry.object.name === first.object.name) continue;
        const message = `${first.object.name} has the same version, ${fullVersionOf(entry)}.`;
        yield { at: entry, message, fix: 'Give each bundle a version of its own.' };
      }
    }
  },
};

function fullVersionOf(bundle: Sourced<Json>): string {
  const [{ version, release }] = packageValuesOf(bundle);
  return release ? `${version}-${release}` : version;
}

function faultOf(bundle: Sourced<Json>): [message: string, fix: string] | undefined {
  const values = packageValuesOf(bundle);
  if (values.length !== 1) return [`It has ${values.length} olm.package properties.`, 'Give it exactly one.'];
  const [{ packageName, version, release }] = values;
  if (packageName !== bundle.object.package) {
    return [`Its olm.package property names ${show(packageName)}.`, `Name ${show(bundle.object.package)}.`];
  }
  if (!isVersion(version)) return [`Its version, ${show(version)}, is not strict semver.`, VERSION_FIX];
  const wanted = `${packageName}-v${fullVersionOf(bundle)}`;
  if (release && bundle.object.name !== wanted) {
    return ['A release fixes the name of a bundle.', `Name it "${wanted}".`];
  }
  return undefined;
}

export const bundleImage: CatalogRule = {
  id: 'catalog-bundle-image',
  severity: 'error',
  summary: 'A bundle has an invalid image, or has neither an image nor its manifests inline.',
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ bundles }) => bundles)) {
      const { image, properties } = at.object;
      const isInline = recordsIn(properties).some(({ type }) => type === 'olm.bundle.object');
      const fix = referenceFault(image);
      if (!fix || (!image && isInline)) continue;
      yield { at, path: ['image'], value: image, message: 'OLM cannot pull this bundle.', fix };
    }
  },
};

export const relatedImage: CatalogRule = {
  id: 'catalog-related-image',
  // Only recent releases of opm refuse it, and OLM installs the bundle all the same.
  severity: 'warning',
  summary: "An entry of a bundle's relatedImages is not an image reference, so it cannot be mirrored.",
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ bundles }) => bundles)) {
      for (const [index, { image }] of recordsIn(at.object.relatedImages).entries()) {
        const fix = image && referenceFault(image);
        if (!fix) continue;
        yield { at, path: ['relatedImages', index, 'image'], value: image, message: 'This cannot be mirrored.', fix };
      }
    }
  },
};

const MAP_TYPES = ['olm.package', 'olm.package.required', 'olm.gvk', 'olm.gvk.required', 'olm.bundle.object'];

export const properties: CatalogRule = {
  id: 'catalog-properties',
  severity: 'error',
  summary: "A bundle's property has no type or no value, or requires a package in a range that OLM cannot read.",
  *check(documents): Iterable<Problem> {
    for (const at of packagesOf(documents).flatMap(({ bundles }) => bundles)) {
      for (const [index, { type, value }] of recordsIn(at.object.properties).entries()) {
        const path = ['properties', index];
        if (!isText(type) || value === undefined || (MAP_TYPES.includes(type) && !isRecord(value))) {
          yield {
            at,
            path,
            value: { type, value },
            message: 'OLM cannot read this property.',
            fix: 'Give it a type, and a value of that type.',
          };
        } else if (type === 'olm.package.required' && !parseRange(value.versionRange)) {
          // opm serves such a catalog; only this bundle fails to resolve.
          const range = { path: [...path, 'value', 'versionRange'], value: value.versionRange };
          yield { at, ...range, message: 'OLM cannot read this range.', fix: RANGE_FIX, severity: 'warning' };
        }
      }
    }
  },
};
