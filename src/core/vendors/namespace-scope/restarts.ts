import { hasLabels } from '../../kube/labels';
import { SourcedPod } from '../../kube/object-set';
import { restartingConfigMaps, Scope } from './scopes';

/** Why a pod that reads a scope's ConfigMap is not restarted when the members change, and what to do. */
interface Obstacle {
  readonly reason: string;
  readonly fix: string;
}

export function restartObstacle(scope: Scope, { owner, template }: SourcedPod): Obstacle | undefined {
  const { kind } = owner.object;
  if (!['Deployment', 'ClusterServiceVersion'].includes(kind)) {
    return {
      reason: `the operator never restarts a ${kind}`,
      fix: 'Make it a Deployment, or restart it yourself after each change.',
    };
  }
  if (!hasLabels(template.metadata?.labels, scope.restartLabels)) {
    return {
      reason: `its pods lack the restart labels ${JSON.stringify(scope.restartLabels)}`,
      fix: 'Add them to the pod template.',
    };
  }
  if (!restartingConfigMaps(template.spec).includes(scope.configmapName)) {
    return { reason: 'the operator does not look at envFrom', fix: 'Use an env entry with configMapKeyRef.' };
  }
  return undefined;
}

/** A Job reads the list afresh each time that it runs. */
export function longRunningReaders({ readers }: Scope): SourcedPod[] {
  return readers.filter(({ owner }) => !['Job', 'CronJob', 'PodTemplate'].includes(owner.object.kind));
}
