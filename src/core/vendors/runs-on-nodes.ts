import { ObjectSet } from '../kube/object-set';
import { recordsIn, stringsIn } from '../util/json';

/** Whether a DaemonSet among the objects has a container whose name or image fits. */
export function runsOnNodes(objects: ObjectSet, pattern: RegExp): boolean {
  return objects.ofKind('DaemonSet.apps').some(({ object }) => {
    const containers = recordsIn(object.spec?.template?.spec?.containers);
    return containers.some(({ name, image }) => stringsIn([name, image]).some((text) => pattern.test(text)));
  });
}
