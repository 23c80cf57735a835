import { groupKindOf, KubeObject } from '../../core/kube/object';
import { Kubectl, KubectlError } from './kubectl';

export interface ServedKind {
  /** The version that the server prefers. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

/** The kinds that the cluster serves. */
export class ServedKinds {
  private byGroupKind = new Map<string, ServedKind>();
  private failure = '';

  constructor(private readonly kubectl: Kubectl) {}

  /** Asks the server again. This renews kubectl's own cache too. */
  public async refresh(): Promise<void> {
    const { ok, stdout, errors } = await this.kubectl.run(['api-resources', '--no-headers']);
    // An aggregated API that is down fails the command, though the other kinds are listed.
    if (!ok && stdout.trim() === '') throw new KubectlError('reach the cluster', errors[0]);
    this.failure = errors.join('\n');
    this.byGroupKind = new Map();
    for (const line of stdout.trim().split('\n')) {
      // The second column, of short names, may be blank.
      const columns = line.trim().split(/\s+/);
      const [apiVersion, namespaced, kind] = columns.slice(-3);
      const served = { apiVersion, kind, plural: columns[0], namespaced: namespaced === 'true' };
      this.byGroupKind.set(groupKindOf(served), served);
    }
  }

  /** @param groupKind as in `Deployment.apps` */
  public find(groupKind: string): ServedKind | undefined {
    return this.byGroupKind.get(groupKind);
  }

  public of(object: KubeObject): ServedKind | undefined {
    return this.find(groupKindOf(object));
  }

  /** Whether a kind may be missing only because the server of its group did not answer. */
  public isInDoubt(groupKind: string): boolean {
    return this.failure.includes(`${groupKind.slice(groupKind.indexOf('.') + 1)}/`);
  }

  /** Enough of an object to get or delete it. Undefined when its kind is not served. */
  public reference(groupKind: string, namespace: string | undefined, name: string): KubeObject | undefined {
    const served = this.find(groupKind);
    if (!served) return undefined;
    const metadata = served.namespaced ? { namespace, name } : { name };
    return { apiVersion: served.apiVersion, kind: served.kind, metadata };
  }

  public referenceTo(object: KubeObject): KubeObject | undefined {
    return this.reference(groupKindOf(object), object.metadata.namespace, object.metadata.name!);
  }
}
