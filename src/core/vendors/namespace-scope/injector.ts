import { LONGEST_LABEL_VALUE } from '../../kube/names';
import { KubeObject, Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { CSV_KIND, OLM_API_VERSION } from '../../kube/olm';
import { INSTALL_MODES } from '../../operator/model';
import { groupBy } from '../../util/collections';
import { getOwn } from '../../util/json';
import { INJECTOR_ANNOTATION } from './names';
import { namespaceOf, Scope, scopesIn } from './scopes';

/** A package that a scope's injector goes after. */
interface InjectorTarget {
  readonly scope: Scope;
  /** As the injector reads it: split on commas, with spaces kept. */
  readonly packageName: string;
  readonly listedBy: Sourced;
  /** The CSVs in the scope's home. */
  readonly csvs: readonly Sourced[];
}

export function injectorTargets(objects: ObjectSet): InjectorTarget[] {
  const injectors = scopesIn(objects).filter(({ hasInjector }) => hasInjector);
  if (injectors.length === 0) return [];
  const csvsByNamespace = groupBy(objects.ofKind(CSV_KIND), namespaceOf);
  return injectors.flatMap((scope) => {
    const csvs = csvsByNamespace.get(scope.home) ?? [];
    return csvs.flatMap((listedBy) => {
      const list = getOwn(listedBy.object.metadata.annotations, INJECTOR_ANNOTATION);
      return typeof list === 'string'
        ? list.split(',').map((packageName) => ({ scope, packageName, listedBy, csvs }))
        : [];
    });
  });
}

/** The injector finds a CSV by the label that OLM gives one from a Subscription. */
export function isPatched({ scope, packageName }: InjectorTarget, { object }: Sourced): boolean {
  return (
    getOwn(
      object.metadata.labels,
      `operators.coreos.com/${`${packageName}.${scope.home}`.slice(0, LONGEST_LABEL_VALUE)}`,
    ) !== undefined
  );
}

/** A CSV that runs nothing, and only carries the list of packages for the injector. */
export function markerCsv(home: string, packageNames: readonly string[]): KubeObject {
  return {
    apiVersion: OLM_API_VERSION,
    kind: 'ClusterServiceVersion',
    metadata: {
      name: 'scope-marker.v1.0.0',
      namespace: home,
      annotations: { [INJECTOR_ANNOTATION]: [...packageNames].sort().join(',') },
    },
    spec: {
      displayName: 'scope-marker',
      version: '1.0.0',
      installModes: INSTALL_MODES.map((type) => ({ type, supported: true })),
      install: { strategy: 'deployment', spec: { deployments: [] } },
    },
  };
}
