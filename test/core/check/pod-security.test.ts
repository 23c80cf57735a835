import { NO_TARGET } from '../../../src/core/check/target';
import { deployment, found, namespace } from './objects';
import { guardedNamespace, podIn, PODS } from './pod-security-cases';

// test/cluster/check-admission.test.ts holds the same pods to the server.
const LEVELS = ['privileged', 'baseline', 'restricted'];
const targeted = { targetOf: () => ({ ...NO_TARGET, kubernetes: { text: '1.34', minor: 34 } }) };

test.each(LEVELS)('under the level %s, exactly the pods that need a lower one are found', (level) => {
  const home = guardedNamespace(level);
  const isWrong = (pod: any, meets: string) =>
    found('pod-security', [home, podIn(home, pod)]).length !== Number(LEVELS.indexOf(meets) < LEVELS.indexOf(level));
  expect(LEVELS.flatMap((meets) => PODS[meets].filter((pod) => isWrong(pod, meets)))).toEqual([]);
});

test('one finding lists all that a workload must change, and only warns, since the server takes the workload', () => {
  const home = guardedNamespace('restricted');
  const text = expect.stringMatching(/restricted.*runAsNonRoot.*allowPrivilegeEscalation.*drop.*seccompProfile/);
  expect(found('pod-security', [home, podIn(home, deployment())], targeted)).toMatchObject([
    { severity: 'warning', text },
  ]);
});

test('a Pod that the server would refuse warns, and is an error under a target', () => {
  const home = guardedNamespace('restricted');
  const objects = [home, podIn(home, PODS.baseline[0])];
  expect([{}, targeted].map((known) => found('pod-security', objects, known)[0].severity)).toEqual([
    'warning',
    'error',
  ]);
});

test.each([
  ['enforce', 'Restricted', 'error'],
  ['warn-version', '1.34', 'error'],
  // The server ignores a label that it does not know.
  ['enforced', 'baseline', 'warning'],
])('the label %s=%s gives one %s', (key, value, severity) => {
  const labelled = namespace('ops', { [`pod-security.kubernetes.io/${key}`]: value });
  expect(found('pod-security', [labelled], targeted)).toMatchObject([{ severity }]);
});
