import * as fs from 'node:fs';
import * as path from 'node:path';
import { pathToFileURL } from 'node:url';
import { readObjects } from '../../src/core/yaml/read';
import { start } from '../support/cli';
import { EXAMPLES, synthExample } from '../support/examples';
import { ROOT, tempFile, tempFolder } from '../support/files';

const INSTALL_TIMEOUT_MS = 900_000;
const { version } = require('../../package.json');

async function succeed(cwd: string, program: string, ...argv: string[]) {
  // `npm run` puts the checkout's programs on the path, and a user has none of them.
  const PATH = process.env.PATH!.split(path.delimiter).filter((folder) => !folder.includes('node_modules'));
  const { code, stdout, stderr } = await start(program, argv, { cwd, env: { PATH: PATH.join(path.delimiter) } }).done;
  if (code !== 0) throw new Error(`${program} ${argv.join(' ')} failed:\n${stdout}${stderr}`);
  return stdout;
}

async function install(folder: string, ...packages: string[]) {
  fs.writeFileSync(path.join(folder, 'package.json'), '{"name": "consumer", "private": true}');
  await succeed(folder, 'npm', 'install', ...packages);
}

const SMALL_APP = `
import { Chart } from 'cdk8s';
import { DevicePlugin, FastApp } from 'cdk8s-operator-kit';
const app = new FastApp();
new DevicePlugin(new Chart(app, 'c'), 'plugin', { image: 'quay.io/corp/plugin:1', namespace: 'devices' });
app.synth();`;

async function expectToWork(folder: string) {
  fs.writeFileSync(path.join(folder, 'app.mjs'), SMALL_APP);
  await succeed(folder, 'node', 'app.mjs');
  const command = path.join(folder, 'node_modules/.bin/cdk8s-operator-kit');
  expect(await succeed(folder, command, '--version')).toBe(`${version}\n`);
  expect(await succeed(folder, command, 'images', 'dist')).toContain('quay.io/corp/plugin:1');
}

describe('from the tarball', () => {
  const folder = tempFolder();
  const evaluate = (script: string) => succeed(folder, 'node', '--print', script);

  beforeAll(async () => {
    await succeed(ROOT, 'npm', 'pack', '--pack-destination', folder);
    const tools = ['cdk8s-cli@2.207.60', 'typescript@5.9', 'ts-node@10', '@types/node@20'];
    await install(folder, `./cdk8s-operator-kit-${version}.tgz`, 'cdk8s-plus-33', ...tools);
    fs.writeFileSync(
      path.join(folder, 'tsconfig.json'),
      JSON.stringify({ compilerOptions: { module: 'node16', target: 'es2022' } }),
    );
  }, INSTALL_TIMEOUT_MS);

  test('the library synthesises from an ES module, and its command runs', () => expectToWork(folder));

  test('every module loads, so no dependency is missing from the package', async () => {
    const count = await evaluate(`
      const lib = path.dirname(require.resolve('cdk8s-operator-kit'));
      const files = fs.readdirSync(lib, { recursive: true }).filter((file) => /(?<!main)\\.js$/.test(file));
      files.map((file) => require(path.join(lib, file))).length`);
    expect(Number(count)).toBeGreaterThan(100);
  });

  test('check runs CEL rules and Go patterns, whose libraries load late', async () => {
    const spec = {
      type: 'object',
      properties: { size: { type: 'string', pattern: '(?i)^[a-z]+$' } },
      'x-kubernetes-validations': [{ rule: "self.size.lowerAscii() == 'large'", message: 'only large ones' }],
    };
    const versions = [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
      },
    ];
    const file = tempFile([
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'boxes.example.com' },
        spec: { group: 'example.com', scope: 'Cluster', names: { kind: 'Box', plural: 'boxes' }, versions },
      },
      { apiVersion: 'example.com/v1', kind: 'Box', metadata: { name: 'a' }, spec: { size: 'SMALL' } },
    ]);
    const { code, stdout } = await start(path.join(folder, 'node_modules/.bin/cdk8s-operator-kit'), ['check', file])
      .done;
    expect({ code, stdout }).toEqual({ code: 1, stdout: expect.stringMatching(/only large ones.*\n.*: 1 error/) });
  });

  test('the package holds the library and its manual alone', () => {
    const names = fs.readdirSync(path.join(folder, 'node_modules/cdk8s-operator-kit')).sort();
    expect(names).toEqual(['.jsii', 'API.md', 'LICENSE', 'README.md', 'docs', 'lib', 'node_modules', 'package.json']);
  });

  test.each(EXAMPLES)('the real cdk8s synth runs the example %s', async (name) => {
    const copy = path.join(folder, name);
    fs.cpSync(path.join(ROOT, 'examples', name), copy, { recursive: true });
    await succeed(copy, path.join(folder, 'node_modules/.bin/cdk8s'), 'synth', '--no-check-upgrade');
    const objectsIn = (dist: string) => readObjects(dist).map(({ object }) => object);
    expect(objectsIn(path.join(copy, 'dist'))).toEqual(objectsIn((await synthExample(name)).dist));
  });

  test('it type-checks and synthesises beside cdk8s-plus-33, whose structs it takes', async () => {
    fs.writeFileSync(
      path.join(folder, 'beside.ts'),
      `import { App, Chart } from 'cdk8s';
      import { Deployment, k8s } from 'cdk8s-plus-33';
      import { ImagePolicy, Operator, OperatorDefinition } from 'cdk8s-operator-kit';
      const app = new App();
      const chart = new Chart(app, 'c', { namespace: 'ops' });
      new ImagePolicy(app, 'images', { mirrors: { 'quay.io': 'mirror.example' } });
      new Deployment(chart, 'web', { containers: [{ image: 'quay.io/corp/web:1' }] });
      const resources: k8s.ResourceRequirements = { limits: { memory: k8s.Quantity.fromString('77Mi') } };
      const env: k8s.EnvVar[] = [{ name: 'MODE', value: 'beside' }];
      const definition = new OperatorDefinition({ name: 'search', version: '1.0.0', image: 'quay.io/corp/search' });
      new Operator(chart, 'search', { definition, resources, env });
      console.log(app.synthYaml());`,
    );
    const yaml = await succeed(folder, path.join(folder, 'node_modules/.bin/ts-node'), 'beside.ts');
    for (const text of [
      'mirror.example/corp/web:1',
      'mirror.example/corp/search:1.0.0',
      'memory: 77Mi',
      'value: beside',
    ]) {
      expect(yaml).toContain(text);
    }
  });

  test('each public name can be the first to load, and each class keeps its name', async () => {
    const broken = await evaluate(`
      const fresh = () => {
        for (const file in require.cache) if (file.includes('cdk8s-operator-kit/lib/')) delete require.cache[file];
        return require('cdk8s-operator-kit');
      };
      Object.keys(fresh()).filter((name) => (fresh()[name].name ?? name) !== name).join()`);
    expect(broken).toBe('\n');
  });

  test('a synth loads no heavy module that it does not use', async () => {
    const loaded = await evaluate(`
      const kit = require('cdk8s-operator-kit');
      const app = new kit.FastApp();
      new kit.DevicePlugin(new (require('cdk8s').Chart)(app, 'c'), 'p', { image: 'quay.io/a/b:1', namespace: 'a' });
      app.synthYaml();
      Object.keys(require.cache).join('\\n')`);
    expect(loaded).toContain('lib/linked/app.js');
    expect(loaded).not.toMatch(/lib\/linked\/(cel|yaml|core-vendors-)/);
    expect(loaded).not.toMatch(/node_modules\/(cdk8s-plus-27|@bufbuild|re2js|js-yaml)\//);
  });

  test('jsii-pacmak generates the Python bindings', async () => {
    const out = tempFolder();
    await succeed(
      ROOT,
      path.join(ROOT, 'node_modules/.bin/jsii-pacmak'),
      '--target=python',
      '--code-only',
      `--outdir=${out}`,
    );
    const module = (fs.readdirSync(out, { recursive: true }) as string[]).find((file) =>
      file.endsWith('src/cdk8s_operator_kit/__init__.py'),
    );
    const python = fs.readFileSync(path.join(out, module!), 'utf8');
    for (const name of ['Operator', 'ImagePolicy', 'IntelGpuDevicePlugin', 'FastApp']) {
      expect(python).toContain(`class ${name}(`);
    }
  });
});

test(
  'from a git URL, the library synthesises and its command runs',
  async () => {
    const folder = tempFolder();
    await install(folder, `git+${pathToFileURL(ROOT)}`);
    await expectToWork(folder);
  },
  INSTALL_TIMEOUT_MS,
);
