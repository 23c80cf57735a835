import { allKinds, holdsIn } from '../../src/core/kube/fields';
import { parsePointer, valueAt } from '../../src/core/util/json';
import { findingsIn } from '../support/check';
import { TestCluster } from '../support/cluster';
import { compare, publishedObjects, Referee, targetOf, writtenSeeds } from './built-in/differential';

const SEED = Number(process.env.CHECK_SEED ?? 7);
/** A few are left out, since their verdict depends on the cluster. */
const MUTANTS = 5300;
const TIMEOUT_MS = 900_000;

describe.each([
  [34, 'kube-apiserver'],
  [29, '../kubernetes-1.29/bin/kube-apiserver'],
])('against kube-apiserver 1.%i', (minor, apiServer) => {
  const cluster = TestCluster.forSuite({ apiServer });
  const referee = new Referee(cluster, minor);

  test(
    'mutated objects get no false error, and 95% of the refusals are caught',
    async () => {
      const { misses, falseErrors, ...counts } = compare(await referee.mutants(SEED, MUTANTS), minor);
      if (process.env.CHECK_SEED) console.log({ ...counts, misses });
      expect(falseErrors).toEqual([]);
      expect(counts.objects).toBeGreaterThanOrEqual(5000);
      expect(counts.refusedByRule).toBeGreaterThan(counts.refused / 2);
      expect(misses.slice(counts.refused * 0.05)).toEqual([]);
      expect(counts.missedRules).toBeLessThanOrEqual(counts.refusedByRule * 0.05);
    },
    TIMEOUT_MS,
  );

  test(
    'the written and the published objects get the verdict of the server',
    async () => {
      const written = writtenSeeds();
      const trials = await referee.judge(
        [...written, ...publishedObjects()].map((object) => ({ object, change: 'none' })),
      );
      expect(compare(trials, minor)).toMatchObject({ misses: [], falseErrors: [] });
      if (minor === 34) expect(trials.filter(({ object, refusal }) => refusal && written.includes(object))).toEqual([]);
    },
    TIMEOUT_MS,
  );

  test('the table has the kinds that the server serves by default', async () => {
    const kinds = allKinds().filter((form) => holdsIn(form, minor));
    for (const apiVersion of new Set(kinds.map((form) => form.apiVersion))) {
      const { body } = await cluster.request('GET', apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`);
      const served = (body.resources ?? []).filter(({ name }: any) => !name.includes('/')).map(({ kind }: any) => kind);
      const listed = kinds.filter((form) => form.apiVersion === apiVersion && !form.isOffByDefault);
      expect([apiVersion, listed.map(({ kind }) => kind).sort()]).toEqual([apiVersion, served.sort()]);
    }
  });

  test('the fields that are said to be gated are those that the server drops', async () => {
    const [recent, leader] = ['recent', 'leader'].map((name) =>
      writtenSeeds().find(({ metadata, spec }) => metadata.name === name && spec.template),
    );
    const pod = recent.spec.template.spec;
    Object.assign(pod, { hostnameOverride: 'recent' });
    Object.assign(pod.containers[0].lifecycle, { stopSignal: 'SIGINT' });
    const term = { topologyKey: 'zone', labelSelector: {}, matchLabelKeys: ['revision'] };
    pod.affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    // With its action dropped, the hook would be refused.
    if (minor < 30) pod.containers[0].lifecycle.preStop.exec = { command: ['true'] };
    for (const object of [recent, leader]) {
      const pathsOf = (ruleId: string) =>
        findingsIn([object], { targetOf: targetOf(minor) })
          .filter((finding) => finding.ruleId === ruleId)
          .map(({ path }) => path);
      for (const steps of pathsOf('built-in-field').map(parsePointer)) {
        delete valueAt(object, steps.slice(0, -1))[steps.at(-1)!];
      }
      const { status, body } = await referee.dryRun(object);
      expect([status, body.message]).toEqual([201, undefined]);
      // The server resets a procMount, and drops the others.
      const dropped = pathsLackedBy(body.spec, object.spec, '/spec').concat(
        pathsOf('gated-field').filter((path) => path.endsWith('/procMount')),
      );
      expect([...new Set(dropped)].sort()).toEqual(pathsOf('gated-field').sort());
    }
  });
});

function pathsLackedBy(stored: any, sent: any, path: string): string[] {
  if (stored === undefined) return [path];
  return typeof sent === 'object'
    ? Object.keys(sent).flatMap((key) => pathsLackedBy(stored[key], sent[key], `${path}/${key}`))
    : [];
}
