import * as fs from 'node:fs';
import * as path from 'node:path';
import { App } from 'cdk8s';
import { Bundle, BundleProps, Catalog, ImagePolicy, IntelOperator, OperatorDefinition } from '../../src';
import { BUNDLE_RULES } from '../../src/core/check/bundle';
import { formatFinding, runRules } from '../../src/core/check/finding';
import { containersOf, podTemplatesOf } from '../../src/core/kube/pods';
import { findBundles, readBundle } from '../../src/core/olm/bundle/read';
import { readDocuments } from '../../src/core/yaml/read';
import { bundleAnnotations, sortedObjects } from '../support/bundles';
import { cli } from '../support/cli';
import { readTree, reference, tempFile, tempFolder } from '../support/files';
import { captureWarnings } from '../support/synth';

captureWarnings();

const readJson = (file: string) => JSON.parse(fs.readFileSync(reference(file), 'utf8'));
const reportNamed = (id: string) => readJson('reports/cases.json').find((report: any) => report.id === id);
const BUNDLES = findBundles(reference('bundles')).map((dir) => path.basename(dir));

function write(props: BundleProps, policy?: object) {
  const [app, dir] = [new App(), tempFolder()];
  if (policy) new ImagePolicy(app, 'images', policy);
  new Bundle(app, 'bundle', props).write(dir);
  return dir;
}

function importCsv(csv: any) {
  const annotations = bundleAnnotations(csv.metadata.name.split('.')[0]);
  return OperatorDefinition.fromBundle(
    tempFolder({ 'manifests/csv.yaml': [csv], 'metadata/annotations.yaml': [{ annotations }] }),
  );
}

const containersIn = (csv: any) => podTemplatesOf(csv).flatMap(({ template }) => containersOf(template.spec));
const relatedIn = (csv: any) => csv.spec.relatedImages.map(({ image }: any) => image).sort();

test('there are 26 published bundles', () => {
  expect(BUNDLES).toHaveLength(26);
});

test.each(BUNDLES)('%s has no error, is written back the same, and makes a catalog', (name) => {
  const source = reference('bundles', name);
  const before = readBundle(source);
  const errors = runRules(BUNDLE_RULES, before).filter(({ severity }) => severity === 'error');
  expect(errors.map(formatFinding)).toEqual([]);

  const [app, bundleDir, catalogDir] = [new App(), tempFolder(), tempFolder()];
  const bundle = new Bundle(app, 'bundle', {
    definition: OperatorDefinition.fromBundle(source),
    image: 'corp.example/b:1',
  });
  bundle.write(bundleDir);
  const after = readBundle(bundleDir);
  expect(sortedObjects(after)).toEqual(sortedObjects(before));
  expect([after.annotations, after.metadataFiles]).toEqual([before.annotations, before.metadataFiles]);

  new Catalog(app, 'catalog', { bundles: [bundle] }).write(catalogDir);
  expect(readDocuments(catalogDir).pop()!.object.name).toBe(before.csv.object.metadata.name);
});

describe('two published releases', () => {
  function headOf(name: string, linkByVersion: boolean) {
    const [app, dir] = [new App(), tempFolder()];
    const bundles = [name, `${name}-previous`].map((folder) => {
      const definition = OperatorDefinition.fromBundle(reference('bundles', folder));
      return new Bundle(app, folder, { definition, channels: ['stable'], image: `corp.example/${folder}:1` });
    });
    new Catalog(app, 'catalog', { bundles, linkByVersion }).write(dir);
    return readDocuments(dir)[1].object.entries[1];
  }

  test('are linked by their CSVs', () => {
    expect(headOf('nvidia-gpu-operator', false)).toMatchObject({ replaces: 'gpu-operator-certified.v26.3.3' });
  });

  test('whose CSVs have no edge get one from the catalog', () => {
    expect(() => headOf('cryostat-operator', false)).toThrow('cryostat-operator.v4.1.1 and cryostat-operator.v4.2.0');
    expect(headOf('cryostat-operator', true)).toMatchObject({ replaces: 'cryostat-operator.v4.1.1' });
  });
});

test('hand-written related images survive beside those that are found', () => {
  const { manifests, rules, expectImages } = reportNamed('hand-written-related-images-survive');
  const csv = readBundle(write({ definition: importCsv(manifests[0]) }, rules)).csv.object;
  expect(relatedIn(csv)).toEqual(expectImages);
  expect(csv.spec.relatedImages).toContainEqual({ name: 'diagnostics', image: expectImages[0] });
  expect(csv.metadata.annotations!.containerImage).toBe(containersIn(csv)[0].image);
});

test('the same input gives the same bytes at any time, and createdAt is never the clock', () => {
  const { manifests } = reportNamed('same-input-same-bytes');
  const writeAt = (now: string) => {
    jest.useFakeTimers({ now: new Date(now) });
    const dirs: string[] = manifests.map((csv: any) => write({ definition: importCsv(csv) }));
    jest.useRealTimers();
    return dirs;
  };
  const [first, second] = [writeAt('2031-01-01'), writeAt('2032-06-06')];
  expect(second.map(readTree)).toEqual(first.map(readTree));
  const stamps = first.map((dir) => readBundle(dir).csv.object.metadata.annotations?.createdAt);
  expect(stamps).toEqual(['2030-02-03T04:05:06Z', undefined]);
});

describe('a channel whose replaces is a bare version', () => {
  const HEADS = /stable .*harbour\.v1\.0\.0 and harbour\.v1\.1\.0/;

  test('is refused by check until it is a name', async () => {
    const { manifests } = reportNamed('two-channel-heads');
    expect(await cli('check', tempFile(manifests))).toMatchObject({ code: 1, stdout: expect.stringMatching(HEADS) });
    manifests[1].entries[1].replaces = 'harbour.v1.0.0';
    expect((await cli('check', tempFile(manifests))).code).toBe(0);
  });

  test('is refused by write until it is a name', () => {
    const writeWith = (replaces: string) => {
      const app = new App();
      const bundles = [{ version: '1.0.0' }, { version: '1.1.0', replaces }].map((release) => {
        const definition = new OperatorDefinition({ name: 'harbour', image: 'quay.example/harbour', ...release });
        return new Bundle(app, release.version, {
          definition,
          image: `quay.example/harbour/bundle:v${release.version}`,
        });
      });
      new Catalog(app, 'catalog', { bundles }).write(tempFolder());
    };
    expect(() => writeWith('v1.0.0')).toThrow(/v1\.0\.0/);
    expect(() => writeWith('harbour.v1.0.0')).not.toThrow();
  });
});

test("given only the published digests, Intel's 0.28.0 bundle has the published variables, and lists every image", () => {
  const published = readJson('intel/csv/published-excerpts.json').csvs.find(({ version }: any) => version === '0.28.0');
  const definition = IntelOperator.definitionFor({ version: '0.28.0' });
  const pinned: string[] = [...Object.values<string>(published.shaEnv), ...relatedIn({ spec: published })];
  const repositoryOf = (image: string) => image.replace(/^docker\.io\//, '').split(/[:@]/)[0];
  const digestOf = (image: string) => pinned.find((each) => repositoryOf(each) === repositoryOf(image))!.split('@')[1];
  const tagged: string[] = relatedIn(readBundle(write({ definition })).csv.object);
  const digests = Object.fromEntries(tagged.map((image) => [image, digestOf(image)]));

  const csv = readBundle(write({ definition }, { digests })).csv.object;
  const variables = containersIn(csv)
    .flatMap(({ env = [] }) => env)
    .filter(({ name }) => name.endsWith('_SHA'));
  expect(csv.spec.replaces).toBe(published.replaces);
  expect(podTemplatesOf(csv).map(({ name }) => name)).toEqual([published.deploymentName]);
  expect(Object.fromEntries(variables.map(({ name, value }) => [name, value]))).toEqual(published.shaEnv);
  expect(variables).toHaveLength(13);
  expect(relatedIn(csv)).toEqual(
    [...variables.map(({ value }) => value), ...containersIn(csv).map(({ image }) => image)].sort(),
  );
  expect(relatedIn(csv).filter((image: string) => !image.includes('@sha256:'))).toEqual([]);
});
