import * as fs from 'node:fs';
import * as path from 'node:path';
import { Checks, InstallMethod, Operator, OperatorDefinition } from '../../../src';
import { hashOfFolder } from '../../../src/core/packages/folder';
import { formatPackagesLock } from '../../../src/core/packages/lock-file';
import { csv } from '../../core/check/objects';
import { tempFolder } from '../../support/files';
import { captureWarnings, newChart } from '../../support/synth';

const warnings = captureWarnings();
const dependencyWarnings = () => warnings.filter((warning) => warning.includes('[missing-dependency]'));

function bundleFiles(name: string, version: string, spec: object, metadata: Record<string, string> = {}) {
  const annotations = { 'operators.operatorframework.io.bundle.package.v1': name };
  const installModes = [{ type: 'AllNamespaces', supported: true }];
  const files = {
    'manifests/csv.yaml': [
      { ...csv({ displayName: name, version, installModes, ...spec }), metadata: { name: `${name}.v${version}` } },
    ],
    'metadata/annotations.yaml': [{ annotations }],
    ...metadata,
  };
  return Object.entries(files).map(([file, content]) => [`operators/${name}/${version}/${file}`, content]);
}

const owned = [{ name: 'crates.orchard.example', kind: 'Crate', version: 'v1' }];
const NEEDS_STORE = "dependencies: [{type: olm.package, value: {packageName: store, version: '>=2.0.0'}}]";
const folder = tempFolder(
  Object.fromEntries([
    ...bundleFiles('press', '1.0.0', {}, { 'metadata/needs.yaml': NEEDS_STORE }),
    ...['1.0.0', '2.1.0'].flatMap((version) => bundleFiles('store', version, { customresourcedefinitions: { owned } })),
  ]),
);
const bundle = (name: string, version: string) =>
  OperatorDefinition.fromBundle(path.join(folder, 'operators', name, version));

function chartWith(install: InstallMethod, ...definitions: OperatorDefinition[]) {
  const chart = newChart();
  definitions.forEach(
    (definition, index) =>
      new Operator(chart, `op${index}`, { definition, install, namespace: `ns${index}`, createNamespace: true }),
  );
  return chart;
}

describe.each([InstallMethod.MANIFESTS, InstallMethod.CSV])('installed as %s', (install) => {
  test('an operator warns once of the package that it declares, and says how to add it', () => {
    chartWith(install, bundle('press', '1.0.0')).toJson();
    expect(dependencyWarnings()).toEqual([expect.stringMatching(/test\/op0.*press needs store >=2.0.0.*add store"/)]);
  });

  test('a release in the range meets the need, and one outside it is named', () => {
    chartWith(install, bundle('press', '1.0.0'), bundle('store', '2.1.0')).toJson();
    expect(dependencyWarnings()).toEqual([]);
    chartWith(install, bundle('press', '1.0.0'), bundle('store', '1.0.0')).toJson();
    expect(dependencyWarnings()).toEqual([expect.stringMatching(/test\/op1.* is of 1.0.0/)]);
  });
});

describe('for a package that was added', () => {
  const start = process.cwd();
  beforeAll(() => {
    process.chdir(folder);
    const dependencies = [{ name: 'store', version: '2.1.0', versionRange: '>=2.0.0' }];
    const releases = new Map([
      ['1.0.0', { form: 'bundle' as const, hash: hashOfFolder('operators/press/1.0.0'), dependencies }],
    ]);
    fs.writeFileSync('operators.lock.json', formatPackagesLock(new Map([['press', { source: 'dir:x', releases }]])));
  });
  afterAll(() => process.chdir(start));

  const synth = (provides: string[]) => {
    const chart = chartWith(InstallMethod.MANIFESTS, OperatorDefinition.fromPackage('press', '1.0.0'));
    Checks.of(chart).target({ complete: true, provides });
    return chart.toJson();
  };

  test('a complete target makes it an error, with the lines to paste', () => {
    expect(() => synth([])).toThrow(
      "`import { StoreOperator } from './operators/store';` and `new StoreOperator(chart, 'store', { version: '2.1.0' });`",
    );
  });

  test("the API groups of the dependency's release stand for it in provides", () => {
    expect(() => synth([])).toThrow('list "orchard.example"');
    expect(synth(['orchard.example'])).not.toEqual([]);
  });
});
