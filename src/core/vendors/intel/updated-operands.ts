import { identityOf, KubeObject } from '../../kube/object';
import { ObjectSet, Operand } from '../../kube/object-set';
import { Container, PodSpec, Volume, Workload } from '../../kube/types';
import { deepEqual, recordsIn, setOwn } from '../../util/json';
import { copiesAnnotations } from './daemon-set';
import { keptImages, keptInit } from './missed-edits';
import { isServed, Plugin, pluginsIn, workloadOf } from './plugins';

interface InitPart {
  readonly initContainers?: Container[];
  readonly volumes: Volume[];
}

/** The DaemonSets after a change. The operator makes a new one whole, and edits only part of one that it has. */
export function operandsAfter(before: ObjectSet, after: ObjectSet): Operand[] {
  const [old, now] = [before, after].map((objects) => pluginsIn(objects).filter(isServed));
  const earlier = new Map(old.map((plugin) => [identityOf(plugin.at.object), plugin]));
  return now.map((plugin) => {
    const previous = earlier.get(identityOf(plugin.at.object));
    return {
      workload: previous ? updated(previous, withStoredImages(previous, plugin)) : workloadOf(plugin),
      madeFrom: plugin.at,
    };
  });
}

function withStoredImages(before: Plugin, after: Plugin): Plugin {
  const { object } = after.at;
  const stored = Object.fromEntries(keptImages(before, after).map((kept) => [kept.field, kept.stored]));
  return { ...after, at: { ...after.at, object: { ...object, spec: { ...object.spec, ...stored } } } };
}

function updated(before: Plugin, after: Plugin): KubeObject {
  const daemonSet = workloadOf(before);
  const [pod, wanted] = [daemonSet, workloadOf(after)].map(podOf);
  if (renewsInit(before, after)) {
    const [old, { initContainers, volumes }] = [pod, wanted].map(initPartOf);
    pod.volumes = [...pod.volumes!.filter((volume) => !old.volumes.includes(volume)), ...volumes];
    pod.initContainers = initContainers;
  }
  const [{ image, args }] = wanted.containers!;
  Object.assign(pod.containers![0], { image, args });
  Object.assign(pod, { nodeSelector: wanted.nodeSelector, tolerations: wanted.tolerations });
  if (copiesAnnotations(after.device, after.release)) {
    const { annotations = {} } = daemonSet.spec.template.metadata;
    for (const [key, value] of Object.entries(after.at.object.metadata.annotations ?? {})) {
      if (Object.hasOwn(annotations, key)) setOwn(annotations, key, value);
    }
  }
  return daemonSet;
}

/** A new image renews the init container, and so do some edits of the resource. A new release alone does not. */
function renewsInit(before: Plugin, after: Plugin): boolean {
  const [old, unedited, wanted] = [before, { ...before, release: after.release }, after].map((plugin) =>
    initPartOf(podOf(workloadOf(plugin))),
  );
  if (old.initContainers?.[0].image !== wanted.initContainers?.[0].image) return true;
  return !deepEqual(unedited, wanted) && keptInit(before, after).length === 0;
}

/** The init container, with the volumes that are there for it alone. */
function initPartOf({ initContainers, containers, volumes }: PodSpec): InitPart {
  const mounted = recordsIn(containers![0].volumeMounts).map(({ name }) => name);
  return { initContainers, volumes: recordsIn(volumes).filter(({ name }) => !mounted.includes(name)) };
}

function podOf({ spec }: Workload): PodSpec {
  return spec!.template.spec;
}
