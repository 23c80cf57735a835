import { recordsIn } from '../manifest/json';
import { groupKindOf, groupOf, identityOf, KubeObject } from '../manifest/object';
import { WEBHOOK_KINDS } from '../manifest/phases';
import { podTemplatesOf } from '../manifest/pods';
import { isBuiltIn } from '../manifest/scope';

/**
 * What must exist before an object, among those of its own module.
 * Only real references count: tying whole steps together would make the state grow with the square of the objects.
 */
export function dependenciesAmong(
  objects: readonly KubeObject[],
  waitForRollouts: boolean,
): (object: KubeObject) => KubeObject[] {
  const byIdentity = new Map(objects.map((object) => [identityOf(object), object]));
  const workloads = objects.filter((object) => isBuiltIn(object) && podTemplatesOf(object).length > 0);
  return (object) => {
    if (!WEBHOOK_KINDS.includes(groupKindOf(object))) {
      const named = byIdentity.get(identityNamedBy(object) ?? '');
      return named ? [named] : [];
    }
    // A webhook that is not up yet could refuse a workload. But its own pod may wait for it before turning ready.
    const homes = recordsIn(object.webhooks).map(({ clientConfig }) => clientConfig?.service?.namespace);
    return workloads.filter(({ metadata }) => !waitForRollouts || !homes.includes(metadata.namespace));
  };
}

function identityNamedBy(object: KubeObject): string | undefined {
  if (!isBuiltIn(object)) return undefined;
  const { kind, metadata, roleRef, spec } = object;
  if (roleRef) {
    return `${roleRef.kind}.${groupOf(object)}/${roleRef.kind === 'Role' ? metadata.namespace : ''}/${roleRef.name}`;
  }
  if (spec?.policyName) return `${kind.replace(/Binding$/, '')}.${groupOf(object)}//${spec.policyName}`;
  const account = kind === 'Secret' ? metadata.annotations?.['kubernetes.io/service-account.name'] : undefined;
  return account && `ServiceAccount/${metadata.namespace}/${account}`;
}
