import * as fs from 'node:fs';
import * as path from 'node:path';
import { rewriteSideOutput } from '../../src/constructs/app/image-pass';
import { ImagePolicy } from '../../src/constructs/app/image-policy';
import { normalizeReference, parseReference } from '../../src/core/image/reference';
import { parsePointer, valueAt } from '../../src/core/util/json';
import { readDocuments } from '../../src/core/yaml/read';
import { cli } from '../support/cli';
import { reference, tempFolder } from '../support/files';
import { imagesIn, podWith, uncheckedApp, underPolicy } from '../support/images';
import { lockCommand, mockRegistry } from '../support/registry';
import { captureWarnings } from '../support/synth';

captureWarnings();

const readJson = (...parts: string[]) => JSON.parse(fs.readFileSync(reference(...parts), 'utf8'));
const CASES: any[] = readJson('reports', 'cases.json');
const BUNDLES = Object.entries<any>(readJson('bundles', 'images.json').bundles);

function rewrite(props: object, documents: any[]) {
  rewriteSideOutput(new ImagePolicy(uncheckedApp(), 'images', props), documents);
  return documents.map(({ object }) => object);
}

describe('cases from public reports', () => {
  test.each(CASES.filter(({ expectImages }) => expectImages))('$id gives the expected images', (report) => {
    const { rules, manifests, expectImages } = report;
    const output = manifests[0].kind
      ? underPolicy(rules, ...manifests)
      : rewrite(
          rules,
          manifests.map((object: any) => ({ object, origin: {} })),
        );
    expect([...new Set(imagesIn(...output))].sort()).toEqual(expectImages);
  });

  test('keys named "image" that hold none come out unchanged', () => {
    const { rules, manifests } = CASES.find(({ id }) => id === 'image-key-that-is-not-an-image');
    expect(underPolicy(rules, ...manifests).slice(0, 2)).toEqual(manifests.slice(0, 2));
  });

  test('lock records the digest of the index, never that of a platform', async () => {
    const { rules, registryIndex } = CASES.find(({ id }) => id === 'pin-the-index-digest');
    const { host } = await mockRegistry((_, response) => response.end(registryIndex));
    const lockFile = path.join(tempFolder(), 'lock.json');
    const { pins } = await lockCommand({ lockFile }, [podWith(`${host}/forge/builder:3.2`)]);
    expect(Object.values(pins)).toEqual(Object.values(rules.digests));
  });
});

const labelsOf = (bundle: any): any[] =>
  bundle.images.flatMap(({ image, locations }: any) => locations.map((location: any) => ({ image, ...location })));

test('the bundles have 361 labelled locations', () => {
  expect(BUNDLES.flatMap(([, bundle]) => labelsOf(bundle))).toHaveLength(361);
});

describe.each(BUNDLES)('%s', (name, bundle) => {
  const folder = reference('bundles', name);
  const splits: any[] = bundle.splitFields;
  const labels = [...labelsOf(bundle), ...splits.map(({ joined, ...place }) => ({ image: joined, ...place }))];

  test('images lists the labelled locations, and no others', async () => {
    const listed = labelsOf({ images: JSON.parse((await cli('images', '--json', folder)).stdout) });
    const describe = ({ image, file, path: pointer, line }: any) =>
      [image, path.resolve(folder, file), pointer, line].join();
    expect(listed.map(describe).sort()).toEqual(labels.map(describe).sort());
  });

  test('a policy rewrites each labelled location, and nothing else', () => {
    const read = () => readDocuments(folder, { onRepeatedKey: () => {} });
    const expected = read();
    for (const { image: whole, fields, file, path: pointer, line } of labels) {
      const image = fields?.repository ?? whole;
      const steps = parsePointer(pointer.split('#')[0]);
      const { object } = expected.find(({ origin }) => origin.file === path.join(folder, file))!;
      const [holder, key] = [valueAt(object, steps.slice(0, -1)), steps.at(-1)!];
      const moved = `mirror.example/${normalizeReference(parseReference(image)!).replace(/:(\d+\/)/, '-$1')}`;
      const lines: string[] = holder[key].split('\n');
      const index = line
        ? line - 1
        : lines.findIndex((text) => text.includes(pointer.includes('#') ? `"${image}"` : image));
      lines[index] = lines[index].replace(image, moved);
      holder[key] = lines.join('\n');
    }
    const hosts: string[] = labels.map(({ image }) => parseReference(image)!.registry);
    const mirrors = Object.fromEntries(hosts.map((host) => [host, `mirror.example/${host.replace(':', '-')}`]));
    const output = rewrite({ mirrors }, read());
    expect(output).toEqual(expected.map(({ object }) => object));
    for (const { value } of bundle.notImages ?? []) expect(JSON.stringify(output)).toContain(value);
  });
});
