import { App, Chart, Testing } from 'cdk8s';
import * as kit from '../../../src';
import { ApplyFailure } from '../../../src/cli/apply/session';
import { InputError } from '../../../src/core/util/errors';
import { tempFolder } from '../../support/files';
import { captureWarnings, newChart } from '../../support/synth';

captureWarnings();
const DEFINITION = { name: 'a', version: '1.0.0', image: 'corp.example/a' };
const PLUGIN = { image: 'corp.example/p:1', namespace: 'ops' };

describe.each([
  ['App', App],
  ['FastApp', kit.FastApp],
])("under %s, the caller's line is in the trace of", (_, Base) => {
  const chart = () => new Chart(new Base(), 'c');
  const valueFrom = { secretKeyRef: { name: 1, key: [] } } as any;
  test.each<[string, () => unknown]>([
    ['a prop', () => new kit.DevicePlugin(chart(), 'p', { ...PLUGIN, namespace: 'A' })],
    ['an item', () => new kit.DevicePlugin(chart(), 'p', { ...PLUGIN, imagePullSecrets: ['A'] })],
    ['a variable', () => new kit.OperatorDefinition({ ...DEFINITION, env: [{ name: 'a=b' }] })],
    ['a struct', () => new kit.OperatorDefinition({ ...DEFINITION, env: [{ name: 'a', valueFrom }] })],
    ['a rule', () => new kit.OperatorDefinition({ ...DEFINITION, permissions: [{ verbs: [] }] })],
    ['a taint', () => new kit.NodeTarget({ taints: ['x'] })],
    ['a subclass', () => new kit.IntelOperator(chart(), 'i', { version: '0.36.0', imagePullSecrets: ['A'] })],
    ['a file', () => new kit.Manifests(chart(), 'm', { path: 'no-such-file.yaml' })],
  ])('%s', (__, call) => {
    const { stackTraceLimit } = Error;
    // Node's default, which jest raises.
    Error.stackTraceLimit = 10;
    try {
      expect(call).toThrow(expect.objectContaining({ stack: expect.stringContaining(__filename) }));
      expect(Error.stackTraceLimit).toBe(10);
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  });
});

describe('two installed copies', () => {
  let other: typeof kit;
  let OtherError: typeof InputError;
  beforeAll(() => {
    const peers = { cdk8s: require('cdk8s'), constructs: require('constructs') };
    for (const [name, peer] of Object.entries(peers)) jest.doMock(name, () => peer);
    jest.isolateModules(() => {
      other = require('../../../src');
      OtherError = require('../../../src/core/util/errors').InputError;
    });
  });

  function synthesise(values: typeof kit) {
    const app = new kit.FastApp();
    const chart = new Chart(app, 'c', { namespace: 'ops' });
    new values.ImagePolicy(app, 'images', { mirrors: { 'corp.example': 'm.example' } });
    const definition = new values.OperatorDefinition(DEFINITION);
    const nodes = new values.NodeTarget({ labels: { pool: 'a' } });
    const certificates = values.Certificates.certManager();
    new kit.Operator(chart, 'op', { definition, nodes, certificates, watch: values.Watch.allNamespaces() });
    const catalogSource = new values.CatalogSource(chart, 'source', { name: 's', image: 'corp.example/s:1' });
    new kit.Subscription(chart, 'sub', { packageName: 'b', catalogSource });
    const catalog = new values.ClusterCatalog(chart, 'catalog', { name: 'c', image: 'corp.example/c:1' });
    new kit.ClusterExtension(chart, 'ext', { packageName: 'c', catalog, serviceAccountName: 'installer' });
    const operator = new values.IntelOperator(chart, 'intel', { version: '0.36.0' });
    new kit.IntelGpuDevicePlugin(chart, 'gpu', { operator });
    new kit.Bundle(app, 'bundle', { definition }).write(tempFolder());
    return app.synthYaml();
  }

  test("take each other's values, and give what one copy gives", () => {
    expect(other.Operator).not.toBe(kit.Operator);
    const yaml = synthesise(other);
    expect(yaml).toBe(synthesise(kit));
    expect(yaml).toContain('m.example/a:1.0.0');
  });

  test("know each other's operators and errors", () => {
    const definition = new kit.OperatorDefinition(DEFINITION);
    expect(kit.Operator.isOperator(new other.Operator(Testing.chart(), 'o', { definition, namespace: 'a' }))).toBe(
      true,
    );
    const error = new OtherError('a');
    expect([InputError, ApplyFailure].map((Class) => error instanceof Class)).toEqual([true, false]);
  });

  test('a look-alike is refused', () => {
    const catalog = new other.CatalogSource(newChart({ namespace: 'a' }), 's', { name: 's', image: 'a.example/s:1' });
    const props = { packageName: 'c', namespace: 'a', serviceAccountName: 'a', catalog: catalog as any };
    expect(() => new kit.ClusterExtension(newChart(), 'e', props)).toThrow('Give a ClusterCatalog.');
  });
});
