import { Problem, Rule } from '../../../check/rule';
import { devicesOf } from '../devices';
import { Installation, installationsIn } from '../installation';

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
