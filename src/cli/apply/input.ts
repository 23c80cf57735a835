import { groupKindOf, KubeObject, Sourced, versionOf } from '../../core/kube/object';
import { CSV_KIND, EXTENSION_KIND, OLM_INSTALL_KINDS, SUBSCRIPTION_KIND } from '../../core/kube/olm';
import { Phase, phaseOf } from '../../core/kube/phases';
import { placeObjects } from '../../core/kube/placement';
import { podTemplatesOf } from '../../core/kube/pods';
import { CRD_KIND, isBuiltIn, kindDefinedBy, KindScopes } from '../../core/kube/scope';
import { groupBy } from '../../core/util/collections';
import { recordsIn } from '../../core/util/json';
import { VENDORS_CLUSTER_SCOPED_KINDS } from '../../core/vendors';
import { Issue, Session } from './session';

/** The objects to apply, each in the namespace that it will have. */
export class Input {
  public static async place(session: Session, entries: readonly Sourced[]): Promise<Input> {
    const given = entries.map(({ object }) => object);
    const scopes = new KindScopes(given, VENDORS_CLUSTER_SCOPED_KINDS);
    const isNamespaced = (object: KubeObject): boolean =>
      session.served.of(object)?.namespaced ?? !scopes.isClusterScoped(object);
    const needsDefault = given.some((object) => !object.metadata.namespace && isNamespaced(object));
    const fallback = session.options.namespace ?? (needsDefault ? await session.kubectl.defaultNamespace() : undefined);
    const placed = placeObjects(entries, (object) =>
      isNamespaced(object) ? object.metadata.namespace || fallback : undefined,
    );
    for (const { object, origin } of placed) session.origins.set(object, origin);
    return new Input(placed.map(({ object }) => object));
  }

  private readonly byKind: Map<string, KubeObject[]>;
  private readonly crds: Map<string, KubeObject>;
  private readonly hasPods: boolean;

  constructor(public readonly objects: readonly KubeObject[]) {
    this.byKind = groupBy(objects, groupKindOf);
    this.crds = new Map(this.ofKind(CRD_KIND).map((crd) => [kindDefinedBy(crd), crd]));
    this.hasPods = objects.some((object) => podTemplatesOf(object).length > 0);
  }

  public ofKind(...groupKinds: readonly string[]): KubeObject[] {
    return groupKinds.flatMap((groupKind) => this.byKind.get(groupKind) ?? []);
  }

  public crdOf(object: KubeObject): KubeObject | undefined {
    return this.crds.get(groupKindOf(object));
  }

  /** Whether something in the input may make the object's CRD once it runs. */
  public mayInstallCrdOf(object: KubeObject): boolean {
    if (isBuiltIn(object) || this.crdOf(object)) return false;
    // A pod may make the CRD of its own resources, but hardly that of cert-manager or OLM.
    if (phaseOf(object) === Phase.CUSTOM_RESOURCES && (this.hasPods || this.byKind.has(CSV_KIND))) return true;
    const isOlm = OLM_INSTALL_KINDS.includes(groupKindOf(object));
    return !isOlm && (this.byKind.has(SUBSCRIPTION_KIND) || this.byKind.has(EXTENSION_KIND));
  }
}

/** Stops at objects whose kind or version the cluster lacks, and will still lack after this run. */
export async function requireKnownKinds(session: Session, input: Input): Promise<void> {
  const unusual = input.objects.filter(
    (object) => session.served.of(object)?.apiVersion !== object.apiVersion || input.crdOf(object),
  );
  const needsVersions = unusual.some((object) => !input.crdOf(object) && session.served.of(object));
  const versions = needsVersions ? (await session.kubectl.run(['api-versions'])).stdout.split(/\s+/) : [];
  const issues = unusual.flatMap((object): Issue[] => {
    const reason = whyUnknown(session, input, object, versions);
    return reason ? [{ object, reason }] : [];
  });
  if (issues.length > 0) throw session.failure('the cluster cannot take these, so nothing was changed:', issues);
}

function whyUnknown(session: Session, input: Input, object: KubeObject, versions: string[]): string | undefined {
  const crd = input.crdOf(object);
  if (crd) {
    const names = recordsIn(crd.spec.versions).flatMap(({ name, served }) => (served ? [name] : []));
    if (names.length === 0 || names.includes(versionOf(object))) return undefined;
    return `its CRD does not serve ${object.apiVersion}. Use ${names.join(' or ')}.`;
  }
  if (input.mayInstallCrdOf(object)) return undefined;
  const served = session.served.of(object);
  if (!served) {
    const fix = isBuiltIn(object) ? 'Check its apiVersion and kind.' : 'Install its CRD first, or add it to the input.';
    return `the cluster has no kind ${object.kind} in ${object.apiVersion}. ${fix}`;
  }
  if (versions.includes(object.apiVersion)) return undefined;
  return `the cluster does not serve ${object.apiVersion}. Use ${served.apiVersion}.`;
}
