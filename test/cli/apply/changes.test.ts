import { mayChangeImmutable } from '../../../src/cli/apply/changes';
import { object, workload } from '../../support/delivery';

const service = (spec: object, metadata = {}) => object('v1', 'Service', 'a/b', { spec, metadata });
const applied = { type: 'ClusterIP', selector: { app: 'a', tier: 'b' }, ports: [{ port: 80, name: 'http' }] };
const fieldsV1 = {
  'f:metadata': { 'f:labels': { 'f:old': {} } },
  'f:spec': {
    'f:type': {},
    'f:selector': {},
    'f:ports': { 'k:{"port":80,"protocol":"TCP"}': { '.': {}, 'f:port': {}, 'f:name': {} } },
  },
};
const liveUnder = (manager: string) =>
  service(
    { ...applied, clusterIP: '10.0.0.1', ports: [{ port: 80, name: 'http', protocol: 'TCP' }] },
    { managedFields: [{ manager, operation: 'Apply', fieldsV1 }] },
  );

test("the server's defaults and a change of labels need no dry run", () => {
  expect(mayChangeImmutable(service(applied, { labels: { new: 'x' } }), liveUnder('cdk8s-operator-kit'))).toBe(false);
});

test.each([
  ['a new field', { ...applied, clusterIP: 'None' }],
  ['a removed field', { selector: applied.selector, ports: applied.ports }],
  ['a key removed from a map that is owned whole', { ...applied, selector: { app: 'a' } }],
  ['a field removed from an item', { ...applied, ports: [{ port: 80 }] }],
  ['a removed item', { ...applied, ports: [] }],
])('%s needs a dry run', (_, spec) => {
  expect(mayChangeImmutable(service(spec), liveUnder('cdk8s-operator-kit'))).toBe(true);
});

test('an object that we never applied needs a dry run', () => {
  expect(mayChangeImmutable(service(applied), liveUnder('helm'))).toBe(true);
});

test('a Deployment needs one for its selector and not for its image', () => {
  const live = workload('Deployment', 'a/b');
  expect(mayChangeImmutable(workload('Deployment', 'a/b', { image: 'other' }), live)).toBe(false);
  expect(mayChangeImmutable(workload('Deployment', 'a/b', { app: 'other' }), live)).toBe(true);
});
