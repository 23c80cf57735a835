import { foldStringData } from '../../core/diff/canonical';
import { withoutPlaceholderCa } from '../../core/kube/ca-bundles';
import { hookEventsOf, isNeverInstalled } from '../../core/kube/helm-hooks';
import { describeObject, groupKindOf, KubeObject, Sourced } from '../../core/kube/object';
import { placeObjects } from '../../core/kube/placement';
import { CRD_KIND, kindDefinedBy, KindScopes } from '../../core/kube/scope';
import { groupBy } from '../../core/util/collections';
import { deepCopy, isRecord } from '../../core/util/json';
import { VENDORS_CLUSTER_SCOPED_KINDS } from '../../core/vendors';
import { mayInstallCrdOf } from './known-kinds';
import { Session } from './session';

const RUN_BY_APPLY = /^(?:pre|post)-(?:install|upgrade)$/;

/** The objects to apply, each in the namespace that it will have. */
export class Input {
  public static async place(session: Session, entries: readonly Sourced[]): Promise<Input> {
    const given = entries.map(({ object }) => object);
    session.secrets.collect(given);
    const scopes = new KindScopes(given, VENDORS_CLUSTER_SCOPED_KINDS);
    const isNamespaced = (object: KubeObject): boolean =>
      session.served.of(object)?.namespaced ?? !scopes.isClusterScoped(object);
    const needsDefault = given.some((object) => !object.metadata.namespace && isNamespaced(object));
    const fallback = session.options.namespace ?? (needsDefault ? await session.kubectl.defaultNamespace() : undefined);
    const place = (some: readonly Sourced[]): KubeObject[] =>
      placeObjects(some, (object) => (isNamespaced(object) ? object.metadata.namespace || fallback : undefined)).map(
        (entry) => admit(session, entry),
      );
    const roles = groupBy(entries, ({ object }) => roleOf(object));
    // A chart may define one name once for each event, so hooks are not compared with each other.
    const hooks = (roles.get('hook') ?? []).flatMap((entry) => place([entry]));
    const passedOver = (roles.get('passed over') ?? []).map(({ object }) => object);
    return new Input(place(roles.get('ordinary') ?? []), hooks, passedOver);
  }

  private readonly byKind: Map<string, KubeObject[]>;
  private readonly crds: Map<string, KubeObject>;

  /**
   * @param objects those that are no Helm hooks
   * @param hooks the Helm hooks of an install or an upgrade
   * @param passedOver the Helm hooks that are never installed
   */
  constructor(
    public readonly objects: readonly KubeObject[],
    public readonly hooks: readonly KubeObject[] = [],
    public readonly passedOver: readonly KubeObject[] = [],
  ) {
    this.byKind = groupBy([...hooks, ...objects], groupKindOf);
    this.crds = new Map(this.ofKind(CRD_KIND).map((crd) => [kindDefinedBy(crd), crd]));
  }

  /** Hooks among them. */
  public ofKind(...groupKinds: readonly string[]): KubeObject[] {
    return groupKinds.flatMap((groupKind) => this.byKind.get(groupKind) ?? []);
  }

  /** Without hooks, which need not be on the cluster. */
  public ordinary(...groupKinds: readonly string[]): KubeObject[] {
    return this.ofKind(...groupKinds).filter((object) => !this.hooks.includes(object));
  }

  public crdOf(object: KubeObject): KubeObject | undefined {
    return this.crds.get(groupKindOf(object));
  }

  /** Whether something in the input may make the object's CRD once it runs. */
  public mayInstallCrdOf(object: KubeObject): boolean {
    return mayInstallCrdOf(this, object);
  }
}

function roleOf(object: KubeObject): 'ordinary' | 'hook' | 'passed over' {
  if (isNeverInstalled(object)) return 'passed over';
  return hookEventsOf(object).some((event) => RUN_BY_APPLY.test(event)) ? 'hook' : 'ordinary';
}

function admit(session: Session, { object: given, origin }: Sourced): KubeObject {
  const mended = withoutPlaceholderCa(given);
  if (mended !== given) {
    session.warn(`the caBundle of ${describeObject(given)} is a placeholder. It is left out, for an injector to set.`);
  }
  const object = withStringsAsData(mended);
  session.origins.set(object, origin);
  return object;
}

/** The server never removes a key that came as `stringData`. A malformed Secret is left for it to refuse. */
function withStringsAsData(object: KubeObject): KubeObject {
  const { data, stringData } = object;
  const isWellFormed =
    isRecord(data ?? {}) && isRecord(stringData) && Object.values(stringData).every((it) => typeof it === 'string');
  if (groupKindOf(object) !== 'Secret' || !isWellFormed) return object;
  const copy = deepCopy(object);
  foldStringData(copy);
  return copy;
}
