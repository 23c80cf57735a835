import * as fs from 'node:fs';
import * as path from 'node:path';
import { App, Chart, Testing } from 'cdk8s';
import { Construct } from 'constructs';
import { Bundle, BundleProps, Checks, ImagePolicy, OperatorDefinition } from '../../../src';
import { readBundle } from '../../../src/core/olm/bundle/read';
import { readDocuments } from '../../../src/core/yaml/read';
import {
  ANNOTATION,
  bundleAnnotations,
  sortedObjects,
  WIDGET,
  widgetBundle,
  widgetCrd,
  widgetCsv,
} from '../../support/bundles';
import { cli } from '../../support/cli';
import { readTree, tempFile, tempFolder } from '../../support/files';
import { captureWarnings } from '../../support/synth';

const warnings = captureWarnings();
const DIGEST = `sha256:${'a'.repeat(64)}`;
const IMAGE = 'quay.example/corp/widget:1.0.0';

function authored(changes = {}) {
  const basics = { name: 'widget', version: '1.0.0', image: 'quay.example/corp/widget', minKubeVersion: '1.25.0' };
  return new OperatorDefinition({ ...basics, ...changes });
}

function imported(files = {}, csv = widgetCsv()) {
  return OperatorDefinition.fromBundle(widgetBundle(files, csv));
}

function write(props: BundleProps, scope: Construct = new App(), dir = tempFolder()) {
  new Bundle(scope, 'bundle', props).write(dir);
  return dir;
}

function withPolicy(props: object) {
  const app = new App();
  new ImagePolicy(app, 'images', props);
  return app;
}

const csvIn = (dir: string) => readBundle(dir).csv.object;
const configMap = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });

describe('an authored bundle', () => {
  test('is one file for each object, its annotations and a Dockerfile, and passes check', async () => {
    const definition = authored({ crds: [tempFile([widgetCrd()])], examples: [WIDGET] });
    const dir = write({ definition, channels: ['stable', 'fast'] });
    const annotations = {
      ...bundleAnnotations(),
      [`${ANNOTATION}channels.v1`]: 'stable,fast',
      [`${ANNOTATION}channel.default.v1`]: 'stable',
    };
    expect(Object.keys(readTree(dir))).toEqual([
      '.cdk8s-operator-kit',
      'Dockerfile',
      'manifests/corp.example_widgets.yaml',
      'manifests/widget.clusterserviceversion.yaml',
      'metadata/annotations.yaml',
    ]);
    expect(readBundle(dir).annotations).toEqual(annotations);
    expect(readTree(dir).Dockerfile.split('\n').filter(Boolean).slice(1)).toEqual([
      'FROM scratch',
      ...Object.entries(annotations).map(([key, value]) => `LABEL ${key}=${value}`),
      'COPY manifests /manifests/',
      'COPY metadata /metadata/',
    ]);
    expect(warnings).toEqual([]);
    expect(await cli('check', dir)).toMatchObject({ code: 0, stdout: expect.not.stringContaining('[bundle-') });
  });

  test('may name a default channel that it is not in', () => {
    const { annotations } = readBundle(write({ definition: authored(), channels: ['beta'], defaultChannel: 'stable' }));
    expect(annotations[`${ANNOTATION}channels.v1`]).toBe('beta');
    expect(annotations[`${ANNOTATION}channel.default.v1`]).toBe('stable');
  });

  test('keeps the text of an annotation from being expanded or breaking out of its label', () => {
    const dir = write({ definition: authored(), annotations: { note: 'a "$HOME" \\\nRUN x' } });
    expect(readTree(dir).Dockerfile).toContain(String.raw`LABEL note="a \"\$HOME\" \\ RUN x"`);
    expect(readBundle(dir).annotations.note).toBe('a "$HOME" \\\nRUN x');
  });

  test('holds its dependencies and properties in metadata/', () => {
    const dir = write({
      definition: authored(),
      dependencies: [{ packageName: 'cert-manager', versionRange: '>=1.12.0' }],
      properties: { 'olm.maxOpenShiftVersion': '4.20' },
    });
    expect(readDocuments(path.join(dir, 'metadata')).map(({ object }) => object)).toEqual([
      expect.anything(),
      { dependencies: [{ type: 'olm.package', value: { packageName: 'cert-manager', version: '>=1.12.0' } }] },
      { properties: [{ type: 'olm.maxOpenShiftVersion', value: '4.20' }] },
    ]);
  });

  test('loses the file of an object that is gone, and keeps and reports a file of the user', () => {
    const dir = write({ definition: authored({ manifests: [tempFile([configMap('old')])] }) });
    fs.writeFileSync(path.join(dir, 'manifests/mine.yaml'), '');
    write({ definition: authored({ version: '1.1.0' }) }, new App(), dir);
    expect(fs.readdirSync(path.join(dir, 'manifests'))).toEqual(['mine.yaml', 'widget.clusterserviceversion.yaml']);
    expect(csvIn(dir).metadata.name).toBe('widget.v1.1.0');
    expect(warnings).toEqual([expect.stringContaining('mine.yaml is not from this bundle')]);
  });

  test('is refused with all of its faults, and the folder stays as it was', () => {
    const dir = write({ definition: authored() });
    const before = readTree(dir);
    const issuer = { apiVersion: 'cert-manager.io/v1', kind: 'Issuer', metadata: { name: 'own' } };
    const definition = authored({ manifests: [tempFile([issuer])], annotations: { 'olm.skiprange': '<1.0.0' } });
    const attempt = () => write({ definition }, new App(), dir);
    expect(attempt).toThrow(/\[bundle-unsupported-kind\] bundle \(.*objects\.yaml:1\): Issuer own/);
    expect(attempt).toThrow('[bundle-annotation-case]');
    expect(readTree(dir)).toEqual(before);
  });

  test('is written when the fault is waived, and the waiver leaves no trace', () => {
    const app = new App();
    Checks.of(app).waive('bundle-annotation-case', 'a reason of ours');
    const dir = write({ definition: authored({ annotations: { 'olm.skiprange': '<1.0.0' } }) }, app);
    expect(JSON.stringify(readTree(dir))).not.toContain('a reason of ours');
  });

  test('adds nothing to dist/', () => {
    const chart = Testing.chart();
    new Bundle(chart, 'bundle', { definition: authored() });
    expect(Testing.synth(chart)).toEqual([]);
  });
});

describe('a bundle written from an import', () => {
  test('holds the same objects, annotations and other files', () => {
    const source = widgetBundle({
      'manifests/two.yml': [configMap('a'), { ...configMap('A'), data: { on: 'n' } }],
      'manifests/package.yaml': 'packageName: widget\n',
      'metadata/annotations.yaml': [{ annotations: { ...bundleAnnotations(), 'corp.example/bare': true } }],
      'metadata/dependencies.yaml': '# ours\ndependencies: []\n',
      'metadata/logo.png': Buffer.from([0x89, 0xff, 0]),
      'tests/scorecard/config.yaml': 'kind: Configuration\n',
    });
    const dir = write({ definition: OperatorDefinition.fromBundle(source) });
    const [before, after] = [source, dir].map(readBundle);
    expect(sortedObjects(after)).toEqual(sortedObjects(before));
    for (const part of ['annotations', 'metadataFiles', 'otherFiles'] as const) {
      expect(after[part]).toEqual(before[part]);
    }
    expect(readTree(dir).Dockerfile).toContain('COPY tests/scorecard /tests/scorecard/');
    expect(warnings.join('\n')).toMatch(/package\.yaml:1: this document has no kind/);
  });

  test('gives each object a file inside manifests/, whatever its name', () => {
    const objects = [configMap('../../up'), configMap('x'.repeat(300)), configMap('same'), configMap('same')];
    const dir = write({ definition: imported({ 'manifests/odd.yaml': objects }) });
    expect(fs.readdirSync(path.join(dir, 'manifests'))).toHaveLength(6);
  });

  test('keeps the imported channels unless it is given others', () => {
    const annotations = {
      ...bundleAnnotations(),
      [`${ANNOTATION}channels.v1`]: 'fast, v1',
      [`${ANNOTATION}channel.default.v1`]: 'v1',
    };
    const definition = imported({ 'metadata/annotations.yaml': [{ annotations }] });
    const defaultWith = (channels: string[]) =>
      readBundle(write({ definition, channels })).annotations[`${ANNOTATION}channel.default.v1`];
    expect(new Bundle(new App(), 'bundle', { definition }).channels).toEqual(['fast', 'v1']);
    expect([defaultWith(['v2', 'v1']), defaultWith(['v2'])]).toEqual(['v1', 'v2']);
  });

  test('gets annotations, with a warning, if the import had none', () => {
    const dir = write({ definition: imported({ 'metadata/annotations.yaml': '' }) });
    expect(readBundle(dir).annotations).toMatchObject(bundleAnnotations());
    expect(warnings).toEqual([expect.stringContaining('annotations.yaml is missing or empty')]);
  });

  test('adds a dependency to those that it had', () => {
    const entry = (packageName: string, version: string) => ({ type: 'olm.package', value: { packageName, version } });
    const definition = imported({
      'metadata/deps.yml': [{ dependencies: [entry('a', '1.0.0'), entry('b', '1.0.0')] }],
    });
    const dir = write({ definition, dependencies: [{ packageName: 'b', versionRange: '>=2.0.0' }] });
    const [{ object }] = readDocuments(path.join(dir, 'metadata/deps.yml'));
    expect(object.dependencies).toEqual([entry('a', '1.0.0'), entry('b', '>=2.0.0')]);
  });

  test('only warns of a fault that it came with, also after a bump, and refuses a new one', () => {
    const csv = widgetCsv();
    Object.assign(csv.spec, { minKubeVersion: '1.25', support: 'Corp' });
    const definition = imported({}, csv).withChanges({ version: '1.1.0' });
    expect(csvIn(write({ definition })).spec).toMatchObject({ minKubeVersion: '1.25', support: 'Corp' });
    expect(warnings.map((warning) => /\[(.*?)\]/.exec(warning)![1]).sort()).toEqual([
      'bundle-min-kube-version',
      'bundle-unknown-field',
    ]);
    const worse = definition.withChanges({ annotations: { 'OLM.skipRange': '<1.0.0' } });
    expect(() => write({ definition: worse })).toThrow('[bundle-annotation-case]');
  });

  test('never overwrites the folder that it was read from', () => {
    const source = widgetBundle();
    const before = readTree(source);
    const definition = OperatorDefinition.fromBundle(source).withChanges({ version: '1.1.0' });
    expect(() => write({ definition }, new App(), source)).toThrow(/^bundle: .*this is in the way/);
    expect(readTree(source)).toEqual(before);
  });

  test('gets complete relatedImages once it is pinned, or on request', () => {
    const relatedWith = (policy: object, completeRelatedImages?: boolean) =>
      csvIn(write({ definition: imported(), completeRelatedImages }, withPolicy(policy))).spec.relatedImages;
    const [mirror, pin] = [{ mirrors: { 'quay.example': 'mirror.example' } }, { digests: { [IMAGE]: DIGEST } }];
    expect(relatedWith(pin)).toEqual([{ name: 'manager', image: `${IMAGE}@${DIGEST}` }]);
    expect(relatedWith(mirror, true)).toEqual([{ name: 'manager', image: 'mirror.example/corp/widget:1.0.0' }]);
    expect([relatedWith(mirror), relatedWith(pin, false)]).toEqual([undefined, undefined]);
  });

  test("counts a vendor's variables among the images that complete it", () => {
    const csv = widgetCsv();
    const image = `intel/intel-gpu-plugin@${DIGEST}`;
    const [container] = csv.spec.install.spec.deployments[0].spec.template.spec.containers;
    container.env = [{ name: 'INTEL_GPU_PLUGIN_SHA', value: image }];
    const dir = write({ definition: imported({}, csv), completeRelatedImages: true });
    expect(csvIn(dir).spec.relatedImages).toContainEqual({ name: 'intel-gpu-plugin-sha', image });
  });
});

describe('under an ImagePolicy', () => {
  test('every image is rewritten, and the definition is not', () => {
    const definition = authored({ operands: { worker: 'quay.example/corp/worker:7' } });
    const dir = write({ definition }, withPolicy({ mirrors: { 'quay.example': 'mirror.example' } }));
    expect(JSON.stringify(csvIn(dir))).not.toContain('quay.example');
    expect(csvIn(dir).spec.relatedImages).toHaveLength(2);
    expect(definition.image).toBe(IMAGE);
  });

  test("a rule that matches only a bundle's image is used", () => {
    const app = withPolicy({ digests: { [IMAGE]: DIGEST } });
    new Chart(app, 'empty');
    expect(() => app.synthYaml()).toThrow(IMAGE);
    new Bundle(app, 'bundle', { definition: authored() });
    expect(() => app.synthYaml()).not.toThrow();
  });

  test('an image that the lock lacks is refused, and nothing is written', () => {
    const app = withPolicy({ lockFile: tempFile('{"version": 1, "images": {}}', 'images.lock.json') });
    const dir = tempFolder();
    expect(() => write({ definition: authored() }, app, dir)).toThrow(IMAGE);
    expect(readTree(dir)).toEqual({});
  });

  test('while lock runs the app, its images are recorded and nothing is written', () => {
    const record = tempFile('', 'collected');
    process.env.CDK8S_OPERATOR_KIT_COLLECT = record;
    try {
      const app = withPolicy({ lockFile: path.join(tempFolder(), 'absent.json') });
      expect(readTree(write({ definition: authored() }, app))).toEqual({});
    } finally {
      delete process.env.CDK8S_OPERATOR_KIT_COLLECT;
    }
    expect(fs.readFileSync(record, 'utf8')).toContain(IMAGE);
  });
});

test.each<[object, string]>([
  [{ definition: undefined }, 'definition is missing'],
  [{ channels: [] }, 'channels is []'],
  [{ channels: 'stable' }, 'channels is "stable"'],
  [{ channels: ['a,b'] }, 'channels[0] is "a,b"'],
  [{ channel: 'a' }, 'there is no prop channel. Did you mean channels?'],
  [{ image: 'Corp/Bundle' }, 'image is "Corp/Bundle"'],
  [{ annotations: { [`${ANNOTATION}package.v1`]: 'a' } }, `annotations.${ANNOTATION}package.v1 is "a"`],
  [{ dependencies: [{ packageName: 'a', versionRange: '^1.0.0' }] }, 'dependencies[0].versionRange is "^1.0.0"'],
])('the props %j are refused at the call', (props, message) => {
  expect(() => new Bundle(new App(), 'bundle', { definition: authored(), ...props })).toThrow(`bundle: ${message}`);
});
