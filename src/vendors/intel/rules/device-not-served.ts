import { Problem, Rule } from '../../../check/rule';
import { describeObject } from '../../../manifest/object';
import { isServed, Plugin, pluginsIn } from '../plugins';
import { covers, describeSpan } from '../releases';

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
