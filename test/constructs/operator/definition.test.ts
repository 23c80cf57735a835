import { k8s } from 'cdk8s-plus-27';
import {
  CapabilityLevel,
  Certificates,
  InstallMode,
  OperatorDefinition,
  Watch,
} from '../../../src/constructs/operator';
import { WIDGET, widgetCrd } from '../../support/bundles';
import { tempFile, tempFolder } from '../../support/files';
import {
  CONVERSION,
  csvOf,
  define,
  install,
  namesOf,
  READ_NODES,
  READ_PODS,
  VALIDATING,
  widgetCrdFile,
} from './fixtures';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const containerOf = (definition: OperatorDefinition) =>
  csvOf(definition).spec.install.spec.deployments[0].spec.template.spec.containers[0];

describe('a new definition', () => {
  test('is named, titled and tagged after its name and version, and supports every install mode', () => {
    expect(define()).toMatchObject({
      csvName: 'search.v2.1.0',
      displayName: 'search',
      deploymentName: 'search',
      image: 'quay.example/corp/search:2.1.0',
      installModes: Object.values(InstallMode),
    });
  });

  test.each([
    ['localhost:5000/search', 'localhost:5000/search:2.1.0'],
    ['corp/search:edge', 'corp/search:edge'],
    [`corp/search@${DIGEST}`, `corp/search@${DIGEST}`],
  ])('runs the image %s as %s', (image, expected) => {
    expect(define({ image }).image).toBe(expected);
  });

  test('puts each operand in a variable and in relatedImages, beside entries written by hand', () => {
    const definition = define({
      operands: { 'log-shipper': 'corp/shipper:1', gpu: 'corp/gpu:2' },
      operandEnv: { gpu: 'GPU_SHA' },
      relatedImages: { diagnostics: 'corp/diagnostics:3' },
    });
    expect(containerOf(definition).env.slice(1)).toEqual([
      { name: 'RELATED_IMAGE_LOG_SHIPPER', value: 'corp/shipper:1' },
      { name: 'GPU_SHA', value: 'corp/gpu:2' },
    ]);
    expect(csvOf(definition).spec.relatedImages).toEqual([
      { name: 'diagnostics', image: 'corp/diagnostics:3' },
      { name: 'log-shipper', image: 'corp/shipper:1' },
      { name: 'gpu', image: 'corp/gpu:2' },
      { name: 'manager', image: 'quay.example/corp/search:2.1.0' },
    ]);
  });

  test('treats an operand named like a member of Object as data', () => {
    const { env } = containerOf(define({ operands: { constructor: 'corp/a:1' } as any }));
    expect(env).toContainEqual({ name: 'RELATED_IMAGE_CONSTRUCTOR', value: 'corp/a:1' });
  });

  test('gives OperatorHub its listing under the names that a CSV uses', () => {
    const csv = csvOf(
      define({
        displayName: 'Search',
        provider: { name: 'Corp' },
        icon: tempFile('<svg/>', 'icon.svg'),
        categories: ['Database', 'Big Data'],
        capabilities: CapabilityLevel.SEAMLESS_UPGRADES,
        minKubeVersion: '1.27.0',
        examples: [WIDGET],
        skipRange: '>=1.0.0 <2.1.0',
        crds: [widgetCrdFile()],
        ownedApis: [
          { kind: 'Widget', description: 'A widget.', specDescriptors: [{ path: 'size', xDescriptors: ['urn:x'] }] },
        ],
        requiredApis: [{ name: 'issuers.cert-manager.io', version: 'v1', kind: 'Issuer' }],
      }),
    );
    expect(csv.metadata.annotations).toEqual({
      'alm-examples': JSON.stringify([WIDGET], undefined, 2),
      capabilities: 'Seamless Upgrades',
      categories: 'Database,Big Data',
      containerImage: 'quay.example/corp/search:2.1.0',
      'olm.skipRange': '>=1.0.0 <2.1.0',
    });
    expect(csv.spec).toMatchObject({
      displayName: 'Search',
      provider: { name: 'Corp' },
      icon: [{ base64data: btoa('<svg/>'), mediatype: 'image/svg+xml' }],
      minKubeVersion: '1.27.0',
      customresourcedefinitions: {
        owned: [
          {
            name: 'widgets.corp.example',
            version: 'v1',
            description: 'A widget.',
            specDescriptors: [{ 'x-descriptors': ['urn:x'] }],
          },
        ],
        required: [{ kind: 'Issuer' }],
      },
    });
  });

  test('names its account in the CSV even with no rules, since OLM makes no other', () => {
    expect(csvOf(define()).spec.install.spec.permissions).toEqual([{ serviceAccountName: 'search', rules: [] }]);
  });

  test('with a conversion webhook supports all namespaces alone, as OLM demands', () => {
    expect(define({ crds: [widgetCrdFile()], webhooks: [CONVERSION] }).installModes).toEqual(['AllNamespaces']);
  });

  test("takes cdk8s-plus's structs in their own spellings", () => {
    const csv = csvOf(
      define({
        resources: { limits: { 'nvidia.com/gpu': k8s.Quantity.fromString('1') } },
        clusterPermissions: [{ nonResourceUrLs: ['/metrics'], verbs: ['get'] }],
      }),
    );
    const { deployments, clusterPermissions } = csv.spec.install.spec;
    expect(deployments[0].spec.template.spec.containers[0].resources).toEqual({ limits: { 'nvidia.com/gpu': '1' } });
    expect(clusterPermissions[0].rules).toEqual([{ nonResourceURLs: ['/metrics'], verbs: ['get'] }]);
  });

  test('passes over the kustomization file in a folder of CRDs', () => {
    const folder = tempFolder({ 'widget.yaml': [widgetCrd()], 'kustomization.yaml': 'resources: [widget.yaml]\n' });
    expect(namesOf(install(define({ crds: [folder] })), /Custom/)).toEqual([
      'CustomResourceDefinition widgets.corp.example',
    ]);
  });

  test('is not changed by later edits to its props, nor by edits to a bundle made of it', () => {
    const permissions = [{ ...READ_PODS, verbs: ['get'] }];
    const definition = define({ permissions, crds: [widgetCrdFile()] });
    const before = JSON.stringify(definition._toBundleContents());
    permissions[0].verbs.push('delete');
    definition._toBundleContents().objects[0].object.spec.scope = 'Cluster';
    containerOf(definition).image = 'other';
    expect(JSON.stringify(definition._toBundleContents())).toBe(before);
  });
});

describe('a bad prop throws at the call, with the prop, the value and the fix', () => {
  test.each<[any, RegExp]>([
    [{ name: 'Search' }, /name is "Search"\. Use at most 63/],
    [{ version: 'v2.1.0' }, /^OperatorDefinition\(search\): version is "v2.1.0"\. .*no leading "v"/],
    [{ version: '2.1.0+b1' }, /image is .*Give it a tag/],
    [{ volumeMounts: [{ name: 'x', mountPath: '/x' }] }, /volumeMounts\[0\]\.name is "x"\. Add a volume/],
    [{ livenessProbe: { httpget: { port: 1 } } }, /livenessProbe\.httpget is .*Spell it httpGet/],
    [{ securityContext: { run_as_user: 1 } }, /securityContext\.run_as_user is 1\. Spell it runAsUser/],
    [{ modes: [] }, /no prop modes\. Did you mean installModes\?/],
    [{ image: undefined }, /image is missing/],
    [{ permisions: [] }, /no prop permisions\. Did you mean permissions\?/],
    [{ operands: { a: 'Not An Image' } }, /operands\.a is "Not An Image"/],
    [{ operands: { 'a-b': 'x:1', a_b: 'y:1' } }, /"a-b" and "a_b" would both be in RELATED_IMAGE_A_B/],
    [{ operandEnv: { gpu: 'GPU' } }, /operandEnv\.gpu is "GPU"\. Add "gpu" to operands/],
    [{ env: { A: 'b' } }, /env is {"A":"b"}\. Give a list/],
    [{ env: [{ name: 'A', value: 5 }] }, /env\[0\]\.value is 5\. Quote it/],
    [{ env: [{ name: 'A', vale: 'b' }] }, /Did you mean env\[0\]\.value\?/],
    [{ resources: { limits: { memory: '1 GB' } } }, /resources\.limits\.memory is "1 GB"/],
    [{ permissions: [{ resources: ['pods'], verbs: ['get'] }] }, /permissions\[0\]\.apiGroups is missing/],
    [{ permissions: [{ nonResourceURLs: ['/'], verbs: ['get'] }] }, /Move this rule to clusterPermissions/],
    [{ installModes: [] }, /installModes is \[\]/],
    [{ skipRange: '^1.0.0' }, /skipRange is "\^1.0.0"/],
    [{ minKubeVersion: '1.25' }, /minKubeVersion is "1.25"/],
    [{ icon: 'missing.png' }, /missing\.png: no such file/],
    [{ crds: ['no-such-folder'] }, /^OperatorDefinition\(search\): no-such-folder: no such file/],
    [{ ownedApis: [{ kind: 'Gadget' }] }, /ownedApis\[0\] is .*Gadget.*Add its CRD/],
    [{ webhooks: [{ ...VALIDATING, name: 'short' }] }, /webhooks\[0\]\.name is "short"/],
    [{ webhooks: [{ ...VALIDATING, rules: undefined }] }, /webhooks\[0\]\.rules is missing/],
    [{ webhooks: [{ ...VALIDATING, reinvocationPolicy: 'IfNeeded' }] }, /reinvocationPolicy .*Remove it/],
    [{ webhooks: [VALIDATING, VALIDATING] }, /webhooks\[1\]\.name .*its own name/],
    [{ webhooks: [CONVERSION] }, /conversionCrds is "widgets.corp.example"\. Name one of crds/],
  ])('%j', (props, message) => {
    expect(() => define(props)).toThrow(message);
  });

  test('as does a file of crds that holds another kind, or one CRD twice', () => {
    expect(() => define({ crds: [tempFile([WIDGET])] })).toThrow(
      /objects\.yaml:1: Widget sample does not belong in crds/,
    );
    expect(() => define({ crds: [widgetCrdFile(), widgetCrdFile()] })).toThrow(/is both at .* and at /);
  });

  test('as do Watch and Certificates', () => {
    expect(() => Watch.namespaces()).toThrow(/Watch.allNamespaces/);
    expect(() => Watch.namespaces('a', 'B')).toThrow(/names\[1\] is "B"/);
    expect(() => Certificates.fromSecret('tls', 'ca.crt')).toThrow(/caBundle is "ca.crt"/);
  });

  test('and a private key given as a CA is not shown', () => {
    const fault = /^[^-]*holds a private key[^-]*$/;
    expect(() => Certificates.fromSecret('tls', '-----BEGIN PRIVATE KEY-----\nAAAA\n')).toThrow(fault);
  });
});

describe('withChanges', () => {
  test.each([
    ['corp/search', 'corp/search:2.2.0'],
    ['corp/search:v2.1.0', 'corp/search:v2.2.0'],
  ])('of the version renames the CSV, replaces the old one and moves the tag of %s', (image, moved) => {
    const old = define({ image });
    const next = old.withChanges({ version: '2.2.0' });
    expect(next).toMatchObject({ csvName: 'search.v2.2.0', replaces: 'search.v2.1.0', image: moved });
    expect(csvOf(next).spec.relatedImages).toEqual([{ name: 'manager', image: moved }]);
    expect(old).toMatchObject({ version: '2.1.0', replaces: undefined });
  });

  test.each(['corp/search:latest', `corp/search:2.1.0@${DIGEST}`])(
    'demands an image where %s cannot follow',
    (image) => {
      expect(() => define({ image }).withChanges({ version: '2.2.0' })).toThrow(
        /cannot follow the version .*give image too/,
      );
      expect(define({ image }).withChanges({ version: '2.2.0', image: 'corp/next' }).image).toBe('corp/next:2.2.0');
    },
  );

  test('takes an explicit replaces over the old name, and an empty one as none', () => {
    expect(define().withChanges({ version: '3.0.0', replaces: 'search.v1.0.0' }).replaces).toBe('search.v1.0.0');
    expect(csvOf(define().withChanges({ version: '3.0.0', replaces: '' })).spec).not.toHaveProperty('replaces');
  });

  test('merges env and operands by name, and leaves no stale related image', () => {
    const old = define({
      env: [{ name: 'A', value: '1' }],
      operands: { gpu: 'corp/gpu:1' },
      operandEnv: { gpu: 'GPU' },
    });
    const next = old.withChanges({ env: [{ name: 'B', value: '2' }], operands: { gpu: 'corp/gpu:2' } });
    expect(containerOf(next).env.slice(1)).toEqual([
      { name: 'GPU', value: 'corp/gpu:2' },
      { name: 'A', value: '1' },
      { name: 'B', value: '2' },
    ]);
    expect(JSON.stringify(csvOf(next))).not.toContain('corp/gpu:1');
  });

  test('replaces rules, and keeps the list that is not named', () => {
    const old = define({ permissions: [READ_NODES], clusterPermissions: [READ_NODES] });
    expect(csvOf(old.withChanges({ permissions: [READ_PODS] })).spec.install.spec).toMatchObject({
      permissions: [{ rules: [READ_PODS] }],
      clusterPermissions: [{ rules: [READ_NODES] }],
    });
  });

  test('of the name gives what a definition made with that name would', () => {
    const props = { permissions: [READ_PODS], webhooks: [VALIDATING] };
    expect(install(define(props).withChanges({ name: 'find' }))).toEqual(install(define({ ...props, name: 'find' })));
  });
});
