import { Problem, Rule } from '../../../check/rule';
import { hasLabels } from '../../../kube/labels';
import { describeObject } from '../../../kube/object';
import { isRecord } from '../../../util/json';
import { devicesOf } from '../devices';
import { Installation, installationsIn } from '../installation';
import { OWN_LABELS, prefixed } from '../names';
import { isServed, Plugin, pluginsIn } from '../plugins';
import { covers, describeSpan, has } from '../releases';

export const deviceNotServed: Rule = {
  id: 'intel-device-not-served',
  severity: 'error',
  summary: "An Intel plugin of a kind that the operator's release lacks, or that its devices leave out.",
  check: ({ objects }) =>
    pluginsIn(objects)
      .filter((plugin) => !isServed(plugin))
      .map(problemOf),
};

function problemOf({ at, device, installation, release }: Plugin): Problem {
  const operator = describeObject(installation!.owner.object);
  if (!covers(device, release)) {
    const message = `The operator, ${operator}, is release ${release.version}, which has no ${device.kind}.`;
    return { at, message, fix: `Use release ${describeSpan(device)}.` };
  }
  const served = installation!.deviceFlags.map(({ value }) => value).join(', ');
  const message = `The operator, ${operator}, serves only the devices ${served}.`;
  return { at, message, fix: `Add ${device.name} to its devices, which is the argument --devices=${device.name}.` };
}

export const devicesFlag: Rule = {
  id: 'intel-devices-flag',
  severity: 'error',
  summary: "A --devices argument at which Intel's operator exits: a list, a repeat or an unknown device.",
  check: ({ objects }) => installationsIn(objects).flatMap((installation) => [...problemsOf(installation)]),
};

function* problemsOf({ owner: at, deviceFlags, candidates, isGuess }: Installation): Iterable<Problem> {
  const known: string[] | undefined =
    candidates.length > 0 && !isGuess
      ? devicesOf(candidates[candidates.length - 1]).map(({ name }) => name)
      : undefined;
  const seen = new Set<string>();
  for (const { value, path } of deviceFlags.filter((flag) => !flag.value.includes('$('))) {
    const exits = (cause: string, fix: string): Problem => ({
      at,
      path,
      value,
      message: `The operator exits at ${cause}.`,
      fix,
    });
    if (value.includes(',')) {
      yield exits('a list of devices', 'Repeat --devices for each one.');
    } else if (seen.has(value)) {
      yield exits('a device that is named twice', 'Remove this one.');
    } else if (known && !known.includes(value)) {
      yield exits('a device that it does not know', `Use one of ${known.join(', ')}.`);
    }
    seen.add(value);
  }
}

export const serviceSelector: Rule = {
  id: 'intel-service-selector',
  severity: 'warning',
  summary: "Another workload's pods that the webhook Service of Intel's operator selects too.",
  *check({ objects }) {
    const installations = installationsIn(objects);
    for (const { pod, owner, candidates } of installations) {
      const { namespace } = owner.object.metadata;
      const release = candidates.at(-1);
      const service = pod && release && objects.find('Service', namespace, prefixed(release, 'webhook-service'));
      const selector = service?.object.spec?.selector;
      if (!service || !isRecord(selector) || Object.keys(selector).length === 0) continue;
      const ownLabel = has(release, 'managerLabel')
        ? `manager: ${OWN_LABELS.manager}`
        : "a label that only Intel's pods have";
      for (const other of objects.pods) {
        if (
          other.owner.object.metadata.namespace !== namespace ||
          !hasLabels(other.template.metadata?.labels, selector)
        ) {
          continue;
        }
        if (installations.some((installation) => installation.pod === other)) continue;
        yield {
          at: service,
          path: ['spec', 'selector'],
          value: selector,
          message: `It also selects the pods of ${describeObject(other.owner.object)}, so some webhook calls will fail.`,
          fix: `Move one of the two to another namespace, or also select ${ownLabel}.`,
        };
      }
    }
  },
};
