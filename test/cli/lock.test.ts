import * as fs from 'node:fs';
import * as path from 'node:path';
import { cli, startCli, TSX } from '../support/cli';
import { readTree, ROOT, tempFile, tempFolder } from '../support/files';
import { digestOf, lockText, podWith, underPolicy, widget } from '../support/images';
import { lockCommand, mockRegistry, replayOf, servedDigest } from '../support/registry';

const OLD = digestOf('old');

/** An app that uses kept:1 and fresh:1, and a lock that has kept:1 and unused:1. */
async function outOfDate(...more: string[]) {
  const { host, requests } = await mockRegistry();
  const before = { [`${host}/kept:1`]: OLD, [`${host}/unused:1`]: OLD };
  const lockFile = tempFile(lockText(before), 'lock.json');
  const pod = podWith(...['kept:1', 'fresh:1', 'fresh:1', ...more].map((image) => `${host}/${image}`));
  return { host, requests, before, lockFile, lock: (...flags: string[]) => lockCommand({ lockFile }, [pod], flags) };
}

test('lock adds what is missing with one HEAD each, keeps existing pins and drops unused ones', async () => {
  const { host, requests, lock } = await outOfDate();
  const { code, pins, stdout, stderr } = await lock();
  expect(code).toBe(0);
  expect(pins).toEqual({ [`${host}/kept:1`]: OLD, [`${host}/fresh:1`]: servedDigest('fresh:1') });
  expect(requests.map(({ method, url }) => `${method} ${url}`)).toEqual(['HEAD /v2/fresh/manifests/1']);
  expect(stdout).toBe(`added   ${host}/fresh:1 ${servedDigest('fresh:1')}\nremoved ${host}/unused:1\n`);
  expect(stderr).toContain(`[1/1] ${host}/fresh:1`);
});

test('--update looks up existing pins too, and --json gives the changes', async () => {
  const { host, lockFile, lock } = await outOfDate();
  const { pins, stdout } = await lock('--update', '--json');
  const digest = servedDigest('kept:1');
  expect(pins[`${host}/kept:1`]).toBe(digest);
  const change = { file: lockFile, image: `${host}/kept:1`, change: 'updated', digest, previous: OLD };
  expect(JSON.parse(stdout).changes).toContainEqual(change);
});

test('--check is offline, writes nothing, and exits 1 until the file is up to date', async () => {
  const { host, requests, before, lock } = await outOfDate();
  const stdout = `missing ${host}/fresh:1\nunused  ${host}/unused:1\n`;
  expect(await lock('--check')).toMatchObject({ code: 1, pins: before, stdout });
  expect(requests).toEqual([]);
  await lock();
  expect(await lock('--check')).toMatchObject({ code: 0, stdout: '' });
  expect(await lock('--check', '--update')).toMatchObject({ code: 1, stdout: expect.stringMatching(/^moved .*kept/) });
});

test('after a failure each failed image is named, no earlier pin is lost, and what was found is kept', async () => {
  const { host, before, lockFile, lock } = await outOfDate('absent:1', 'absent:2');
  const { code, pins, stderr } = await lock();
  expect(code).toBe(2);
  expect(stderr.match(/^error: \S+ /gm)).toEqual([`error: ${host}/absent:1: `, `error: ${host}/absent:2: `]);
  expect(pins).toEqual({ ...before, [`${host}/fresh:1`]: servedDigest('fresh:1') });
  expect(fs.readdirSync(path.dirname(lockFile))).toEqual(['lock.json']);
});

test('a pin that --update cannot look up stays', async () => {
  const { host } = await mockRegistry();
  const before = { [`${host}/absent:1`]: OLD };
  const result = await lockCommand(
    { lockFile: tempFile(lockText(before)) },
    [podWith(`${host}/absent:1`)],
    ['--update'],
  );
  expect(result).toMatchObject({ code: 2, pins: before });
});

test('keys name the image after overrides and before mirrors, also with --from-mirror', async () => {
  const [source, mirror] = [await mockRegistry(), await mockRegistry()];
  const props = {
    overrides: { [`${source.host}/a`]: `${source.host}/b` },
    mirrors: { [source.host]: `${mirror.host}/m` },
  };
  const { pins } = await lockCommand(props, [podWith(`${source.host}/a`)], ['--from-mirror']);
  expect(pins).toEqual({ [`${source.host}/b:latest`]: servedDigest('m/b:latest') });
  expect(source.requests).toEqual([]);
});

test('repositories, digests and images that digests names get no entry', async () => {
  const { host, requests } = await mockRegistry();
  const objects = [podWith(`${host}/a@${OLD}`, `${host}/b:1`), widget({ image: `${host}/c` })];
  expect(await lockCommand({ digests: { [`${host}/b:1`]: OLD } }, objects)).toMatchObject({ code: 0, pins: {} });
  expect(requests).toEqual([]);
});

test.each([
  [['--app', 'echo broken; exit 3'], /broken\nerror: the app failed: .* exit code 3/],
  [['--app', 'true'], /applied no ImagePolicy/],
  [['--timeout', 'soon'], /--timeout is "soon". Give a number/],
  [['--concurrency', '0'], /--concurrency is "0"/],
  [['--plain-http', 'http://a'], /--plain-http is "http:\/\/a". Give a host/],
  [[], /there is no cdk8s.yaml here/],
])('lock %j cannot do its job, and says why', async (flags, message) => {
  expect(await cli('lock', ...flags)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('of an app that throws, only what it printed and the message are shown', async () => {
  const main = tempFile("console.log('starting');\nthrow new Error('no such pool');\n", 'main.js');
  const { stderr } = await cli('lock', '--app', `node ${main}`);
  expect(stderr.split('\n').slice(1, -2)).toEqual(['starting', 'Error: no such pool']);
});

test('an app whose policies have no lockFile is told to add one', async () => {
  const { code, stderr } = await cli('lock', ...(await replayOf(() => underPolicy({}))));
  expect([code, stderr]).toEqual([2, expect.stringContaining('no ImagePolicy in the app has a lockFile')]);
});

test("the app in cdk8s.yaml fills each policy's file, a bundle's images included, and writes nothing else", async () => {
  const { host } = await mockRegistry();
  const folder = tempFolder({
    'cdk8s.yaml': `app: node ${TSX.join(' ')} main.ts\n`,
    'main.ts': `
      import { ApiObject, App, Chart } from 'cdk8s';
      import { Bundle, ImagePolicy, OperatorDefinition } from '${ROOT}/src';
      const app = new App({ outdir: 'dist' });
      new ImagePolicy(app, 'images', { lockFile: 'bundle.lock.json' });
      const chart = new Chart(app, 'prod');
      new ImagePolicy(chart, 'images', { lockFile: 'locks/prod.json' });
      new ApiObject(chart, 'pod', ${JSON.stringify(podWith(`${host}/app:1`))});
      const definition = new OperatorDefinition({ name: 'search', version: '1.0.0', image: '${host}/operator' });
      const bundle = new Bundle(app, 'bundle', { definition, channels: ['stable'], image: '${host}/absent:1' });
      console.log('chatter');
      app.synth();
      bundle.write('bundle');`,
  });
  const env = { DOCKER_CONFIG: folder, NODE_PATH: path.join(ROOT, 'node_modules') };
  const { code, stdout, stderr } = await startCli(['lock'], { cwd: folder, env }).done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('chatter') });
  expect(stdout).not.toContain('chatter');
  const files = readTree(folder);
  expect(Object.keys(files)).toEqual(['bundle.lock.json', 'cdk8s.yaml', 'locks/prod.json', 'main.ts']);
  expect(Object.keys(JSON.parse(files['bundle.lock.json']).images)).toEqual([`${host}/operator:1.0.0`]);
  expect(Object.keys(JSON.parse(files['locks/prod.json']).images)).toEqual([`${host}/app:1`]);
}, 120_000);
