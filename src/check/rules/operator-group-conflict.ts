import { describeSourced } from '../finding';
import { operatorGroupsOf } from '../operator-groups';
import { Problem, Rule } from '../rule';

export const operatorGroupConflict: Rule = {
  id: 'operator-group-conflict',
  severity: 'error',
  summary: 'A namespace has two OperatorGroups, which stops every OLM install in it.',
  check: ({ objects }): Problem[] =>
    Array.from(operatorGroupsOf(objects).values()).flatMap(([first, ...others]) =>
      others.map((at) => ({
        at,
        related: [first],
        message: `Its namespace already has ${describeSourced(first)}, and with two, OLM fails every CSV there.`,
        fix: 'Keep one of them.',
      })),
    ),
};
