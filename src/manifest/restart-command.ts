import { DNS_SUBDOMAIN } from './names';
import { KubeObject } from './object';

/** The shell line that restarts a workload. Undefined for a name that no cluster takes, which would need quoting. */
export function restartCommand({
  kind,
  metadata: { name, namespace },
}: Pick<KubeObject, 'kind' | 'metadata'>): string | undefined {
  if (![name, namespace ?? 'default'].every(DNS_SUBDOMAIN.accepts)) return undefined;
  return `kubectl rollout restart ${kind.toLowerCase()}/${name}${namespace ? ` --namespace ${namespace}` : ''}`;
}
