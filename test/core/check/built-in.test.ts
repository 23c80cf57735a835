import * as path from 'node:path';
import * as fc from 'fast-check';
import { SCHEDULE, TIME_ZONE } from '../../../src/core/check/built-in/schedule';
import { TYPES_WITH_RULES } from '../../../src/core/check/built-in/types';
import { NO_TARGET, parseKubernetesVersion } from '../../../src/core/check/target';
import { isStruct } from '../../../src/core/kube/fields';
import { deepCopy } from '../../../src/core/util/json';
import { readObjects } from '../../../src/core/yaml/read';
import { widgetCsv } from '../../support/bundles';
import { findingsIn } from '../../support/check';
import { ROOT } from '../../support/files';
import { mutations } from '../../support/mutations';

function check(objects: any[], version?: string) {
  const target = { ...NO_TARGET, kubernetes: parseKubernetesVersion(version) };
  return findingsIn(objects, { targetOf: () => target }).filter(
    ({ ruleId }) => ruleId !== 'csv-requirements' && ruleId !== 'operator-group-missing',
  );
}

const brief = (objects: any[], version?: string) =>
  check(objects, version).map(({ severity, ruleId }) => `${severity} ${ruleId}`);

function workload(container: object = {}, pod: object = {}, kind = 'Deployment'): any {
  const spec = { containers: [{ name: 'main', image: 'depot.example/web:1', ...container }], ...pod };
  const template = { metadata: { labels: { app: 'web' } }, spec };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: 'web' },
    spec: { selector: { matchLabels: { app: 'web' } }, template },
  };
}

const LONG_PORT = { ports: [{ name: 'metrics-endpoint', containerPort: 80 }] };

test('a fault is a warning, and an error under a target, with its place, value and fix', () => {
  expect(brief([workload(LONG_PORT)])).toEqual(['warning built-in-value']);
  const [{ severity, text }] = check([workload(LONG_PORT)], '1.34');
  expect(severity).toBe('error');
  expect(text).toMatch(/containers\/0\/ports\/0\/name is "metrics-endpoint": .* at most 15/);
});

test.each([
  [{ resources: { cpu: 1 } }, {}, 'The fields here are claims, limits, requests.'],
  [{ imagePullPolcy: 'Always' }, {}, 'The nearest field is "imagePullPolicy"'],
  [{ capabilities: {} }, {}, 'belongs under /spec/template/spec/containers/0/securityContext.'],
  [{ volumes: [] }, {}, 'belongs under /spec/template/spec.'],
  [{}, { hostnameOverride: 'web' }, 'It came in 1.34'],
  [{}, { resourceClaims: [{ name: 'a', source: {} }] }, 'It was last in 1.30'],
])('an unknown field is explained: %j %j', (container, pod, hint) => {
  expect(check([workload(container, pod)], '1.33').find(({ ruleId }) => ruleId === 'built-in-field')?.text).toContain(
    hint,
  );
});

test('a version beyond the table warns once, and a field that it may have gained is no error', () => {
  const newer = workload(
    { restartPolicy: 'Never' },
    { workloadRef: {}, volumes: [{ name: 'a', image: { reference: 'a' } }] },
  );
  const other = { ...workload({ imagePullPolicy: 'Sometimes' }), metadata: { name: 'other' } };
  const kind = { apiVersion: 'scheduling.k8s.io/v1alpha1', kind: 'Workload', metadata: { name: 'a' } };
  const found = brief([newer, other, kind], '1.36');
  expect(found.filter((one) => one.startsWith('error'))).toEqual([]);
  expect(found.filter((one) => one.endsWith('target-unknown'))).toHaveLength(1);
  expect(brief([workload(LONG_PORT)], '1.36')).toContain('error built-in-value');
});

test.each([
  ['batch/v1beta1', 'CronJob', '1.34', 'error', 'Kubernetes 1.25 removed CronJob at this version. Use batch/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', '1.32', 'error', '1.32 removed'],
  ['resource.k8s.io/v1', 'DeviceClass', '1.33', 'error', 'from Kubernetes 1.34'],
  ['resource.k8s.io/v1beta1', 'DeviceClass', '1.33', 'warning', 'switched on'],
  ['app/v1', 'Deployment', '1.34', 'error', 'Use apps/v1'],
  ['apps/v1', 'Deploymnet', '1.34', 'error', '"Deployment"'],
])('%s %s on %s is an %s', (apiVersion, kind, version, severity, text) => {
  expect(check([{ apiVersion, kind, metadata: { name: 'a' } }], version)).toMatchObject([
    { ruleId: 'built-in-api', severity, text: expect.stringContaining(text) },
  ]);
});

test('an apiVersion that an old target still serves is let through', () => {
  expect(
    brief([{ apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget', metadata: { name: 'a' } }], '1.24'),
  ).toEqual(['warning target-unknown']);
});

test('a gated field only warns, and its value is not judged', () => {
  const object = workload({}, { resourceClaims: [{ name: 'Bad' }] });
  expect(brief([object], '1.33')).toEqual(['warning gated-field']);
  expect(brief([object], '1.34')).toContain('error built-in-value');
});

test("a StatefulSet's pods only warn where the server does not look at them", () => {
  expect(brief([workload(LONG_PORT, {}, 'StatefulSet')], '1.33')).toEqual(['warning built-in-value']);
  expect(brief([workload(LONG_PORT, {}, 'StatefulSet')], '1.34')).toEqual(['error built-in-value']);
});

test('server-side apply refuses a repeated variable', () => {
  expect(brief([workload({ env: [{ name: 'A' }, { name: 'A' }] })], '1.34')).toEqual(['error built-in-list-key']);
});

test('a fault that an older rule reports is not reported twice', () => {
  expect(brief([workload({ resources: { limits: { cpu: 'lots' } } })], '1.34')).toEqual(['error quantity']);
});

test("a Secret's value is never shown", () => {
  const [{ text }] = check([{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { key: 'hunter2!' } }]);
  expect(text).toContain('base64');
  expect(text).not.toContain('hunter2');
});

describe('a CSV', () => {
  test('has its deployments judged, with the volumes that OLM adds', () => {
    const csv = widgetCsv();
    const [container] = csv.spec.install.spec.deployments[0].spec.template.spec.containers;
    container.volumeMounts = [{ name: 'webhook-cert', mountPath: '/certs' }];
    container.env = [{ name: 'A' }, { name: 'A' }];
    expect(check([csv], '1.34')).toMatchObject([
      {
        severity: 'error',
        path: '/spec/install/spec/deployments/0/spec/template/spec/containers/0/volumeMounts/0/name',
      },
    ]);
    csv.spec.webhookdefinitions = [{ deploymentName: 'widget' }];
    expect(check([csv], '1.34')).toEqual([]);
  });

  test.each([
    ['1.30', ['error target-too-old']],
    ['1.31.1', ['error target-too-old']],
    ['1.31', []],
    [undefined, []],
  ])('that needs 1.31.2 is held to the target %s', (version, expected) => {
    const csv = widgetCsv();
    csv.spec.minKubeVersion = '1.31.2';
    expect(brief([csv], version)).toEqual(expected);
  });
});

test('schedules and time zones are read as the server reads them', () => {
  expect(['@daily', '@every 1h30m', '0 0 ? * SUN', '5/10 * 1,15 * *'].filter((one) => !SCHEDULE.accepts(one))).toEqual(
    [],
  );
  expect(
    ['@reboot', '* * * *', '0 0 * * 7', '*/0 * * * *', '5-1 * * * *', 'TZ=UTC 0 0 * * *'].filter(SCHEDULE.accepts),
  ).toEqual([]);
  expect(['UTC', 'Etc/GMT+3', 'Asia/Kolkata', 'US/Pacific', 'CET'].filter((one) => !TIME_ZONE.accepts(one))).toEqual(
    [],
  );
  expect(['Local', 'PST', 'europe/paris', '+01:00', 'Europe/Atlantis', ''].filter(TIME_ZONE.accepts)).toEqual([]);
});

test('every rule is for a type in the table', () => {
  expect(
    TYPES_WITH_RULES.filter((type) => !['', '/v2', '/v1beta1'].some((version) => isStruct(type + version))),
  ).toEqual([]);
});

test('no malformed object makes a rule throw, or is changed', () => {
  const seeds = readObjects(path.join(ROOT, 'test/cluster/built-in')).map(({ object }) => object);
  for (const seed of [...seeds, widgetCsv()]) {
    const property = fc.property(mutations([seed]), (objects) => {
      const before = deepCopy(objects);
      check(objects, '1.34');
      expect(objects).toEqual(before);
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  }
});
