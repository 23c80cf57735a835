import { deepCopy, isRecord, recordsIn } from '../util/json';
import { groupKindOf, KubeObject } from './object';
import { WEBHOOK_KINDS } from './phases';
import { CRD_KIND } from './scope';
import { ClientConfig } from './types';

/** How the API server reaches the backends of a CRD, a webhook configuration or an APIService. */
export function clientConfigsOf(object: KubeObject): ClientConfig[] {
  const groupKind = groupKindOf(object);
  if (groupKind === CRD_KIND) return [object.spec?.conversion?.webhook?.clientConfig].filter(isRecord);
  if (groupKind === 'APIService.apiregistration.k8s.io') return [object.spec].filter(isRecord);
  const webhooks = WEBHOOK_KINDS.includes(groupKind) ? recordsIn(object.webhooks) : [];
  return webhooks.map(({ clientConfig }) => clientConfig).filter(isRecord);
}

/** Whether the `caBundle` is there and holds no certificate, as with `Cg==`. A bare PEM text is a slip, not this. */
export function hasPlaceholderCa({ caBundle }: ClientConfig): boolean {
  if (typeof caBundle !== 'string') return false;
  return ![caBundle, Buffer.from(caBundle, 'base64').toString()].some((text) => text.includes('BEGIN CERTIFICATE'));
}

/** The object itself if it has none. A placeholder keeps a CRD from being served, and overwrites an injected CA. */
export function withoutPlaceholderCa(object: KubeObject): KubeObject {
  if (!clientConfigsOf(object).some(hasPlaceholderCa)) return object;
  const copy = deepCopy(object);
  for (const config of clientConfigsOf(copy).filter(hasPlaceholderCa)) delete config.caBundle;
  return copy;
}
