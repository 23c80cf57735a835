import { fixesFor, shorten } from '../../../src/cli/apply/session';

const template = JSON.stringify({ spec: { containers: Array(100).fill({ name: 'a', resources: {} }) } });

test('a long quoted value is left out, and each field and cause stays', () => {
  const short = 'spec.selector: Invalid value: {"matchLabels":{"a":"b"}}: field is immutable';
  expect(shorten(`[${short}, spec.template: Invalid value: ${template}: field is immutable]`)).toBe(
    `[${short}, spec.template: Invalid value: {…}: field is immutable]`,
  );
});

test('any other long reason keeps its start and its end', () => {
  expect(shorten(`denied: ${template} is wrong`)).toMatch(/^denied: .{1,600} … .{1,600} is wrong$/);
});

test('a missing namespace has one fix, however many objects it stops', () => {
  const missing = 'Error from server (NotFound): namespaces "gpu" not found';
  expect(fixesFor([missing, 'denied', missing])).toEqual(['Create the namespace gpu, or add it to the input.']);
});
