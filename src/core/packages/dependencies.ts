import { describeObject, KubeObject } from '../kube/object';
import { isCrd } from '../kube/scope';
import { modelFromBundle } from '../olm/bundle/definition';
import { readBundle } from '../olm/bundle/read';
import { Candidate, Property } from '../olm/resolve/package-index';
import { apisOf, describeApi, propertiesOf, requirementsOf } from '../olm/resolve/requirements';
import { Choice } from '../olm/resolve/resolver';
import { companionsOf } from '../operator/install/installation';
import { BundleContents } from '../operator/model';
import { parseRange } from '../operator/version-range';
import { groupBy } from '../util/collections';
import { InputError } from '../util/errors';
import { recordsIn } from '../util/json';
import { readObjects } from '../yaml/read';
import { contentsOf } from './classes';
import { ReleaseName } from './folder';
import { Dependency, PackagesLock } from './lock-file';
import { Release } from './release';

/** Whether a bundle requires anything that it does not provide itself. */
export function needsProviders(bundle: Candidate): boolean {
  return requirementsOf(bundle).some((requirement) => !requirement.holdsFor(bundle));
}

/** A release in `operators/` as the resolver sees it. A chart or manifests provide the APIs of their CRDs. */
export function candidateOf(release: Release): Candidate {
  const { name, version, form, path } = release;
  let properties: Property[] | undefined;
  return {
    packageName: name,
    name: `${name}.${version}`,
    version,
    get properties() {
      properties ??= form === 'bundle' ? propertiesOf(readBundle(path), name) : providedBy(release);
      return properties;
    },
  };
}

function providedBy(release: Release): Property[] {
  const crds = contentsOf(release)
    .objects.map(({ object }) => object)
    .filter(isCrd);
  return crds.flatMap(({ spec }) =>
    recordsIn(spec?.versions).map(({ name }) => ({
      type: 'olm.gvk',
      value: { group: spec?.group, version: name, kind: spec?.names?.kind },
    })),
  );
}

/** The choices made for one bundle, as the lock file records them. */
export function dependenciesOf(choices: readonly Choice[], taken: (provider: Candidate) => ReleaseName): Dependency[] {
  return [...groupBy(choices, ({ provider }) => provider)].map(([provider, own]) => {
    const { name, version } = taken(provider);
    const leads = own.flatMap(({ requirement }) => requirement.leads ?? []);
    const apis = leads.flatMap(({ api }) => (api && apisOf(provider).includes(describeApi(api)) ? api : []));
    const versionRange = leads.find(({ packageName }) => packageName === name)?.versionRange;
    return { name, version, versionRange, apis: apis.length > 0 ? apis : undefined };
  });
}

/** These releases and all that the lock file says they depend on, each once and before its dependencies. */
export function withDependencies(lock: PackagesLock, releases: readonly ReleaseName[]): ReleaseName[] {
  const found = new Map(releases.map(({ name, version }) => [`${name}@${version}`, { name, version }]));
  for (const release of found.values()) {
    for (const dependency of lock.get(release.name)?.releases.get(release.version)?.dependencies ?? []) {
      const { name, version } = dependency;
      if (!releases.some((given) => meets(given, dependency))) found.set(`${name}@${version}`, { name, version });
    }
  }
  return [...found.values()];
}

/** Whether a release will do in place of the one that was chosen, as after the user has bumped a dependency. */
export function meets({ name, version }: ReleaseName, dependency: Dependency): boolean {
  return name === dependency.name && (parseRange(dependency.versionRange)?.(version.replace(/^v/, '')) ?? true);
}

/** Why a release that can be read will not install. It is fetched all the same, since `omit` or a change may mend it. */
export function installWarnings({ name, version, form, path }: Release, bundle?: BundleContents): string[] {
  const where = `${name} ${version} is fetched, but cannot be installed as it is`;
  if (form === 'manifests') {
    const objects: KubeObject[] = readObjects(path).map(({ object }) => object);
    if (objects.length === 0) throw new InputError(`${path}: this holds no Kubernetes objects. Check the URL.`);
    const retired = objects.find((object) => isCrd(object) && object.apiVersion.endsWith('/v1beta1'));
    return retired ? [`${where}: ${describeObject(retired)} is v1beta1, which Kubernetes 1.22 removed.`] : [];
  }
  try {
    if (bundle) companionsOf(where, modelFromBundle(where, bundle));
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [error.message.startsWith(where) ? error.message : `${where}: ${error.message}`];
  }
}
