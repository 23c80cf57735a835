import { describeSourced } from '../../../check/finding';
import { Cluster, Problem } from '../../../check/rule';
import { Sourced } from '../../../kube/object';
import { ObjectSet } from '../../../kube/object-set';
import { isRecord, JsonPath, stringsIn, valueAt } from '../../../util/json';
import { mayShareNode } from '../../gpu-nodes';
import { isOperatorInSight, unsetOperands } from '../images';
import { CLUSTER_POLICY, DRIVER, GPU_CLUSTER, KINDS } from '../names';
import { fieldsOf, isEnabled, isUnnamed, slotsOf } from '../operands';

export function* operatorRefused({ objects }: Cluster): Iterable<Problem> {
  const [policies, drivers] = [objects.ofKind(CLUSTER_POLICY), objects.ofKind(DRIVER)];
  for (const at of policies) {
    if (at.object.spec?.driver?.useNvidiaDriverCRD !== true && isEnabled(at.object.spec?.driver, true)) {
      yield* precompiled(at, ['spec', 'driver']);
    }
    yield* nriPlugin(at);
  }
  for (const at of drivers) yield* precompiled(at, ['spec']);
  yield* imageFields(objects);
  yield* rivalDrivers(drivers);

  const [policy, ...others] = policies;
  if (!policy) return;
  const first = describeSourced(policy);
  for (const at of others) {
    yield {
      at,
      related: [policy],
      message: `The operator follows one ClusterPolicy and ignores any other, and there is also ${first}.`,
      fix: 'Keep one.',
    };
  }
  for (const at of objects.ofKind(GPU_CLUSTER)) {
    yield {
      at,
      related: [policy],
      message: `The operator refuses a GPUCluster beside ${first}.`,
      fix: 'Keep one of the two.',
    };
  }
  for (const at of policy.object.spec?.driver?.useNvidiaDriverCRD === true ? [] : drivers) {
    yield {
      at,
      related: [policy],
      message: `The operator ignores it, since ${first} makes the driver itself.`,
      fix: 'Set driver.useNvidiaDriverCRD to true there.',
    };
  }
}

/** @param path leads to the driver's own fields */
function* precompiled(at: Sourced, path: JsonPath): Iterable<Problem> {
  const driver = valueAt(at.object, path);
  if (driver?.usePrecompiled !== true) return;
  for (const part of ['gds', 'gdrcopy'].filter((each) => isEnabled(at.object.spec[each], false))) {
    const message = `The operator refuses ${part} with a precompiled driver.`;
    yield { at, path: ['spec', part, 'enabled'], value: true, message, fix: `Turn off ${part} or usePrecompiled.` };
  }
  const field = ['version', 'image'].find((each) => stringsIn([driver[each]])[0]?.includes('sha256:'));
  if (field) {
    const message =
      "The operator adds the kernel's version to a precompiled driver's tag, and cannot do so to a digest.";
    yield {
      at,
      path: [...path, field],
      value: driver[field],
      message,
      fix: 'Give the driver branch as the version, such as "580".',
    };
  } else if (isUnnamed(driver)) {
    const message = "The operator does not take a precompiled driver's image from its variables.";
    yield { at, path: [...path, 'usePrecompiled'], value: true, message, fix: 'Give repository, image and version.' };
  }
}

function* nriPlugin(at: Sourced): Iterable<Problem> {
  const { spec } = at.object;
  if (spec?.cdi?.nriPluginEnabled !== true) return;
  for (const part of ['cdi', 'toolkit'].filter((each) => !isEnabled(spec[each], true))) {
    const message = `The operator refuses the NRI plugin while ${part}.enabled is false.`;
    yield {
      at,
      path: ['spec', 'cdi', 'nriPluginEnabled'],
      value: true,
      message,
      fix: `Turn it off, or turn on ${part}.`,
    };
  }
}

function* imageFields(objects: ObjectSet): Iterable<Problem> {
  for (const at of KINDS.flatMap((kind) => objects.ofKind(kind))) {
    for (const slot of slotsOf(at.object)!.filter(({ runs }) => runs)) {
      const fields = fieldsOf(at.object, slot);
      const missing = ['repository', 'image', 'version'].filter((field) => !fields[field]);
      // An NVIDIADriver's own image has a default.
      const isDue = fields.repository || fields.version || (!slot.variable && slot.path.length > 0 && !fields.image);
      if (!isDue || missing.length === 0) continue;
      const message = `It has no ${missing.join(' or ')}, so the operator cannot put its image together.`;
      yield {
        at,
        path: ['spec', ...slot.path],
        message,
        fix: 'Give repository, image and version, or the whole reference as image alone.',
      };
    }
  }
  for (const { at, slots } of isOperatorInSight(objects) ? unsetOperands(objects) : []) {
    for (const { path, variable } of slots) {
      const message = `It names no image for ${path.join('.')}, and the operator has no variable ${variable} to fall back on.`;
      yield {
        at,
        path: ['spec', ...path],
        message,
        fix: 'Give repository, image and version, or set enabled to false.',
      };
    }
  }
}

/** A default NVIDIADriver takes only the nodes that no other selects. */
function* rivalDrivers(drivers: readonly Sourced[]): Iterable<Problem> {
  const isDefault = ({ object }: Sourced): boolean => object.spec?.default === true;
  const podOf = ({ object }: Sourced): object => ({
    nodeSelector: isRecord(object.spec?.nodeSelector) ? object.spec.nodeSelector : {},
  });
  for (const [index, at] of drivers.entries()) {
    const other = drivers
      .slice(0, index)
      .find((each) => isDefault(each) === isDefault(at) && (isDefault(at) || mayShareNode(podOf(at), podOf(each))));
    if (!other) continue;
    const cause = isDefault(at) ? 'is the default, as is' : 'may select the same node as';
    const fix = isDefault(at) ? 'Keep one default.' : 'Give the two different values for one label of nodeSelector.';
    yield { at, related: [other], message: `It ${cause} ${describeSourced(other)}, which the operator refuses.`, fix };
  }
}
