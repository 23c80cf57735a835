import { Labels } from '../../../core/kube/object';
import { containersOf, mergeByName } from '../../../core/kube/pods';
import { Container, EnvVar, PodTemplateSpec } from '../../../core/kube/types';
import { TARGETS_FIELD, WATCH_VARIABLE } from '../../../core/operator/model';
import { recordsIn } from '../../../core/util/json';
import { MEMBERS_KEY } from '../../../core/vendors/namespace-scope/names';

/** Names that say "the namespaces to watch", where a CSV maps OLM's targets to a variable of its own choosing. */
const WATCH_ALIAS = /WATCH|TARGET|NAMESPACES$/;

/** Not optional, so that a pod cannot start unscoped. */
export function watchVariable(configmapName: string, name = WATCH_VARIABLE): EnvVar {
  return { name, valueFrom: { configMapKeyRef: { name: configmapName, key: MEMBERS_KEY } } };
}

/** Does to a pod template what upstream's injector would, but leaves alone sidecars that watch nothing. */
export function steerPod(
  template: PodTemplateSpec,
  operatorContainer: Container | undefined,
  configmapName: string,
  labels: Labels,
): void {
  template.metadata!.labels = { ...template.metadata!.labels, ...labels };
  for (const container of containersOf(template.spec)) {
    const names = new Set<string>(
      recordsIn(container.env)
        .filter(saysWhatIsWatched)
        .map(({ name }) => name),
    );
    if (container === operatorContainer) names.add(WATCH_VARIABLE);
    if (names.size > 0) {
      container.env = mergeByName(
        container.env,
        Array.from(names, (name) => watchVariable(configmapName, name)),
      );
    }
  }
}

function saysWhatIsWatched({ name, valueFrom }: EnvVar): boolean {
  return name === WATCH_VARIABLE || (WATCH_ALIAS.test(name) && valueFrom?.fieldRef?.fieldPath === TARGETS_FIELD);
}
