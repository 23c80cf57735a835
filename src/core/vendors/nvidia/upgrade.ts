import { Effect } from '../../diff/vendor';
import { describeObject, identityOf, Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { allContainersOf } from '../../kube/pods';
import { notesBetween } from '../gpu-nodes';
import { operatorsIn } from './images';
import { isOperatorContainer, PLUGIN_PROGRAM } from './names';
import { OPERATOR_NOTES, PLUGIN_NOTES } from './releases';
import { daemonsIn, versionOf } from './workloads';

export function upgradeEffects(before: ObjectSet, after: ObjectSet): Effect[] {
  const earlier = daemonsIn(before, PLUGIN_PROGRAM);
  const ofPlugins = daemonsIn(after, PLUGIN_PROGRAM).flatMap(({ at, version }) => {
    const from = earlier.find((other) => identityOf(other.at.object) === identityOf(at.object))?.version;
    return from && version
      ? notesBetween("NVIDIA's device plugin", PLUGIN_NOTES, describeObject(at.object), from, version)
      : [];
  });
  const [[old], [operator]] = [operatorsIn(before), operatorsIn(after)];
  const [from, to] = [old, operator].map((each) => each && operatorVersionOf(each));
  if (!from || !to) return ofPlugins;
  return [
    ...ofPlugins,
    ...notesBetween("NVIDIA's GPU Operator", OPERATOR_NOTES, describeObject(operator.object), from, to),
  ];
}

function operatorVersionOf({ object }: Sourced): string | undefined {
  const image = allContainersOf(object).find(isOperatorContainer)?.image;
  return versionOf(image, object.spec?.version, object.metadata.labels?.['app.kubernetes.io/version']);
}
