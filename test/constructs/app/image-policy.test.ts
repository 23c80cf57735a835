import { ApiObject, Chart, Include, JsonPatch, Lazy, Testing } from 'cdk8s';
import * as plus27 from 'cdk8s-plus-27';
import * as plus33 from 'cdk8s-plus-33';
import { Construct } from 'constructs';
import { rewriteSideOutput } from '../../../src/constructs/app/image-pass';
import { ImagePolicy } from '../../../src/constructs/app/image-policy';
import { Manifests } from '../../../src/constructs/app/manifests';
import { sideOutputs } from '../../../src/constructs/app/pass';
import { documentsIn } from '../../../src/core/yaml/read';
import { tempFile } from '../../support/files';
import { digestOf, imagesIn, lockText, podWith, uncheckedApp } from '../../support/images';

const mirrors = { 'q.example': 'm.example' };
const addPod = (scope: Construct, name: string, ...images: any[]) =>
  new ApiObject(scope, name, { ...podWith(...images), metadata: { name } });
const synthImages = (app: { synthYaml(): string }) =>
  imagesIn(...documentsIn(app.synthYaml(), 'output').map(({ object }) => object));

test('a policy reaches objects whoever made them, and whenever', () => {
  const app = uncheckedApp();
  const chart = new Chart(app, 'test');
  addPod(chart, 'early', 'q.example/early:1');
  new ImagePolicy(app, 'images', { mirrors });
  new plus27.Deployment(chart, 'old', { containers: [{ image: 'q.example/plus27:1' }] });
  const daemonSet = new plus33.DaemonSet(chart, 'new');
  new Include(chart, 'include', { url: tempFile([podWith('q.example/include:1')]) });
  new Manifests(chart, 'manifests', { path: tempFile([podWith('q.example/manifests:1')]) });
  addPod(chart, 'patched', 'other').addJsonPatch(JsonPatch.replace('/spec/containers/0/image', 'q.example/patch:1'));
  addPod(chart, 'lazy', Lazy.any({ produce: () => 'q.example/lazy:1' }));
  addPod(new Chart(chart, 'nested'), 'nested', 'q.example/nested:1');
  daemonSet.addContainer({ image: 'q.example/plus33:1' });

  const names = ['early', 'include', 'lazy', 'manifests', 'nested', 'patch', 'plus27', 'plus33'];
  expect(synthImages(app).sort()).toEqual(names.map((name) => `m.example/${name}:1`));
});

test('an object that is added after one synth is rewritten in the next, and the first is not rewritten twice', () => {
  const chart = Testing.chart();
  new ImagePolicy(chart, 'images', { mirrors });
  addPod(chart, 'first', 'q.example/a:1');
  Testing.synth(chart);
  addPod(chart, 'second', 'q.example/b:1');
  expect(imagesIn(...Testing.synth(chart))).toEqual(['m.example/a:1', 'm.example/b:1']);
});

test("the caller's own objects are not changed", () => {
  const chart = Testing.chart();
  const pod = podWith('q.example/a:1');
  new ImagePolicy(chart, 'images', { mirrors });
  new ApiObject(chart, 'pod', pod);
  expect(imagesIn(...Testing.synth(chart), pod)).toEqual(['m.example/a:1', 'q.example/a:1']);
});

test('a policy stops at its parent, and images outside do not count as matches', () => {
  const app = uncheckedApp();
  const [inside, outside] = [new Chart(app, 'inside'), new Chart(app, 'outside')];
  addPod(inside, 'a', 'q.example/a:1');
  addPod(outside, 'b', 'q.example/b:1');
  new ImagePolicy(inside, 'images', { mirrors });
  expect(synthImages(app)).toEqual(['m.example/a:1', 'q.example/b:1']);
  new ImagePolicy(inside, 'more', { overrides: { 'q.example/b': 'c' } });
  expect(() => app.synthYaml()).toThrow('inside/more: overrides["q.example/b"] matches no image');
});

test('nested policies merge, and the nearest wins', () => {
  const app = uncheckedApp();
  const [near, far] = [digestOf('near'), digestOf('far')];
  const lockFile = (digest: string) => tempFile(lockText({ 'q.example/a:2': digest, 'q.example/a:3': digest }));
  const [outer, inner] = [new Chart(app, 'outer'), new Chart(app, 'inner')];
  new ImagePolicy(inner, 'images', { overrides: { a: 'q.example/a:3' }, lockFile: lockFile(near) });
  new ImagePolicy(app, 'images', { overrides: { a: 'q.example/a:2' }, lockFile: lockFile(far), mirrors });
  addPod(outer, 'a', 'a:1');
  addPod(inner, 'b', 'a:1');
  expect(synthImages(app)).toEqual([`m.example/a:2@${far}`, `m.example/a:3@${near}`]);
});

test('of two policies under one parent, the later wins', () => {
  const app = uncheckedApp();
  new ImagePolicy(app, 'first', { mirrors });
  new ImagePolicy(app, 'second', { mirrors: { 'q.example': 'n.example' } });
  addPod(new Chart(app, 'test'), 'a', 'q.example/a:1');
  expect(synthImages(app)).toEqual(['n.example/a:1']);
});

test('a policy that is refused leaves no trace in the tree', () => {
  const app = uncheckedApp();
  expect(() => new ImagePolicy(app, 'images', { overrides: { a: 'B' } })).toThrow('images: overrides["a"]');
  expect(app.node.children).toEqual([]);
});

describe('documents that are written outside dist/', () => {
  const documents = () => [{ object: podWith('q.example/a:1'), origin: { constructPath: 'bundle' } }];

  test('count as matches at synth', () => {
    const app = uncheckedApp();
    new ImagePolicy(app, 'images', { mirrors });
    expect(app.node.validate()).toHaveLength(1);
    sideOutputs.of(app).push({ construct: new Construct(app, 'bundle'), documents });
    expect(app.node.validate()).toEqual([]);
  });

  test('are rewritten with no synth, where a rule for other objects is no error and a missing pin is', () => {
    const app = uncheckedApp();
    const bundle = new Construct(app, 'bundle');
    new ImagePolicy(app, 'images', { mirrors, overrides: { elsewhere: 'b' } });
    const written = documents();
    rewriteSideOutput(bundle, written);
    expect(imagesIn(written[0].object)).toEqual(['m.example/a:1']);
    new ImagePolicy(bundle, 'lock', { lockFile: tempFile(lockText({})) });
    expect(() => rewriteSideOutput(bundle, documents())).toThrow(/bundle\/lock: q.example\/a:1 .* is not in/);
  });
});
