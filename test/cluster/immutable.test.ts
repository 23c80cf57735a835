import * as fc from 'fast-check';
import { immutableChanges, LIMITS } from '../../src/core/diff/immutable';
import { groupKindOf } from '../../src/core/kube/object';
import { TestCluster } from '../support/cluster';
import { IMMUTABLE_CASES, KindCases } from './immutable-cases';

const SEED = 7;
const PAIRS_PER_CASE = 12;
const REFUSED_UPDATE =
  /immutable|Forbidden: (pod )?updates to|may not change once set|cannot change roleRef|can not be less than|may not be changed|must be less than or equal to previous|existing toleration|only deletion is allowed|may not add or remove|may not be updated|can only be modified in tandem/;

const cluster = TestCluster.forSuite();
const copy = (value: unknown) => JSON.parse(JSON.stringify(value));

function edited(base: any, edits: KindCases['edits']) {
  const object = copy(base);
  for (const [path, value] of edits.flatMap(Object.entries)) {
    const steps = path.split('.');
    const parent = steps.slice(0, -1).reduce((at, step) => at?.[step], object);
    if (parent) parent[steps.at(-1)!] = value === undefined ? undefined : copy(value);
  }
  return copy(object);
}

function apply(url: string, object: any, query = '') {
  const headers = { 'content-type': 'application/apply-patch+yaml' };
  return cluster.request('PATCH', `${url}/${object.metadata.name}?fieldManager=test${query}`, object, headers);
}

beforeAll(() =>
  cluster.request('POST', '/apis/storage.k8s.io/v1/storageclasses', {
    metadata: { name: 'growing' },
    provisioner: 'example.com/disk',
    allowVolumeExpansion: true,
  }),
);

test('every kind in the table has cases', () => {
  expect(IMMUTABLE_CASES.map(({ base }) => groupKindOf(base))).toEqual(expect.arrayContaining(Object.keys(LIMITS)));
});

test.each(IMMUTABLE_CASES.map((cases, index) => [cases.base.kind, index, cases] as const))(
  'the table and the API server refuse the same updates of a %s (case %i)',
  async (kind, index, { url, base, edits, status }) => {
    const before = { ...base, metadata: { name: `case-${index}`, ...base.metadata } };
    const created = await apply(url, before);
    expect(created.body.message).toBeUndefined();
    if (kind === 'CustomResourceDefinition') await cluster.apply([before]);
    if (status) {
      const headers = { 'content-type': 'application/merge-patch+json' };
      await cluster.request('PATCH', `${url}/${before.metadata.name}/status`, { status }, headers);
    }

    const pairs = fc.sample(fc.subarray(edits, { minLength: 2, maxLength: 2 }), {
      seed: SEED,
      numRuns: PAIRS_PER_CASE,
    });
    const disagreements = [];
    for (const update of [...edits.map((edit) => [edit]), ...pairs]) {
      const after = edited(before, update);
      const answer = await apply(url, after, '&dryRun=All');
      const isRefused = answer.status !== 200;
      // Two edits together may make an object that is invalid in itself.
      if (isRefused && update.length > 1 && !REFUSED_UPDATE.test(answer.body.message)) continue;
      const starts = kind === 'Pod' ? [before] : [before, created.body];
      const verdicts = starts.map((start) => immutableChanges(start, after).length > 0);
      if (verdicts.includes(!isRefused)) {
        disagreements.push({ update, verdicts, server: answer.body.message?.slice(0, 300) });
      }
    }
    expect(disagreements).toEqual([]);
  },
  120_000,
);
