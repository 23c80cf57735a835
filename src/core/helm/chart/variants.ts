import { KubeObject, Sourced } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { installAsManifests } from '../../operator/install/as-manifests';
import { CertificateSource } from '../../operator/install/certificates';
import { defaultWatchOf, fixedWatchWarnings } from '../../operator/install/target';
import { OperatorModel, supportedModesOf, Watched, webhooksOf } from '../../operator/model';
import { deepCopy, deepEqual, Json } from '../../util/json';
import { token } from './template';

export const NAMESPACE = token('namespace');
/** Stands for the whole list of `watchNamespaces`. */
export const WATCHED = token('watched');

/** `shipped` is a fixed list that upstream's manifests watch. */
export type WatchForm = 'all' | 'own' | 'listed' | 'shipped';

const WATCHES: readonly [WatchForm, Watched, installModes: string[]][] = [
  ['all', undefined, ['AllNamespaces']],
  ['own', [NAMESPACE], ['OwnNamespace']],
  ['listed', [WATCHED], ['SingleNamespace', 'MultiNamespace']],
];

const SOURCES: Readonly<Record<string, CertificateSource>> = {
  'cert-manager': { type: 'cert-manager' },
  openshift: { type: 'service-ca' },
  secret: { type: 'secret', secretName: token('secret'), caBundle: token('ca') },
};
/** What upstream's manifests arrange, where that is not cert-manager. */
const BUILT_IN = 'built-in';

/** The plain install for one choice of the values that change which objects there are. */
export interface Variant {
  readonly watch: WatchForm;
  /** Undefined for an operator with no webhooks. */
  readonly certificates?: string;
  readonly objects: readonly Sourced[];
}

/**
 * Every install that the chart can render, the default first, with tokens for what only a render knows.
 * The templates are merged from these, so that they cannot drift from what `Operator` writes.
 *
 * @param rewrite changes the images of one install, in place
 */
export function variantsOf(where: string, model: OperatorModel, rewrite: (objects: Sourced[]) => void): Variant[] {
  const install = (watched: Watched, source?: CertificateSource): Sourced[] => {
    const { before, workloads, after } = installAsManifests(model, { where, namespace: NAMESPACE, watched }, source);
    return [...before, ...workloads, ...after];
  };
  const watches = watchesOf(where, model);
  const [[, defaultWatch]] = watches;
  const hasWebhooks = (model.shipped?.webhooks?.servers ?? webhooksOf(model.csv)).length > 0;
  const usesCertManager =
    hasWebhooks && deepEqual(install(defaultWatch), install(defaultWatch, SOURCES['cert-manager']));
  const sources = hasWebhooks ? [...(usesCertManager ? [] : [BUILT_IN]), ...Object.keys(SOURCES)] : [undefined];

  // A CRD's schemas are large and the same in every install, so one copy serves, and is rewritten once.
  const schemas = new Map<Json, Json>();
  return watches.flatMap(([watch, watched]) =>
    sources.map((certificates) => {
      const isFirst = schemas.size === 0;
      const objects = install(watched, certificates ? SOURCES[certificates] : undefined).map(({ object, origin }) => ({
        object: isCrd(object) ? copyOfCrd(object, schemas) : deepCopy(object),
        origin,
      }));
      rewrite(objects.filter(({ object }) => isFirst || !isCrd(object)));
      return { watch, certificates, objects };
    }),
  );
}

function watchesOf(where: string, model: OperatorModel): [WatchForm, Watched][] {
  const watched = defaultWatchOf(model, NAMESPACE, false);
  const first = WATCHES.find(([, other]) => deepEqual(other, watched))?.[0] ?? 'shipped';
  const supported = supportedModesOf(model.csv);
  const others = WATCHES.filter(
    ([form, other, modes]) =>
      form !== first &&
      modes.some((mode) => supported.includes(mode)) &&
      fixedWatchWarnings(model, { where, namespace: NAMESPACE, watched: other }).length === 0,
  );
  return [[first, watched], ...others.map(([form, other]): [WatchForm, Watched] => [form, other])];
}

function copyOfCrd(crd: KubeObject, schemas: Map<Json, Json>): KubeObject {
  const versions = crd.spec?.versions;
  if (!schemas.has(versions)) schemas.set(versions, deepCopy(versions));
  const copy = deepCopy({ ...crd, spec: { ...crd.spec, versions: null } });
  copy.spec.versions = schemas.get(versions);
  return copy;
}
