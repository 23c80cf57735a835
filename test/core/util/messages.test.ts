import { NodeTarget } from '../../../src/constructs/app/node-target';
import { nearest, show } from '../../../src/core/util/errors';
import { newChart } from '../../support/synth';

test.each([
  ['sharedDevNums', ['image', 'sharedDevNum'], 'sharedDevNum'],
  ['q', ['json', 'quiet'], 'quiet'],
  ['image', ['name', 'controllerImage'], 'controllerImage'],
  ['nam', ['namespace', 'name'], 'name'],
])('the nearest to %s among %j is %s', (name, candidates, meant) => {
  expect(nearest(name, candidates)).toBe(meant);
});

test('an instance given for a plain value is shown by its class and path', () => {
  expect(show([newChart(), new NodeTarget()])).toBe('["<Chart test>","<NodeTarget>"]');
});
