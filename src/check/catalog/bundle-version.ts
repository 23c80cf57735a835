import { isVersion, VERSION_FIX } from '../../csv/version-range';
import { show } from '../../manifest/errors';
import { Json, Sourced } from '../../manifest/object';
import { repeated } from '../bundle/rule';
import { Problem } from '../rule';
import { CatalogRule, packagesOf, packageValuesOf } from './rule';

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
