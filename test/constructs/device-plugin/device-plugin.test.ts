import { ApiObject, JsonPatch, Testing } from 'cdk8s';
import { k8s } from 'cdk8s-plus-27';
import { NodeTarget } from '../../../src/constructs/app/node-target';
import { DevicePlugin } from '../../../src/constructs/device-plugin/device-plugin';
import { captureWarnings, newChart, only } from '../../support/synth';

const warnings = captureWarnings();
const image = 'registry.example/acme/tpu-plugin:1.2';
const SOCKETS = '/var/lib/kubelet/device-plugins';

function synth(props: object = {}, chart = newChart()) {
  new DevicePlugin(chart, 'tpu', { image, ...props });
  return Testing.synth(chart);
}

const podOf = (props: object) => only(synth(props), 'DaemonSet').spec.template.spec;

test("an image alone gives a node-critical, unprivileged pod that reaches the kubelet's sockets", () => {
  expect(podOf({})).toEqual({
    priorityClassName: 'system-node-critical',
    automountServiceAccountToken: false,
    containers: [
      {
        name: 'tpu',
        image,
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        volumeMounts: [{ name: 'device-plugins', mountPath: SOCKETS }],
      },
    ],
    volumes: [{ name: 'device-plugins', hostPath: { path: SOCKETS } }],
  });
  expect(warnings).toEqual([]);
});

test('the name gives the DaemonSet and its selector, wherever the construct sits', () => {
  const { metadata, spec } = only(synth({ name: 'acme' }), 'DaemonSet');
  expect(metadata.name).toBe('acme');
  expect(spec.selector).toEqual({ matchLabels: { 'app.kubernetes.io/name': 'acme' } });
});

test('a namespace that it chose itself is created, at the privileged level', () => {
  const { metadata } = only(synth(), 'Namespace', 'tpu-system');
  expect(metadata.labels['pod-security.kubernetes.io/enforce']).toBe('privileged');
});

test('a namespace that the user names is created only on request', () => {
  const placesOf = (objects: any[]) =>
    objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace ?? metadata.name}`);
  expect(placesOf(synth({}, newChart({ namespace: 'ops' })))).toEqual(['DaemonSet ops']);
  expect(placesOf(synth({ namespace: 'hw' }, newChart({ namespace: 'ops' })))).toEqual(['DaemonSet hw']);
  expect(placesOf(synth({ namespace: 'hw', createNamespace: true }))).toEqual(['Namespace hw', 'DaemonSet hw']);
});

test('nodes gives the selector, and adds to the tolerations', () => {
  const nodes = new NodeTarget({ labels: { pool: 'tpu' }, taints: ['tpu:NoSchedule'] });
  expect(podOf({ nodes, tolerations: [{ key: 'spot', operator: 'Exists' }] })).toMatchObject({
    nodeSelector: { pool: 'tpu' },
    tolerations: [{ key: 'spot' }, { key: 'tpu', operator: 'Exists', effect: 'NoSchedule' }],
  });
});

test('host paths are mounted in the plugin, and an init container can mount them by name', () => {
  const initContainers = [{ name: 'load', image, volumeMounts: [{ name: 'dev-vfio', mountPath: '/vfio' }] }];
  const hostPaths = [{ path: '/dev/vfio' }, { path: '/', mountPath: '/host', readOnly: true, type: 'Directory' }];
  const pod = podOf({ hostPaths, initContainers });
  expect(pod.initContainers).toEqual(initContainers);
  expect(pod.volumes.slice(1)).toEqual([
    { name: 'dev-vfio', hostPath: { path: '/dev/vfio' } },
    { name: 'host-root', hostPath: { path: '/', type: 'Directory' } },
  ]);
  expect(pod.containers[0].volumeMounts.slice(1)).toEqual([
    { name: 'dev-vfio', mountPath: '/dev/vfio' },
    { name: 'host-root', mountPath: '/host', readOnly: true },
  ]);
});

test("a kubelet with another root moves the host's end of the socket mount alone", () => {
  const pod = podOf({ kubeletSocketPath: '/var/lib/k0s/kubelet/device-plugins' });
  expect(pod.volumes[0].hostPath.path).toBe('/var/lib/k0s/kubelet/device-plugins');
  expect(pod.containers[0].volumeMounts[0].mountPath).toBe(SOCKETS);
});

test('the props of the container reach it, with fields newer than cdk8s-plus-27', () => {
  const settings = { command: ['/plugin'], args: ['-v', '2'], env: [{ name: 'A', value: 'b' }] };
  const securityContext = { privileged: true, appArmorProfile: { type: 'Unconfined' } };
  const resources = { limits: { memory: k8s.Quantity.fromString('50Mi') } };
  const [container] = podOf({ ...settings, securityContext, resources }).containers;
  expect(container).toMatchObject({ ...settings, resources: { limits: { memory: '50Mi' } } });
  expect(container.securityContext).toEqual(securityContext);
});

test('a plugin with a ServiceAccount gets its token', () => {
  expect(podOf({ serviceAccountName: 'tpu', imagePullSecrets: ['pull'], runtimeClassName: 'acme' })).toMatchObject({
    serviceAccountName: 'tpu',
    automountServiceAccountToken: true,
    imagePullSecrets: [{ name: 'pull' }],
    runtimeClassName: 'acme',
  });
});

test('the DaemonSet is the default child, for a patch', () => {
  const chart = newChart();
  const plugin = new DevicePlugin(chart, 'tpu', { image });
  ApiObject.of(plugin).addJsonPatch(JsonPatch.add('/spec/template/spec/hostNetwork', true));
  expect(plugin.apiObjects.map(({ kind }) => kind)).toEqual(['Namespace', 'DaemonSet']);
  expect(only(Testing.synth(chart), 'DaemonSet').spec.template.spec.hostNetwork).toBe(true);
});

test.each([
  [{ image: undefined }, 'image is missing'],
  [{ image: 'Not An Image' }, 'image is "Not An Image"'],
  [{ name: 'TPU' }, 'name is "TPU"'],
  [{ args: '-v' }, 'args is "-v". Give a list.'],
  [{ hostPath: [] }, 'there is no prop hostPath. Did you mean hostPaths?'],
  [{ nodes: { labels: {} } }, 'nodes is {"labels":{}}. Give a NodeTarget.'],
  [{ hostPaths: [{ path: 'dev' }] }, 'hostPaths[0].path is "dev". Give an absolute path'],
  [{ hostPaths: [{ path: '/dev', type: 'Folder' }] }, 'hostPaths[0].type is "Folder"'],
  [{ hostPaths: [{ path: SOCKETS }] }, `a mountPath of hostPaths or volumeMounts is "${SOCKETS}". It is there twice`],
  [{ hostPaths: [{ path: '/a/b' }, { path: '/a-b' }] }, 'a name of hostPaths or volumes is "a-b"'],
  [{ tolerations: [{ effect: 'NoSchedul' }] }, 'tolerations[0].effect is "NoSchedul"'],
  [{ initContainers: [{ name: 'load' }] }, 'initContainers[0].image is missing'],
  [{ initContainers: [{ name: 'tpu', image }] }, 'a name of initContainers is "tpu"'],
  [
    { volumeMounts: [{ name: 'conf', mountPath: '/c' }] },
    'volumeMounts[0].name is "conf". Use one of the pod\'s volumes',
  ],
])('%j is refused at the call, and leaves nothing behind', (props, message) => {
  const chart = newChart();
  expect(() => new DevicePlugin(chart, 'tpu', { image, ...(props as object) })).toThrow(`test/tpu: ${message}`);
  expect(chart.node.children).toEqual([]);
});

test('the name is the id in lower case with hyphens, and an id that gives none asks for one', () => {
  const { name, namespace } = new DevicePlugin(newChart(), 'Acme_TPU', { image });
  expect([name, namespace]).toEqual(['acme-tpu', 'acme-tpu-system']);
  expect(() => new DevicePlugin(newChart(), '_', { image })).toThrow('name, which defaults to the id, is "_"');
});
