import { diffObjects } from '../../../../src/core/diff/diff';
import { ObjectSet } from '../../../../src/core/kube/object-set';
import { VENDORS } from '../../../../src/core/vendors';
import { configMap, instaScale, mcad, subscription } from './support';

function planOf(from: any[], to: any[]) {
  const [before, after] = [from, to].map((objects) => new ObjectSet(objects.map((object) => ({ object, origin: {} }))));
  return diffObjects({ before, after }, { vendors: VENDORS });
}

const subjects = (entries: readonly any[]) => entries.map(({ subject }) => subject);
const commands = (from: any[], to: any[]) => planOf(from, to).notes.flatMap(({ command }) => command ?? []);
const releaseNotes = (from: string, to: string) =>
  planOf([subscription(from)], [subscription(to)]).notes.flatMap(
    ({ message }) => /^.*?CodeFlare \S+(?=:)/.exec(message) ?? [],
  );

test("a new MCAD image restarts that MCAD's Deployment, and nothing else", () => {
  const withImage = (tag: string) => [mcad({ controllerImage: `example.com/mcad:${tag}` }), instaScale()];
  const plan = planOf(withImage('a'), withImage('b'));
  expect(subjects(plan.restarts)).toEqual(['Deployment team-a/mcad-controller-batch']);
  expect(plan.breaking).toEqual([]);
});

test('a bump of the operator restarts the controllers that follow its default image', () => {
  const resources = [mcad(), instaScale({ controllerImage: 'example.com/scaler:1' })];
  const plan = planOf([subscription('0.2.2'), ...resources], [subscription('0.2.3'), ...resources]);
  expect(subjects(plan.restarts)).toEqual(['Deployment team-a/mcad-controller-batch']);
});

test('each release crossed gives its note, in either direction', () => {
  expect(releaseNotes('0.2.2', '1.3.0').sort()).toEqual(['CodeFlare 0.2.3', 'CodeFlare 1.0.0-rc.1', 'CodeFlare 1.3.0']);
  expect(releaseNotes('0.2.3', '0.2.0')).toEqual(['This undoes CodeFlare 0.2.3']);
  expect(releaseNotes('1.15.0', '1.16.0')).toEqual([]);
});

test('leaving 0.2.3 breaks each MCAD that is there', () => {
  const plan = planOf([subscription('0.2.3'), mcad()], [subscription('1.0.0')]);
  expect(plan.breaking).toEqual([
    {
      id: 'resource-abandoned',
      subject: 'MCAD team-a/batch',
      message: expect.stringMatching(/Delete it while 0\.2\.3/),
    },
  ]);
});

test('the step from v1beta1 to v1beta2 breaks on the AppWrapper CRD', () => {
  const breaking = (from: string) => planOf([subscription(from)], [subscription('1.16.0')]).breaking;
  expect(breaking('0.2.3')).toEqual([expect.objectContaining({ message: expect.stringMatching(/delete the CRD/) })]);
  expect(breaking('1.4.2')).toEqual([]);
});

test('a changed setting of an MCAD needs a restart, unless it was the default or the pod restarts anyway', () => {
  expect(commands([mcad()], [mcad({ preemptionEnabled: true })])).toEqual([
    'kubectl rollout restart deployment/mcad-controller-batch --namespace team-a',
  ]);
  expect(commands([mcad()], [mcad({ preemptionEnabled: false })])).toEqual([]);
  expect(commands([mcad()], [mcad({ preemptionEnabled: true, controllerImage: 'a.io/b:1' })])).toEqual([]);
});

test('a name stays one word in the command', () => {
  expect(commands([mcad({}, { name: 'a b' })], [mcad({ dispatcherMode: true }, { name: 'a b' })])).toEqual([
    "kubectl rollout restart 'deployment/mcad-controller-a b' --namespace team-a",
  ]);
});

test("a changed operator's ConfigMap needs a restart, unless only its formatting changed", () => {
  const before = [subscription('1.16.0'), configMap('appwrapper: {enabled: false}')];
  expect(commands(before, [before[0], configMap('appwrapper: {enabled: true}')])).toEqual([
    'kubectl rollout restart deployment/codeflare-operator-manager --namespace openshift-operators',
  ]);
  expect(commands(before, [before[0], configMap('appwrapper:\n  enabled: false\n')])).toEqual([]);
});
