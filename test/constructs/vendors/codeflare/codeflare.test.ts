import { ApiObject, App, Duration, JsonPatch } from 'cdk8s';
import { k8s } from 'cdk8s-plus-33';
import { CatalogSource } from '../../../../src';
import { ImagePolicy } from '../../../../src/constructs/app/image-policy';
import { NodeTarget } from '../../../../src/constructs/app/node-target';
import { InstallMethod, Watch } from '../../../../src/constructs/operator';
import { CodeFlareOperator, InstaScale, Mcad } from '../../../../src/constructs/vendors/codeflare';
import { RELEASES } from '../../../../src/core/vendors/codeflare/releases';
import { documentsIn } from '../../../../src/core/yaml/read';
import { captureWarnings, newChart, only } from '../../../support/synth';

const warnings = captureWarnings();
const DIGEST = `sha256:${'ab'.repeat(32)}`;

function stack(props: any = {}, chart = newChart()) {
  return { chart, operator: new CodeFlareOperator(chart, 'codeflare', { version: '0.2.3', ...props }) };
}

const subscriptionOf = (props: any) => only(stack(props).chart.toJson(), 'Subscription');

function specOf(Kind: any, props: any = {}, version = '0.2.3') {
  const { chart, operator } = stack({ version });
  new Kind(chart, 'batch', { operator, ...props });
  return chart.toJson().at(-1).spec;
}

describe('CodeFlareOperator', () => {
  test('is one Subscription to the community catalog, held at the version, and owns no namespace', () => {
    const { chart, operator } = stack();
    expect(chart.toJson()).toEqual([
      {
        apiVersion: 'operators.coreos.com/v1alpha1',
        kind: 'Subscription',
        metadata: { name: 'codeflare-operator', namespace: 'openshift-operators' },
        spec: {
          name: 'codeflare-operator',
          channel: 'alpha',
          source: 'community-operators',
          sourceNamespace: 'openshift-marketplace',
          installPlanApproval: 'Manual',
          startingCSV: 'codeflare-operator.v0.2.3',
        },
      },
    ]);
    expect(operator).toMatchObject({
      csvName: 'codeflare-operator.v0.2.3',
      appWrapperApiVersion: 'workload.codeflare.dev/v1beta1',
    });
    expect(operator.apiObjects).toEqual([ApiObject.of(operator)]);
  });

  test('takes another catalog, by name or as a construct', () => {
    expect(subscriptionOf({ source: 'mirror', sourceNamespace: 'olm' }).spec).toMatchObject({
      source: 'mirror',
      sourceNamespace: 'olm',
    });
    const chart = newChart({ namespace: 'ops' });
    stack({ catalogSource: new CatalogSource(chart, 'mirror', { image: 'example.com/catalog:1' }) }, chart);
    expect(only(chart.toJson(), 'Subscription').spec).toMatchObject({ source: 'mirror', sourceNamespace: 'ops' });
  });

  test("passes nodes, env and resources on to the operator's pod", () => {
    const nodes = new NodeTarget({ labels: { pool: 'infra' } });
    const resources = { limits: { cpu: k8s.Quantity.fromString('1') } };
    const env = [{ name: 'A', value: 'b' }];
    expect(subscriptionOf({ nodes, env, resources, watch: Watch.allNamespaces() }).spec.config).toEqual({
      nodeSelector: { pool: 'infra' },
      env,
      resources: { limits: { cpu: '1' } },
    });
  });

  test('basedOn still holds once its version is a known one', () => {
    const { operator } = stack({ version: '1.2.0', basedOn: '0.2.3' });
    expect([operator.version, operator._release.version]).toEqual(['1.2.0', '0.2.3']);
  });

  test('basedOn gives an unknown version the facts of a known one', () => {
    const { chart, operator } = stack({ version: '0.2.4', basedOn: '0.2.3' });
    new Mcad(chart, 'batch', { operator });
    expect(only(chart.toJson(), 'Subscription').spec.startingCSV).toBe('codeflare-operator.v0.2.4');
    expect(only(chart.toJson(), 'MCAD').spec.controllerImage).toMatch(/:release-v1\.34\.1$/);
  });

  test.each(RELEASES.map(({ version }) => version))('%s synthesises with no warning and no placeholder', (version) => {
    const { chart, operator } = stack({ version });
    if (version.startsWith('0.')) {
      for (const Kind of [Mcad, InstaScale]) new Kind(chart, Kind.name.toLowerCase(), { operator });
    }
    expect(JSON.stringify(chart.toJson())).not.toMatch(/v0\.0\.0|undefined/);
    expect(warnings).toEqual([]);
  });

  test.each([
    [{ version: undefined }, /version is missing. The known releases are 0.0.1, .*1.16.0\./],
    [{ version: 'release-v0.0.0' }, /version is "release-v0.0.0". That is upstream's placeholder/],
    [{ version: '0.0.0', basedOn: '0.2.3' }, /placeholder/],
    [{ version: 'v0.2.3' }, /no leading "v"/],
    [{ version: '0.2.1' }, /version is "0.2.1". The known releases are .* set basedOn/],
    [{ version: '2.0.0', basedOn: '1.99.0' }, /basedOn is "1.99.0". The known releases are/],
    [{ image: 'example.com/codeflare:v0.0.0' }, /image is .*placeholder/],
    [{ image: 'example.com/codeflare:1' }, /image is .* A Subscription cannot set that. Give bundle/],
    [{ install: InstallMethod.CSV }, /install is "csv". A Subscription cannot/],
    [{ watch: Watch.ownNamespace() }, /watch is .* only AllNamespaces/],
    [{ config: {} }, /settings of 1.16.0, not 0.2.3/],
    [{ oauthProxyImage: 'example.com/proxy:1' }, /Use 1.6.0 or later/],
    [{ bundle: 'missing' }, /missing: no such file/],
    [{ nodes: {} }, /test\/codeflare: nodes is {}/],
  ])('%j is refused at the call', (props, message) => {
    expect(() => stack(props)).toThrow(message);
  });
});

describe('1.16.0', () => {
  const version = '1.16.0';
  function fileOf(config: any) {
    const { data, metadata } = only(stack({ version, config }).chart.toJson(), 'ConfigMap');
    expect([metadata, Object.keys(data)]).toEqual([
      { name: 'codeflare-operator-config', namespace: 'openshift-operators' },
      ['config.yaml'],
    ]);
    expect(warnings).toEqual([]);
    return documentsIn(data['config.yaml'], 'config.yaml')[0]?.object;
  }

  test('writes out both operand images, where a policy mirrors them', () => {
    const { chart } = stack({ version, oauthProxyImage: 'proxy:2' });
    new ImagePolicy(chart, 'images', {
      mirrors: { 'registry.redhat.io': 'example.com/rh', 'docker.io': 'example.com/hub' },
    });
    expect(only(chart.toJson(), 'Subscription').spec.config.env).toEqual([
      { name: 'CERT_GENERATOR_IMAGE', value: expect.stringMatching(/^example.com\/rh\/ubi9@sha256:/) },
      { name: 'OAUTH_PROXY_IMAGE', value: 'example.com/hub/library/proxy:2' },
    ]);
  });

  test("puts AppWrapper's options under Config, with durations in nanoseconds", () => {
    const faultTolerance = { resetPause: Duration.minutes(5), retryLimit: 0, failureGracePeriod: Duration.millis(0) };
    const autopilot = { monitorNodes: false, resourceTaints: { 'example.com/gpu': ['health=bad:NoExecute'] } };
    expect(
      fileOf({ appwrapper: { enabled: true, faultTolerance, autopilot }, kuberay: { ingressDomain: 'no' } }),
    ).toEqual({
      appwrapper: {
        enabled: true,
        Config: {
          faultTolerance: { resetPause: 300e9, retryLimit: 0, failureGracePeriod: 0 },
          autopilot: {
            monitorNodes: false,
            resourceTaints: { 'example.com/gpu': [{ key: 'health', value: 'bad', effect: 'NoExecute' }] },
          },
        },
      },
      kuberay: { ingressDomain: 'no' },
    });
  });

  test('leader election gets the name and periods that the operator lacks', () => {
    expect(
      fileOf({ leaderElection: { leaderElect: true, retryPeriod: Duration.millis(1500) } }).leaderElection,
    ).toEqual({
      leaderElect: true,
      resourceName: 'codeflare-operator',
      leaseDuration: '15s',
      renewDeadline: '10s',
      retryPeriod: '1.5s',
    });
  });

  test('a changed setting changes the pod, and the order of props does not', () => {
    const annotationsOf = (clientConnection: object) =>
      subscriptionOf({ version, config: { clientConnection } }).spec.config.annotations;
    expect(annotationsOf({ qps: 1, burst: 2 })).toEqual(annotationsOf({ burst: 2, qps: 1 }));
    expect(annotationsOf({ qps: 1, burst: 2 })).not.toEqual(annotationsOf({ qps: 1, burst: 3 }));
  });

  test.each([
    ['text', /config is "text". Give a map/],
    [{ kubeRay: {} }, /no prop config.kubeRay. Did you mean config.kuberay/],
    [{ appwrapper: { enabled: 'true' } }, /config.appwrapper.enabled is "true"/],
    [{ appwrapper: { faultTolerance: { resetPause: '5m' } } }, /resetPause is "5m". Give a cdk8s Duration/],
    [{ appwrapper: { faultTolerance: { resetPause: Duration.days(200) } } }, /at most 104 days/],
    [{ appwrapper: { autopilot: { resourceTaints: { gpu: ['bad'] } } } }, /key=value:Effect/],
  ])('the config %j is refused', (config, message) => {
    expect(() => stack({ version, config })).toThrow(message);
  });
});

describe('Mcad and InstaScale', () => {
  test('changing controllerImage changes that one line of the output', () => {
    const [stock, custom] = [undefined, 'example.com/mcad:mine'].map((controllerImage) => {
      const { chart, operator } = stack();
      new Mcad(chart, 'mcad', { operator, controllerImage });
      new InstaScale(chart, 'instascale', { operator });
      return App.of(chart).synthYaml().split('\n');
    });
    expect(custom).toHaveLength(stock.length);
    expect(custom.filter((line, index) => line !== stock[index])).toEqual(['  controllerImage: example.com/mcad:mine']);
  });

  test('the default image is written out, so that a policy pins and mirrors it', () => {
    const { chart, operator } = stack();
    new Mcad(chart, 'mcad', { operator });
    new InstaScale(chart, 'instascale', { operator, controllerImage: 'scaler' });
    new ImagePolicy(chart, 'images', {
      digests: { 'quay.io/project-codeflare/mcad-controller:release-v1.34.1': DIGEST },
      mirrors: { 'quay.io': 'example.com/quay', 'docker.io': 'example.com/hub' },
    });
    expect(
      chart
        .toJson()
        .slice(1)
        .map(({ spec }) => spec.controllerImage),
    ).toEqual([
      `example.com/quay/project-codeflare/mcad-controller:release-v1.34.1@${DIGEST}`,
      'example.com/hub/library/scaler',
    ]);
  });

  test('a policy cannot bring the placeholder in', () => {
    const { chart, operator } = stack();
    new Mcad(chart, 'mcad', { operator });
    const overrides = { 'quay.io/project-codeflare/mcad-controller': 'example.com/mcad:release-v0.0.0' };
    new ImagePolicy(chart, 'images', { overrides });
    expect(() => chart.toJson()).toThrow('codeflare-placeholder-tag');
  });

  test('a release without controllerImage gets an empty spec, so that defaults apply', () => {
    expect(specOf(Mcad, {}, '0.0.4')).toEqual({});
  });

  test('agents are joined with commas, and quantities unwrapped', () => {
    const controllerResources = { requests: { memory: k8s.Quantity.fromString('1Gi') } };
    expect(specOf(Mcad, { agentConfigs: ['a:x', 'b:y'], controllerResources })).toMatchObject({
      agentConfigs: 'a:x,b:y',
      controllerResources: { requests: { memory: '1Gi' } },
    });
  });

  test('a fraction of a CPU is written as the CRD takes it', () => {
    const controllerResources = { requests: { cpu: k8s.Quantity.fromNumber(0.5) }, limits: { memory: '2000M' } };
    expect(specOf(InstaScale, { controllerResources }).controllerResources).toEqual({
      requests: { cpu: '500m' },
      limits: { memory: '2000M' },
    });
  });

  test("the namespace is the prop, else the chart's, else the operator's", () => {
    const namespaceOf = (ofChart?: string, namespace?: string) => {
      const { chart, operator } = stack({ namespace: 'ops' }, newChart({ namespace: ofChart }));
      return new Mcad(chart, 'batch', { operator, namespace }).namespace;
    };
    expect([namespaceOf('a', 'b'), namespaceOf('a'), namespaceOf()]).toEqual(['b', 'a', 'ops']);
  });

  test('an MCAD from the other side of the group change is a warning', () => {
    specOf(Mcad, { controllerImage: 'quay.io/project-codeflare/mcad-controller:main-v1.30.0' });
    expect(warnings).toEqual([expect.stringMatching(/test\/batch.*mcad\.ibm\.com/)]);
  });

  test('one name in two namespaces fails at synth, and names both', () => {
    const { chart, operator } = stack();
    for (const team of ['a', 'b']) new Mcad(chart, team, { operator, name: 'batch', namespace: team });
    expect(() => chart.toJson()).toThrow(/codeflare-name-collision.*test\/b.*test\/a.*another name/);
  });

  test('targeting that a patch adds fails at synth', () => {
    const { chart, operator } = stack();
    ApiObject.of(new Mcad(chart, 'batch', { operator })).addJsonPatch(JsonPatch.add('/spec/nodeSelector', { a: 'b' }));
    expect(() => chart.toJson()).toThrow('codeflare-node-targeting');
  });

  test.each([
    [Mcad, '0.0.4', { controllerImage: 'a.io/b:1' }, /test\/batch: controllerImage is "a.io\/b:1".*0.0.5 or later/],
    [InstaScale, '0.0.1', { controllerImage: 'a.io/b:1' }, /0.0.4 or later/],
    [Mcad, '1.0.0-rc.1', {}, /test\/batch: CodeFlare 1.0.0-rc.1 has no MCAD kind.*version to 0.2.3/],
    [InstaScale, '1.16.0', {}, /has no InstaScale kind/],
    [Mcad, '0.2.3', { nodes: new NodeTarget({ labels: { a: 'b' } }) }, /nodes is .* no field for node targeting/],
    [InstaScale, '0.2.3', { tolerations: [] }, /tolerations is \[\]/],
    [Mcad, '0.2.3', { podCreationTimeout: 0 }, /podCreationTimeout is 0.*or -1/],
    [InstaScale, '0.2.3', { maxScaleoutAllowed: 0 }, /maxScaleoutAllowed is 0.*default of 15/],
    [InstaScale, '0.2.3', { maxScaleoutAllowed: 1.5 }, /whole number/],
    [Mcad, '0.2.3', { controllerImage: 'a.io/b:release-v0.0.0' }, /placeholder/],
    [Mcad, '0.2.3', { controllerImage: 'Not An Image' }, /controllerImage is "Not An Image"/],
    [Mcad, '0.2.3', { agentConfigs: 'a:x' }, /agentConfigs is "a:x". Give a list/],
    [Mcad, '0.2.3', { agentConfigs: ['a:x,b:y'] }, /agentConfigs\[0\]/],
    [Mcad, '0.2.3', { quotaRestURL: 'http://a/"b"' }, /Percent-encode double quotes/],
    [Mcad, '0.2.3', { name: 'a'.repeat(59) }, /name is .* at most 58/],
    [Mcad, '0.2.3', { operator: undefined }, /operator is missing. Give a CodeFlareOperator/],
  ])('%p on %s refuses %j at the call', (Kind, version, props, message) => {
    const { chart, operator } = stack({ version });
    expect(() => new Kind(chart, 'batch', { operator, ...props } as any)).toThrow(message);
  });

  test('an id that cannot be a name asks for one', () => {
    const { chart, operator } = stack();
    expect(() => new Mcad(chart, 'Batch', { operator })).toThrow('test/Batch: name is missing. Set it');
  });
});

test("a resource's prop on the operator is not dropped", () => {
  const props = { version: '0.2.3', controllerImage: 'example.com/mcad:1' };
  expect(() => new CodeFlareOperator(newChart(), 'cf', props)).toThrow('test/cf: there is no prop controllerImage');
});
