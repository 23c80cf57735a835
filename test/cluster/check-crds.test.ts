import { validateCrd } from '../../src/core/check/crd';
import { findBundles, readBundle } from '../../src/core/olm/bundle/read';
import { CEL_CASES, crdWithRule } from '../core/check/cel-cases';
import { TestCluster } from '../support/cluster';
import { reference } from '../support/files';
import { CrdMutator } from './crd-mutations';

const SEED = Number(process.env.CHECK_SEED ?? 7);
const TIMEOUT_MS = 900_000;
/** The server takes a second over each of the largest CRDs, and they hold nothing that the others lack. */
const LARGEST_MUTATED = 8_000;

const withoutDescriptions = (crd: any) =>
  JSON.stringify(crd, (key, value) => (key === 'description' && typeof value === 'string' ? undefined : value));

const published = findBundles(reference('bundles'))
  .flatMap((folder) => readBundle(folder).objects.map(({ object }) => object))
  .filter(({ apiVersion }) => apiVersion === 'apiextensions.k8s.io/v1')
  .map(({ status, ...crd }) => withoutDescriptions(crd))
  .filter((text) => text.length < LARGEST_MUTATED)
  .map((text) => JSON.parse(text));

describe.each([
  [34, 'kube-apiserver', 1500],
  [29, '../kubernetes-1.29/bin/kube-apiserver', 300],
])('on Kubernetes 1.%i', (minor, apiServer, mutants) => {
  const cluster = TestCluster.forSuite({ apiServer });

  async function verdicts(crd: any) {
    const url = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All';
    const { status, body } = await cluster.request('POST', url, crd);
    expect([201, 422]).toContain(status);
    return { server: status === 201 ? undefined : body.message.slice(0, 400), ours: validateCrd(crd, minor)[0] };
  }

  test(
    'each CEL rule compiles, and holds or fails, as on the server',
    async () => {
      const wrong = [];
      for (const rule of Object.values(CEL_CASES).flat()) {
        for (const runs of [false, true]) {
          const { server, ours } = await verdicts(crdWithRule(rule, runs));
          if (Boolean(server) !== Boolean(ours)) wrong.push({ rule, runs, server, ours });
        }
      }
      expect(wrong).toEqual([]);
    },
    TIMEOUT_MS,
  );

  test(
    'of mutated CRDs we refuse only what the server refuses, and 95% of that',
    async () => {
      const mutator = new CrdMutator(SEED);
      const withRules = published.filter((crd) => JSON.stringify(crd).includes('x-kubernetes-validations'));
      const [falseErrors, misses] = [[] as unknown[], [] as unknown[]];
      let refused = 0;
      for (let count = 0; count < mutants; count++) {
        const pool = count % 2 === 0 ? published : withRules;
        const [crd, change] = mutator.mutate(pool[Math.floor(count / 2) % pool.length]);
        const { server, ours } = await verdicts(crd);
        if (server) refused++;
        if (Boolean(server) !== Boolean(ours)) (server ? misses : falseErrors).push({ change, server, ours });
      }
      console.info(`Seed ${SEED}: ${JSON.stringify({ crds: published.length, mutants, refused, misses }, null, 1)}`);
      expect(falseErrors).toEqual([]);
      expect(misses.length).toBeLessThanOrEqual(refused * 0.05);
      expect(Math.min(refused, mutants - refused)).toBeGreaterThan(mutants / 4);
    },
    TIMEOUT_MS,
  );
});
