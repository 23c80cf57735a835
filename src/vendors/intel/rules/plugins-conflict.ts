import { Problem, Rule } from '../../../check/rule';
import { groupBy } from '../../../manifest/group-by';
import { describeObject } from '../../../manifest/object';
import { isServed, Plugin, pluginsIn, specOf } from '../plugins';
import { describeSpan, has } from '../releases';

export const pluginsConflict: Rule = {
  id: 'intel-plugins-conflict',
  severity: 'error',
  summary: 'Two Intel plugins of one kind that the webhook does not take together.',
  check: ({ objects }) =>
    [...groupBy(pluginsIn(objects).filter(isServed), ({ device }) => device).values()].flatMap(([first, ...others]) =>
      others.flatMap((other) => conflict(first, other)),
    ),
};

function conflict(first: Plugin, second: Plugin): Problem[] {
  const { at, device, release } = second;
  if (at.object.metadata.name === first.at.object.metadata.name) return [];
  const other = describeObject(first.at.object);
  if (!has(release, 'manyPerKind')) {
    const message = `The webhook of ${release.version} takes one ${device.kind}, and there is also ${other}.`;
    return [{ at, message, fix: `Keep one, or use release ${describeSpan('manyPerKind')}.` }];
  }
  const [theirs, ours] = [first, second].map((plugin) => Boolean(specOf(plugin, release).resourceManager));
  if (theirs === ours) return [];
  const message = `The webhook of ${release.version} wants the same value on every GPU plugin, and ${other} has the other.`;
  return [{ at, path: ['spec', 'resourceManager'], value: ours, message, fix: 'Set it on both or on neither.' }];
}
