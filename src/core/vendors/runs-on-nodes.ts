import { ObjectSet } from '../kube/object-set';

/** Whether a DaemonSet among the objects has a container whose name or image fits. */
export function runsOnNodes(objects: ObjectSet, pattern: RegExp): boolean {
  return objects.ofKind('DaemonSet.apps').some(({ object }) => {
    const containers = object.spec?.template?.spec?.containers;
    return (
      Array.isArray(containers) &&
      containers.some((each) =>
        [each?.name, each?.image].some((text) => typeof text === 'string' && pattern.test(text)),
      )
    );
  });
}
