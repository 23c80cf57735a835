import { Effect } from '../../diff/vendor';
import { parseReference } from '../../image/reference';
import { describeObject, identityOf } from '../../kube/object';
import { ObjectSet, SourcedPod } from '../../kube/object-set';
import { recordsIn } from '../../util/json';
import { notesBetween } from '../gpu-nodes';
import { CHART_NOTES, CHART_RELEASES } from './releases';

/** The DaemonSets of AMD's plugin, from its chart or its static manifests. */
export function pluginsIn(objects: ObjectSet): SourcedPod[] {
  return objects.pods.filter(
    ({ owner, template }) =>
      owner.object.kind === 'DaemonSet' &&
      recordsIn(template.spec.containers).some(
        ({ name }) => typeof name === 'string' && /^amd-?gpu-dp-cntr/.test(name),
      ),
  );
}

export function upgradeEffects(before: ObjectSet, after: ObjectSet): Effect[] {
  const earlier = pluginsIn(before);
  return pluginsIn(after).flatMap((plugin) => {
    const { object } = plugin.owner;
    const old = earlier.find(({ owner }) => identityOf(owner.object) === identityOf(object));
    const [from, to] = [old && chartVersionOf(old), chartVersionOf(plugin)];
    return from && to ? notesBetween("AMD's chart", CHART_NOTES, describeObject(object), from, to) : [];
  });
}

function chartVersionOf({ template }: SourcedPod): string | undefined {
  const tags = recordsIn(template.spec.containers).map(({ image }) => parseReference(image)?.tag);
  return CHART_RELEASES.find(({ tag }) => tags.includes(tag))?.version;
}
