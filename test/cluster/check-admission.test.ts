import { setTimeout as sleep } from 'node:timers/promises';
import { NO_TARGET } from '../../src/core/check/target';
import { APPLY_CASES, APPLY_CRD } from '../core/check/apply-cases';
import { found } from '../core/check/objects';
import { guardedNamespace, podIn, PODS } from '../core/check/pod-security-cases';
import { TestCluster } from '../support/cluster';

const TIMEOUT_MS = 300_000;

describe.each([
  [34, 'kube-apiserver'],
  [29, '../kubernetes-1.29/bin/kube-apiserver'],
])('on Kubernetes 1.%i', (minor, apiServer) => {
  const cluster = TestCluster.forSuite({ apiServer });
  const targetOf = () => ({ ...NO_TARGET, kubernetes: { text: `1.${minor}`, minor } });

  test(
    'Pod Security forbids the pods that we do, at each level and pinned version',
    async () => {
      const wrong = [];
      for (const level of ['baseline', 'restricted']) {
        for (const version of ['latest', 'v1.21', 'v1.24', 'v1.31']) {
          const home = guardedNamespace(level, version);
          await cluster.request('POST', '/api/v1/namespaces', home);
          for (const pod of Object.values(PODS).flat()) {
            const url = `/api/v1/namespaces/${home.metadata.name}/pods?dryRun=All`;
            const { status, body } = await cluster.request('POST', url, pod);
            const [ours] = found('pod-security', [home, podIn(home, pod)], { targetOf });
            if (status !== (ours ? 403 : 201)) wrong.push({ level, version, server: body.message, ours: ours?.text });
          }
        }
      }
      expect(wrong).toEqual([]);
    },
    TIMEOUT_MS,
  );

  test(
    'a create takes every case of a custom resource, and a server-side apply refuses those that we do',
    async () => {
      await cluster.apply([APPLY_CRD]);
      const url = '/apis/example.com/v1/namespaces/default/widgets';
      const query = '?dryRun=All&fieldValidation=Strict&fieldManager=test';
      while ((await cluster.request('GET', url)).status === 404) await sleep(100);
      const wrong = [];
      for (const resource of [...APPLY_CASES.taken, ...APPLY_CASES.refused]) {
        const created = await cluster.request('POST', url + query, resource);
        const applied = await cluster.request('PATCH', `${url}/w${query}`, resource, {
          'content-type': 'application/apply-patch+yaml',
        });
        if (created.status === 201 && (applied.status === 201) === APPLY_CASES.taken.includes(resource)) continue;
        wrong.push({ resource, created: created.body.message, applied: applied.body.message });
      }
      expect(wrong).toEqual([]);
    },
    TIMEOUT_MS,
  );
});
