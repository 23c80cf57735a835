import { KubeObject } from './object';
import { shellLine } from './shell';

/** The shell line that restarts a workload. */
export function restartCommand({ kind, metadata: { name, namespace } }: Pick<KubeObject, 'kind' | 'metadata'>): string {
  const inNamespace = namespace ? ['--namespace', namespace] : [];
  return shellLine(['kubectl', 'rollout', 'restart', `${kind.toLowerCase()}/${name}`, ...inNamespace]);
}
