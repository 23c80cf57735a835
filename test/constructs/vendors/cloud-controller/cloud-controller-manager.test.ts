import * as fs from 'node:fs';
import { rootCertificates } from 'node:tls';
import { ApiObject, JsonPatch } from 'cdk8s';
import { CloudControllerManager, CloudPlatform, TlsProfile } from '../../../../src';
import { ImagePolicy } from '../../../../src/constructs/app/image-policy';
import { NodeTarget } from '../../../../src/constructs/app/node-target';
import { containersOf, podTemplatesOf } from '../../../../src/core/kube/pods';
import { cloudRootsIn } from '../../../../src/core/vendors/cloud-controller/cloud-roots';
import { PLATFORMS } from '../../../../src/core/vendors/cloud-controller/platforms';
import { startCommand } from '../../../../src/core/vendors/cloud-controller/start-script';
import { tempFile } from '../../../support/files';
import { captureWarnings, newChart, only } from '../../../support/synth';
import { PROPS, runScript, synthManager } from './support';

const warnings = captureWarnings();
const ALL = Object.values(CloudPlatform);
const podOf = (objects: any[], kind = 'Deployment') => only(objects, kind).spec.template.spec;
const controllerOf = (props: any) => podOf(synthManager(props)).containers[0];
const podsIn = (objects: any[]) => objects.flatMap(podTemplatesOf).map(({ template }) => template.spec);
const imagesIn = (objects: any[]) =>
  podsIn(objects)
    .flatMap(containersOf)
    .map(({ name, image }) => `${name}=${image}`);

test('each platform of the enum has a row, and each row a member', () => {
  expect(Object.keys(PLATFORMS)).toEqual(ALL);
});

test.each(ALL)('%s has the account and every ConfigMap key that its pods need', (platform) => {
  const objects = synthManager({ platform, namespace: 'cloud' });
  for (const pod of podsIn(objects)) {
    const accounts = objects.filter(
      ({ kind, metadata }) => kind === 'ServiceAccount' && metadata.namespace === 'cloud',
    );
    expect(accounts.map(({ metadata }) => metadata.name)).toContain(pod.serviceAccountName ?? pod.serviceAccount);
    for (const { configMap } of pod.volumes.filter((volume: any) => volume.configMap)) {
      const keys = Object.keys(only(objects, 'ConfigMap', configMap.name).data);
      expect(keys).toEqual(expect.arrayContaining((configMap.items ?? []).map(({ key }: any) => key)));
    }
  }
  expect(warnings).toEqual([]);
});

describe('images', () => {
  test('each reaches the containers of its name in the Deployment, the DaemonSet and the Pod', () => {
    const injector = 'azure-inject-credentials=example.com/ccm/operator:1';
    const controller = 'cloud-controller-manager=example.com/ccm/controller:1';
    const nodeManager = 'cloud-node-manager=example.com/ccm/node:1';
    expect(imagesIn(synthManager({ platform: 'Azure' }))).toEqual([injector, controller, injector, nodeManager]);
    expect(imagesIn(synthManager({ platform: 'Azure', bootstrap: true }))).toEqual([controller]);
  });

  test.each([false, true])("the prop gives what a policy's containers give (bootstrap: %s)", (bootstrap) => {
    const chart = newChart();
    new ImagePolicy(chart, 'images', { containers: { 'cloud-controller-manager': 'example.com/mine:2' } });
    new CloudControllerManager(chart, 'ccm', { ...PROPS, platform: CloudPlatform.AZURE, bootstrap });
    const images = { ...PROPS.images, controller: 'example.com/mine:2' };
    expect(chart.toJson()).toEqual(synthManager({ platform: 'Azure', bootstrap, images }));
  });

  test('the prop beats the file, which gives the rest', () => {
    const listed = { cloudControllerManagerAzure: 'a.io/c:1', cloudNodeManagerAzure: 'a.io/n:1' };
    const imagesFile = tempFile(JSON.stringify(listed), 'images.json');
    const images = { controller: 'b.io/c:2', operator: 'b.io/o:2' };
    expect(imagesIn(synthManager({ platform: 'Azure', imagesFile, images })).join()).toMatch(/o:2.*c:2.*o:2.*n:1/);
  });

  test('a missing one names the platform, the prop and the key', () => {
    expect(() => synthManager({ platform: 'Azure', images: { controller: 'a.io/c:1' } })).toThrow(
      'test/ccm: images.nodeManager is missing. Azure needs it. Set it, or give an imagesFile that has cloudNodeManagerAzure.',
    );
  });

  test.each([
    ['{"cloudControllerManagerAWS": "Not An Image"}', /cloudControllerManagerAWS in .*images.json is "Not An Image"/],
    ['{"apiVersion": "v1", "kind": "ConfigMap", "data": {}}', /images.json: this holds 0 maps of images/],
    ['"text"', /images.json: this holds "text"/],
    ['{"cloudControllerManagerAWS": ', /images.json:\d/],
  ])('a file that holds %s is an error that names it', (text, message) => {
    const imagesFile = tempFile(text, 'images.json');
    expect(() => synthManager({ platform: 'AWS', images: undefined, imagesFile })).toThrow(message);
  });
});

describe('scheduling', () => {
  const nodes = new NodeTarget({ labels: { pool: 'core' }, taints: ['core:NoSchedule', 'drain=slow:NoExecute'] });
  const stock = () => synthManager({ platform: 'Azure' });

  test("nodes add to the controller's selector and tolerations", () => {
    const pod = podOf(synthManager({ platform: 'Azure', nodes }));
    expect(pod.nodeSelector).toEqual({ 'node-role.kubernetes.io/master': '', pool: 'core' });
    expect(pod.tolerations).toEqual([...podOf(stock()).tolerations, ...nodes.tolerations]);
  });

  test('the node manager stays on every node, and gains only the tolerations that it lacks', () => {
    const pod = podOf(synthManager({ platform: 'Azure', nodes }), 'DaemonSet');
    expect(pod.nodeSelector).toEqual({ 'kubernetes.io/os': 'linux' });
    expect(pod.tolerations).toEqual([...podOf(stock(), 'DaemonSet').tolerations, nodes.tolerations[1]]);
  });

  test('nodeSelector replaces the master role', () => {
    const nodeSelector = { 'node-role.kubernetes.io/control-plane': '' };
    expect(podOf(synthManager({ platform: 'GCP', nodeSelector })).nodeSelector).toEqual(nodeSelector);
  });

  test('a single replica has no disruption budget', () => {
    const objects = synthManager({ platform: 'AWS', singleReplica: true });
    expect(only(objects, 'Deployment').spec.replicas).toBe(1);
    expect(objects.map(({ kind }) => kind)).not.toContain('PodDisruptionBudget');
  });

  test('pull secrets reach both workloads', () => {
    const pods = podsIn(synthManager({ platform: 'Azure', imagePullSecrets: ['mirror'] }));
    expect(pods.map((pod) => pod.imagePullSecrets)).toEqual([[{ name: 'mirror' }], [{ name: 'mirror' }]]);
  });
});

describe('the namespace', () => {
  const namespacesIn = (objects: any[]) => objects.filter(({ kind }) => kind === 'Namespace');

  test("upstream's is created, privileged", () => {
    const { metadata } = only(synthManager({ platform: 'AWS' }), 'Namespace', 'openshift-cloud-controller-manager');
    expect(metadata.labels['pod-security.kubernetes.io/enforce']).toBe('privileged');
  });

  test('one that the user names is created only on request', () => {
    expect(namespacesIn(synthManager({ platform: 'AWS' }, { namespace: 'cloud' }))).toEqual([]);
    expect(namespacesIn(synthManager({ platform: 'AWS', namespace: 'cloud', createNamespace: true }))).toHaveLength(1);
  });

  test.each(ALL)("on %s another one leaves no reference to upstream's", (platform) => {
    const text = JSON.stringify(synthManager({ platform }, { namespace: 'cloud' }));
    expect(text).not.toMatch(/openshift-cloud-controller-manager(?!-cloud-provider)/);
  });

  test('in kube-system, the two Roles of one name become one with the rules of both', () => {
    const objects = synthManager({ platform: 'OpenStack', namespace: 'kube-system' });
    const resources = only(objects, 'Role').rules.flatMap((rule: any) => rule.resources);
    expect(resources).toEqual(['leases', 'leases', 'serviceaccounts', 'serviceaccounts/token']);
    expect(objects.filter(({ kind }) => kind === 'ServiceAccount')).toHaveLength(1);
  });
});

describe('the start-up script', () => {
  test("passes the host's API address to the provider", () => {
    const files = { 'etc/kubernetes/apiserver-url.env': 'KUBERNETES_SERVICE_HOST=api.example.com\n' };
    const { argv, env } = runScript(controllerOf({ platform: 'GCP' }), files);
    expect(env.KUBERNETES_SERVICE_HOST).toBe('api.example.com');
    expect(argv).toContain('--cluster-name=prod-a1b2c');
  });

  test('does not match a star against files', () => {
    const { argv } = runScript(controllerOf({ platform: 'Nutanix' }), { '--controllers=x': '' });
    expect(argv).toContain('--controllers=*');
  });

  test("hands Azure's node manager the API address that its merged folder would hide", () => {
    const [injector] = podOf(synthManager({ platform: 'Azure' }), 'DaemonSet').initContainers;
    const files = { 'etc/cloud-config/apiserver-url.env': 'A=1\n', 'etc/merged-cloud-config/.keep': '' };
    const { root } = runScript(injector, files);
    expect(fs.readFileSync(`${root}/etc/merged-cloud-config/apiserver-url.env`, 'utf8')).toBe('A=1\n');
  });

  test.each(['pa$word', 'a$$b', '$$$', '$(CLOUD_CONFIG)', '$$(x)', '`x` "y" \\'])(
    'a proxy with %s arrives as given',
    (text) => {
      const httpsProxy = `http://user:${text}@proxy.example.com`;
      const { env } = runScript(controllerOf({ platform: 'AWS', proxy: { httpsProxy, noProxy: [] } }));
      expect(env.HTTPS_PROXY).toBe(httpsProxy);
      expect(Object.keys(env).filter((name) => name.endsWith('_PROXY'))).toEqual(['HTTPS_PROXY']);
    },
  );

  test.each(['my cluster', 'a$(CLOUD_CONFIG)$$', '$HOME `id` "x" \'y\' \\', 'a\n', 'é;*'])(
    'the infrastructure name %j arrives as one argument',
    (infrastructureName) => {
      for (const platform of ALL.filter((name) => PLATFORMS[name].needsInfrastructureName)) {
        const { argv } = runScript(controllerOf({ platform, infrastructureName }));
        expect(argv).toContain(`--cluster-name=${infrastructureName}`);
      }
    },
  );

  test('refuses a flag that the shell would act on', () => {
    expect(() => startCommand('/bin/provider', ['--name=a b'])).toThrow('not safe in a start-up script');
  });
});

describe('TLS', () => {
  const flagsOf = (props: any) =>
    runScript(controllerOf({ platform: 'AWS', ...props })).argv.filter((flag) => flag.startsWith('--tls'));

  test('Modern sets TLS 1.3 and names no suites', () => {
    expect(flagsOf({ tlsProfile: TlsProfile.MODERN })).toEqual(['--tls-min-version=VersionTLS13']);
  });

  test("Old sets TLS 1.0 and adds to Intermediate's suites", () => {
    const [suites, version] = flagsOf({ tlsProfile: TlsProfile.OLD });
    expect(version).toBe('--tls-min-version=VersionTLS10');
    expect(suites.startsWith(flagsOf({})[0])).toBe(true);
    expect(suites.split(',')).toHaveLength(21);
  });

  test("tlsCipherSuites replace the profile's", () => {
    expect(flagsOf({ tlsCipherSuites: ['TLS_A', 'TLS_B'] })[0]).toBe('--tls-cipher-suites=TLS_A,TLS_B');
  });
});

describe('the ConfigMaps', () => {
  const dataOf = (props: any, name: string) => only(synthManager(props), 'ConfigMap', name).data;

  test('cloudConfig is kept as it is', () => {
    const cloudConfig = '[Global]\r\nzone = "$(x) ${y}"  \n\n';
    expect(dataOf({ platform: 'GCP', cloudConfig }, 'cloud-conf')).toEqual({ 'cloud.conf': cloudConfig });
  });

  test.each([
    ['AWS', { 'cloud.conf': '[Global]\n' }, []],
    ['Azure', { 'cloud.conf': '{}\n' }, ['cloudConfig']],
    ['AzureStackHub', { 'cloud.conf': '{}\n', endpoints: '{}\n' }, ['cloudConfig', 'azureStackEndpoints']],
    ...['GCP', 'IBMCloud', 'Nutanix', 'OpenStack', 'PowerVS', 'VSphere'].map(
      (platform) => [platform, { 'cloud.conf': '' }, ['cloudConfig']] as any,
    ),
  ])('on %s a file that is not given is blank, with a warning if it is needed', (platform, data, props) => {
    expect(dataOf({ platform, cloudConfig: undefined, azureStackEndpoints: undefined }, 'cloud-conf')).toEqual(data);
    expect(warnings).toEqual(props.map((prop: string) => expect.stringContaining(`test/ccm: ${prop} is missing`)));
  });

  test("the clouds' roots are trusted, unless a bundle is given", () => {
    const bundleOf = (props: any) => dataOf({ platform: 'AWS', ...props }, 'ccm-trusted-ca')['ca-bundle.crt'];
    const trustedCaBundle = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
    expect(bundleOf({})).toBe(cloudRootsIn(rootCertificates).bundle);
    expect(bundleOf({ trustedCaBundle })).toBe(trustedCaBundle);
  });
});

describe('bootstrap', () => {
  test('gives only the static Pod, in kube-system, and needs only the controller image', () => {
    const chart = newChart({ namespace: 'cloud' });
    const images = { controller: 'a.io/c:1' };
    const props = { platform: CloudPlatform.AZURE, bootstrap: true, images, imagePullSecrets: ['mirror'] };
    const manager = new CloudControllerManager(chart, 'ccm', props);
    const [pod, ...rest] = chart.toJson();
    expect([pod.kind, pod.metadata.namespace, manager.namespace, rest]).toEqual([
      'Pod',
      'kube-system',
      'kube-system',
      [],
    ]);
    expect(pod.spec.imagePullSecrets).toBeUndefined();
  });

  test('takes the proxy', () => {
    const [pod] = synthManager({ platform: 'AWS', bootstrap: true, proxy: { noProxy: ['a', 'b'] } });
    expect(pod.spec.containers[0].env).toEqual([{ name: 'NO_PROXY', value: 'a,b' }]);
  });
});

test('a patch on the default child changes the Deployment, and no other instance', () => {
  const chart = newChart();
  const manager = new CloudControllerManager(chart, 'ccm', { ...PROPS, platform: CloudPlatform.AWS });
  ApiObject.of(manager).addJsonPatch(JsonPatch.replace('/spec/template/spec/tolerations/1/tolerationSeconds', 5));
  expect(podOf(chart.toJson()).tolerations[1].tolerationSeconds).toBe(5);
  expect(manager.apiObjects).toHaveLength(chart.toJson().length);
  expect(podOf(synthManager({ platform: 'AWS' })).tolerations[1].tolerationSeconds).toBe(120);
});

test.each([
  [{ platform: undefined }, /platform is missing. Use one of: AWS, Azure, AzureStackHub, GCP/],
  [{ platform: 'aws' }, /platform is "aws". Use one of: AWS/],
  [{ platform: 'constructor' }, /platform is "constructor"/],
  [{ platform: 'GCP', bootstrap: true }, /bootstrap is true. Only AWS and Azure have a static Pod/],
  [{ infrastructureName: undefined }, /infrastructureName is missing. Azure names/],
  [{ cloudConfig: { cloud: 'x' } }, /cloudConfig is {"cloud":"x"}. Give the file's text/],
  [{ images: 'a.io/c:1' }, /images is "a.io\/c:1". Give a map/],
  [{ images: { ...PROPS.images, operator: 'https://a.io/c' } }, /images.operator is .* Leave out the scheme/],
  [{ imagesFile: 'missing.json' }, /missing.json: no such file/],
  [{ proxy: { noProxy: 'a,b' } }, /proxy.noProxy is "a,b". Give a list/],
  [{ trustedCaBundle: 'ca.pem' }, /trustedCaBundle is "ca.pem". Give the text of a PEM file/],
  [{ tlsProfile: 'Custom' }, /tlsProfile is "Custom". Use one of: Old, Intermediate, Modern/],
  [{ tlsCipherSuites: ['ECDHE-RSA-AES128-SHA'] }, /tlsCipherSuites\[0\] .* Use an IANA name/],
  [{ tlsCipherSuites: [] }, /tlsCipherSuites is \[\]. Give a list that is not empty/],
  [{ tlsCipherSuites: ['TLS_A'], tlsProfile: 'Modern' }, /TLS 1.3 cannot be chosen/],
  [{ featureGates: { 'a b': true } }, /a key of featureGates is "a b"/],
  [{ nodes: { labels: {} } }, /nodes is .* Give a NodeTarget/],
  [{ singleReplicas: true }, /no prop singleReplicas. Did you mean singleReplica\?/],
  [{ namespace: 'Cloud' }, /namespace is "Cloud"/],
])('%j is refused at the call', (props, message) => {
  const create = () => new CloudControllerManager(newChart(), 'ccm', { ...PROPS, platform: 'Azure', ...props } as any);
  expect(create).toThrow(message);
});
