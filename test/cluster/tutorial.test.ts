import * as fs from 'node:fs';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toYamlStream } from '../../src/core/yaml/write';
import { SOURCE_ENV, start, TSX } from '../support/cli';
import { TestCluster } from '../support/cluster';
import { Delivery } from '../support/delivery';
import { startDockerRegistry } from '../support/docker-registry';
import { readTree, reference, ROOT, tempFile, tempFolder, tool } from '../support/files';
import { catalogOf, CONFIGS_LABEL, imageServer, newProject, tarOf } from '../support/packages';

const PACKAGE = 'limitador-operator';
const VERSIONS = ['0.10.0', '0.11.0'];
const NODE = [process.execPath, ...TSX].map((word) => `'${word}'`).join(' ');

/** A block of code with the output that the page shows for it, or an edit that the text asks for. */
const STEP = /^```(sh|ts)\n([^]*?)^```\n(?:\n```text\n([^]*?)^```$)?|change `([^`]+)` to `([^`]+)`/gm;

const FINDING = /^\[[\w-]+\] /;

const cluster = TestCluster.forSuite();

/** Stands in for OperatorHub and quay.io: the published bundles, which name images in a registry on loopback. */
async function publishOperator() {
  const [hub, { host }] = await Promise.all([imageServer(), startDockerRegistry()]);
  const images = new Set<string>();
  const catalog = catalogOf(PACKAGE, VERSIONS, (version) => {
    const files = readTree(reference('packages/operators', PACKAGE, version));
    for (const name of Object.keys(files)) {
      files[name] = files[name].replace(/quay\.io(\/[\w/.:-]+)/g, (_, rest) => {
        images.add(host + rest);
        return host + rest;
      });
    }
    return hub.put(`bundle:v${version}`, [files]);
  });
  for (const image of images) {
    const layer = tempFile(tarOf({ name: image }), 'layer.tar');
    expect(await start(tool('crane'), ['append', '-f', layer, '-t', image]).done).toMatchObject({ code: 0 });
  }
  const configs = { 'configs/catalog.yaml': toYamlStream(catalog) };
  return { host, source: `catalog:${hub.put('catalog:latest', [configs], { [CONFIGS_LABEL]: '/configs' })}` };
}

/** The programs that the page calls. The real `cdk8s synth` is run by the tests of the package. */
function programs() {
  const scripts = {
    npx: `[ "$1" = cdk8s-operator-kit ] && shift && exec ${NODE} '${ROOT}/src/cli/main.ts' "$@"`,
    cdk8s: `[ "$*" = synth ] && rm -rf dist && exec ${NODE} main.ts`,
    skopeo: `exec '${tool('skopeo')}' --insecure-policy "$@" --src-tls-verify=false --dest-tls-verify=false`,
  };
  const folder = tempFolder();
  for (const [name, line] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  }
  return folder;
}

const deployments = async (): Promise<any[]> => (await cluster.request('GET', '/apis/apps/v1/deployments')).body.items;

/** Plays the Deployment controller for as long as a command runs. */
async function rollingOut<T>(command: Promise<T>) {
  while (!(await Promise.race([command, sleep(500)]))) {
    for (const { metadata, status } of await deployments()) {
      if (status.observedGeneration === metadata.generation) continue;
      await new Delivery(cluster).finishRollout({ apiVersion: 'apps/v1', kind: 'Deployment', metadata });
    }
  }
  return command;
}

test('the steps of the tutorial print what it shows, and leave the new release running from the mirror', async () => {
  const [quay, mirror] = await Promise.all([publishOperator(), startDockerRegistry()]);
  // Step 1 needs the npm registry. Of what `cdk8s init` writes, the later steps need only this file.
  const project = await newProject({ 'cdk8s.yaml': JSON.stringify({ app: `${NODE} main.ts` }) });
  const env = {
    ...project.env,
    ...cluster.env,
    ...SOURCE_ENV,
    PATH: `${programs()}${path.delimiter}${cluster.env.PATH}`,
    NODE_PATH: path.join(ROOT, 'node_modules'),
    CONTAINERS_REGISTRIES_CONF: tempFile('', 'registries.conf'),
    // The source's own tsconfig covers no file of the project, and tsx maps names only for those that it covers.
    TSX_TSCONFIG_PATH: project.file('tsconfig.json'),
  };
  const include = ['.', path.join(ROOT, 'src')];
  fs.writeFileSync(env.TSX_TSCONFIG_PATH, JSON.stringify({ extends: SOURCE_ENV.TSX_TSCONFIG_PATH, include }));
  const page = fs.readFileSync(path.join(ROOT, 'docs/tutorial.md'), 'utf8');
  const steps = page
    .slice(page.indexOf('\n## 2.'))
    .replaceAll('quay.io', quay.host)
    .replaceAll('registry.corp.example', mirror.host)
    .replace(/cdk8s-operator-kit add .*/g, `$& --from ${quay.source}`);

  let app = '';
  for (const [, language, code, shown = '', before, after] of steps.matchAll(STEP)) {
    if (language !== 'sh') {
      if (before) expect(app).toContain(before);
      app = before ? app.replace(before, after) : app ? app.replace('app.synth()', `${code}$&`) : code;
      fs.writeFileSync(project.file('main.ts'), app);
      continue;
    }
    const result = await rollingOut(start('sh', ['-ec', code], { cwd: project.folder, env }).done);
    const output = result.stdout + result.stderr;
    expect({ code, output, failed: result.code !== 0 }).toEqual({ code, output, failed: FINDING.test(shown) });
    expect(output).not.toMatch(/^warning/m);
    for (const piece of shown.split(/[\n…]/)) expect(output).toContain(piece.trim());
  }

  expect(project.releases()).toEqual([`${PACKAGE}/0.11.0`]);
  const running = (await deployments()).map(({ spec }) => spec.template.spec.containers[0].image);
  expect(running).toEqual([expect.stringMatching(`^${mirror.host}/quay/.*:v0.11.0@sha256:`)]);
  expect(await start(tool('crane'), ['manifest', running[0]]).done).toMatchObject({ code: 0 });
}, 600_000);
