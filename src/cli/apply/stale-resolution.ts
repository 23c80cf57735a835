import { describeObject, KubeObject } from '../../core/kube/object';
import { CSV_KIND } from '../../core/kube/olm';
import { readLive } from './live';
import { Session } from './session';

const UNREFERENCED = /clusterserviceversion (\S+) exists and is not referenced by a subscription/;
const ANNOTATION = 'cdk8s-operator-kit/resolve';

/**
 * If OLM resolves in the middle of an upgrade, it fails on the CSV that it is replacing. It does not resolve again when
 * that has gone, but only when a Subscription changes, or a quarter of an hour later.
 */
export class StaleResolutions {
  private readonly retried = new Set<string>();

  constructor(private readonly session: Session) {}

  /** Whether the failure may be of that kind. Once the old CSV has gone, it has OLM resolve again, one time. */
  public async mayPass(subscription: KubeObject, failure: string): Promise<boolean> {
    const { session } = this;
    const { namespace } = subscription.metadata;
    const name = UNREFERENCED.exec(failure)?.[1];
    const reference = name && session.served.reference(CSV_KIND, namespace, name);
    if (!reference || this.retried.has(`${namespace}/${name}`)) return false;
    const old = (await readLive(session, [reference])).get(reference);
    if (old) return ['Replacing', 'Deleting'].includes(old.status?.phase);
    await session.beforeWrite();
    for (const value of ['again', null]) {
      const patch = JSON.stringify({ metadata: { annotations: { [ANNOTATION]: value } } });
      const argv = ['patch', '--type=merge', `--patch=${patch}`];
      await session.kubectl.output(`touch ${describeObject(subscription)}`, argv, [
        session.served.referenceTo(subscription)!,
      ]);
    }
    this.retried.add(`${namespace}/${name}`);
    return true;
  }
}
