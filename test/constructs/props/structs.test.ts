import * as fs from 'node:fs';
import * as path from 'node:path';
import { k8s } from 'cdk8s-plus-33';
import { structToJson } from '../../../src/constructs/props/structs';

test('quantities and ports are unwrapped, and newer fields are kept', () => {
  const container: k8s.Container = {
    name: 'a',
    restartPolicy: 'Always',
    env: [{ name: 'A', value: '1' }],
    resources: { limits: { 'nvidia.com/gpu': k8s.Quantity.fromNumber(1), memory: k8s.Quantity.fromString('1Gi') } },
    livenessProbe: { httpGet: { port: k8s.IntOrString.fromString('http') } },
  };
  expect(structToJson(container)).toEqual({
    ...container,
    resources: { limits: { 'nvidia.com/gpu': 1, memory: '1Gi' } },
    livenessProbe: { httpGet: { port: 'http' } },
  });
});

test("the keys of a user's map are not respelt", () => {
  expect(structToJson({ hostPid: true, nodeSelector: { hostPid: 'a' } })).toEqual({
    hostPID: true,
    nodeSelector: { hostPid: 'a' },
  });
});

test.each(['cdk8s-plus-27', 'cdk8s-plus-33'])('every field that %s respells gets its spelling back', (name) => {
  const source = fs.readFileSync(path.join(path.dirname(require.resolve(name)), 'imports/k8s.js'), 'utf8');
  const respelt = Array.from(source.matchAll(/'(\w+)': (?:toJson_\w+\()?obj\.(\w+)/g)).filter(
    ([, upstream, own]) => upstream !== own && upstream !== 'openAPIV3Schema',
  );
  expect(respelt.length).toBeGreaterThan(15);
  for (const [, upstream, own] of respelt) expect(structToJson({ [own]: 1 })).toEqual({ [upstream]: 1 });
});
