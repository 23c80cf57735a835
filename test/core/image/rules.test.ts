import fc from 'fast-check';
import { tempFile } from '../../support/files';
import { configMap, digestOf, lockText, podWith, rewritten, underPolicy, widget } from '../../support/images';
import { captureWarnings } from '../../support/synth';

const [A, B] = [digestOf('a'), digestOf('b')];
const HUB = { 'docker.io': 'mirror.example/hub' };
const warnings = captureWarnings();
const lockFile = (images: Record<string, string>) => tempFile(lockText(images), 'lock.json');

test('rules apply in the order containers, overrides, pin, mirrors', () => {
  const props = { containers: { c0: 'b:1' }, overrides: { b: 'c' }, digests: { 'c:1': A }, mirrors: HUB };
  expect(rewritten(props, 'a:9')).toEqual([`mirror.example/hub/library/c:1@${A}`]);
});

describe('containers', () => {
  test('replaces an image that is empty or a placeholder', () => {
    expect(rewritten({ containers: { c0: 'a:1', c1: 'b:1' } }, '', '${IMAGE}', 'c')).toEqual(['a:1', 'b:1', 'c']);
  });

  test('reaches pod templates in custom resources', () => {
    const template = (image: string) => widget({ pod: { containers: [{ name: 'main', image }] } });
    expect(underPolicy({ containers: { main: 'new:2' } }, template('old'))).toEqual([template('new:2')]);
  });
});

describe('overrides', () => {
  test('a value with a tag or digest replaces both, and one with neither keeps both', () => {
    const overrides = { a: 'x:2', b: `y@${B}`, c: 'z' };
    expect(rewritten({ overrides }, `a:1@${A}`, 'b:1', `c:1@${A}`)).toEqual(['x:2', `y@${B}`, `z:1@${A}`]);
  });

  test('a bare word is an image under a name that says "image", and nowhere else', () => {
    const [{ spec }] = underPolicy(
      { overrides: { redis: 'corp/redis:7' } },
      widget({ cacheImage: 'redis', engine: 'redis', imagePullSecret: 'redis' }),
    );
    expect(spec).toEqual({ cacheImage: 'corp/redis:7', engine: 'redis', imagePullSecret: 'redis' });
  });

  test('one override leads on to the next, and a circle is an error', () => {
    expect(rewritten({ overrides: { a: 'b', b: 'c', c: 'c:2' } }, 'a:1')).toEqual(['c:2']);
    expect(() => rewritten({ overrides: { a: 'b', b: 'a' } }, 'a:1')).toThrow(
      'overrides["a"] and overrides["b"] lead to each other in a circle',
    );
  });
});

describe('pins', () => {
  test('a pin keeps the spelling, and a container with no tag is pinned as latest', () => {
    const digests = { 'docker.io/library/a:1': A, b: B };
    expect(rewritten({ digests }, 'a:1', 'a:2', 'b')).toEqual([`a:1@${A}`, 'a:2', `b:latest@${B}`]);
  });

  test('an untagged reference outside a container is mirrored and never pinned', () => {
    const props = { lockFile: lockFile({ 'docker.io/corp/a:latest': A }), mirrors: HUB };
    expect(underPolicy(props, widget({ image: 'docker.io/corp/a' }))[0].spec.image).toBe('mirror.example/hub/corp/a');
  });

  test('digests beats the lock, and an image with a digest needs no entry', () => {
    const props = { lockFile: lockFile({ 'a:1': A, 'b:1': A }), digests: { 'b:1': B } };
    expect(rewritten(props, 'a:1', 'b:1', `a:1@${B}`, `c@${B}`)).toEqual([
      `a:1@${A}`,
      `b:1@${B}`,
      `a:1@${B}`,
      `c@${B}`,
    ]);
  });

  test('each image that the lock lacks is reported once, with its place and the command', () => {
    const file = lockFile({});
    const line = (image: string, index: number) =>
      `images: docker.io/library/${image} (at test/o0 /spec/containers/${index}/image) is not in ${file}. ` +
      'Run "npx cdk8s-operator-kit lock", or list it in ignore if it is no image.';
    expect(() => rewritten({ lockFile: file }, 'a:1', 'a:1', 'b')).toThrow(
      `2 errors in the app's objects:\n    ${line('a:1', 0)}\n    ${line('b:latest', 2)}`,
    );
  });

  test('a lock file that is missing or too new is an error', () => {
    expect(() => rewritten({ lockFile: 'absent.json' }, 'a:1')).toThrow(/absent.json does not exist. Run "npx cdk8s/);
    expect(() => rewritten({ lockFile: tempFile('{"version": 9}') }, 'a:1')).toThrow(
      /^1 error.*\n +images: .*version 9.*$/,
    );
  });

  test('a catalog that polls its tag is not pinned by the lock', () => {
    const catalog = widget({ source: { image: { ref: 'quay.example/catalog:1', pollIntervalMinutes: 5 } } });
    expect(underPolicy({ lockFile: lockFile({}) }, catalog)).toEqual([catalog]);
  });
});

describe('mirrors', () => {
  test('the longest prefix wins, by whole segments', () => {
    const mirrors = { 'q.example': 'm.example/all', 'q.example/corp/': 'm.example/corp' };
    expect(rewritten({ mirrors }, 'q.example/corp/a', 'q.example/corporate/a', 'q.example:80/a')).toEqual([
      'm.example/corp/a',
      'm.example/all/corporate/a',
      'q.example:80/a',
    ]);
  });

  test('a short key is a user of Docker Hub or an official image, and yields to one that is spelt out', () => {
    const mirrors = { corp: 'm.example/c', 'docker.io/a': 'm.example/a', b: 'm.example/x', 'library/b': 'm.example/b' };
    expect(rewritten({ mirrors, allowUnusedRules: true }, 'corp/app:1', 'a:1', 'b:1')).toEqual([
      'm.example/c/app:1',
      'm.example/a:1',
      'm.example/b:1',
    ]);
  });

  test('an image under a target is left alone, and counts as a match', () => {
    const image = 'q.example/mirror/a:1';
    expect(rewritten({ mirrors: { 'q.example': 'q.example/mirror' } }, image)).toEqual([image]);
    expect(warnings).toEqual([]);
  });

  test('with a lock, an unpinned image under a target is a warning', () => {
    rewritten({ mirrors: HUB, lockFile: lockFile({}) }, 'mirror.example/hub/a:1', `mirror.example/hub/b@${A}`);
    expect(warnings).toEqual([expect.stringMatching(/hub\/a:1 is already under a mirror's target, .* not pinned/)]);
  });

  test('a rule for an image under a target says why it cannot match, and a target with a path frees it', () => {
    const overrides = { 'm.example/team/a': 'm.example/team/a:2' };
    const under = (mirrors: Record<string, string>) => rewritten({ mirrors, overrides }, 'b:1', 'm.example/team/a:1');
    expect(() => under({ 'docker.io': 'm.example' })).toThrow(
      'since it is under the target of mirrors["docker.io"]. For a rule to reach it, give the mirror a path of its own',
    );
    expect(under({ 'docker.io/library': 'm.example/library' })).toEqual([
      'm.example/library/b:1',
      'm.example/team/a:2',
    ]);
  });

  test('a mirror whose target holds its key moves nothing, and warns', () => {
    expect(rewritten({ mirrors: { 'q.example/old': 'q.example' } }, 'q.example/old/a:1')).toEqual([
      'q.example/old/a:1',
    ]);
    expect(warnings).toEqual([expect.stringContaining('so mirrors["q.example/old"] does not move it')]);
  });

  test('the start of a name is mirrored as it is spelt, where an image would get "library/"', () => {
    const spec = { imageHub: 'docker.io/mesh', imageRegistry: 'docker.io/corp', image: 'docker.io/mesh' };
    expect(underPolicy({ mirrors: HUB, lockFile: lockFile({}) }, widget(spec))[0].spec).toEqual({
      imageHub: 'mirror.example/hub/mesh',
      imageRegistry: 'mirror.example/hub/corp',
      image: 'mirror.example/hub/library/mesh',
    });
  });

  test('each image of a list is rewritten, and its labels and separators stay', () => {
    const list = (one: string, two: string) =>
      widget({ brokerImages: `3.9=${one}\n4.0=${two}\n`, images: `${one}, ${two}` });
    const props = { mirrors: HUB, digests: { 'corp/a:2': A } };
    expect(underPolicy(props, list('docker.io/corp/a:1', 'docker.io/corp/a:2'))).toEqual([
      list('mirror.example/hub/corp/a:1', `mirror.example/hub/corp/a:2@${A}`),
    ]);
  });

  test('the start of a name may become a bare host', () => {
    const mirrors = { 'q.example/corp': 'm.example' };
    expect(underPolicy({ mirrors }, widget({ imageRegistry: 'q.example/corp' }))[0].spec.imageRegistry).toBe(
      'm.example',
    );
  });

  test('a rule that would leave no repository is an error', () => {
    expect(() => rewritten({ mirrors: { 'q.example/a': 'm.example' } }, 'q.example/a:1')).toThrow(
      'mirrors["q.example/a"] turns q.example/a into "m.example". Add a repository to the target.',
    );
  });
});

describe('sites and ignore', () => {
  const site = (path: string, fields?: object) => ({ apiGroup: 'corp.example', kind: 'Widget', path, fields });
  const PROPS = { mirrors: HUB, digests: { 'corp/a:1.10': A }, allowUnusedRules: true };

  test('a site holds any reference, and "*" stands for every key or index', () => {
    const [{ spec }] = underPolicy(
      { mirrors: HUB, sites: [site('/spec/*/*/runs')] },
      widget({ workers: [{ runs: 'a' }, { runs: 7 }], runs: 'a' }),
    );
    expect(spec).toEqual({ workers: [{ runs: 'mirror.example/hub/library/a' }, { runs: 7 }], runs: 'a' });
  });

  test.each([
    [
      { repository: 'corp/a', tag: '1.10' },
      { repository: 'mirror.example/hub/corp/a', tag: `1.10@${A}` },
    ],
    [
      { registry: 'docker.io', repository: 'corp/a', tag: '1.10', digest: '' },
      { registry: 'mirror.example', repository: 'hub/corp/a', tag: '1.10', digest: A },
    ],
    [
      { repository: 'docker.io/corp', image: 'a', version: B },
      { repository: 'mirror.example/hub/corp', image: 'a', version: B },
    ],
    [
      { repository: 'corp/a', tag: '' },
      { repository: 'mirror.example/hub/corp/a', tag: '' },
    ],
    [
      { repository: 'corp/a', tag: 2 },
      { repository: 'mirror.example/hub/corp/a', tag: 2 },
    ],
  ])('the split image %j is rewritten in its own fields', (before, after) => {
    const props = { ...PROPS, sites: [site('/spec/image')] };
    expect(underPolicy(props, widget({ image: before }))[0].spec.image).toEqual(after);
  });

  test('a site that leads nowhere is a warning, unless unused rules are allowed', () => {
    rewritten({ sites: [site('/a')], allowUnusedRules: true }, 'a:1');
    expect(warnings).toEqual([]);
    rewritten({ sites: [site('/a')] }, 'a:1');
    expect(warnings).toEqual([
      expect.stringContaining('sites[0] matches nothing: no Widget in the group "corp.example" has /a.'),
    ]);
  });

  test('fields names the parts of a split image', () => {
    const sites = [site('/spec', { repository: 'from', tag: 'at', digest: 'sum' })];
    expect(underPolicy({ ...PROPS, sites }, widget({ from: 'corp/a', at: '1.10', image: 'b:1' }))[0].spec).toEqual({
      from: 'mirror.example/hub/corp/a',
      at: '1.10',
      sum: A,
      image: 'mirror.example/hub/library/b:1',
    });
  });

  test('a split image in text keeps its tag as text, and needs a field for it', () => {
    const text = (image: string) => `apiVersion: corp.example/v1\nkind: Widget\nspec: ${image}\n`;
    const rewrite = (image: string) =>
      underPolicy({ overrides: { a: 'b:1.10' }, sites: [site('/spec')] }, configMap({ w: text(image) }))[0].data.w;
    expect(rewrite('{repo: a, tag: v1}')).toBe(text('{repo: b, tag: "1.10"}'));
    expect(rewrite('{repo: a, tag: ""}')).toBe(text('{repo: b, tag: "1.10"}'));
    expect(() => rewrite('{repo: a}')).toThrow('test/o0: the text at /data/w has no field "tag"');
  });

  test('ignore takes a repository, a whole reference or a place', () => {
    const spec = { a: 'db.example/a:5432', b: 'db.example/b:5432', deep: { c: 'db.example/c:5432' } };
    const ignore = ['db.example/a', 'db.example/b:5432', site('/spec/deep')];
    expect(underPolicy({ lockFile: lockFile({}), ignore }, widget(spec))[0].spec).toEqual(spec);
  });
});

describe('faulty rules', () => {
  test.each<[any, string]>([
    [{ mirror: {} }, 'mirror is {}. There is no such prop; the nearest is mirrors.'],
    [{ containers: { main: 'Bad' } }, 'containers["main"] is "Bad". Write the repository as lower-case'],
    [{ overrides: ['a'] }, 'overrides is ["a"]. Give a plain object'],
    [{ overrides: { a: 2 } }, 'overrides["a"] is 2. Give an image reference'],
    [{ overrides: { 'a:1': 'b' } }, 'a key of overrides is "a:1". Name the repository alone, "a"'],
    [
      { overrides: { a: 'b', 'library/a': 'c' } },
      'overrides["library/a"] is "c". overrides["a"] names docker.io/library/a too',
    ],
    [{ digests: { 'a:1': 'abc' } }, 'digests["a:1"] is "abc". Write a digest as "sha256:"'],
    [{ mirrors: { 'q.example/*': 'm.example' } }, 'a key of mirrors is "q.example/*". Give a registry'],
    [{ mirrors: { 'nginx:1.a': 'm.example' } }, 'a key of mirrors is "nginx:1.a". Give a registry'],
    [{ mirrors: { 'q.example': 'https://m.example' } }, 'mirrors["q.example"] is "https://m.example". Give a registry'],
    [{ mirrors: { 'q.example': 'm.example/a:1' } }, 'mirrors["q.example"] is "m.example/a:1". Give a registry'],
    [{ mirrors: { 'q.example': 'corp' } }, 'mirrors["q.example"] is "corp". Start with the mirror\'s host'],
    [{ overrides: { nginx: '1.27' } }, 'overrides["nginx"] is "1.27". This is a tag. Give the whole image'],
    [{ containers: { main: 'v2.0.1-rc.1' } }, 'containers["main"] is "v2.0.1-rc.1". This is a tag.'],
    [{ sites: [{ apiGroup: 'apps/v1', kind: 'A', path: '/a' }] }, 'sites[0].apiGroup is "apps/v1". Give the group'],
    [{ sites: [{ apiGroup: '', kind: 'A', path: 'spec.a' }] }, 'sites[0].path is "spec.a". Give a JSON Pointer'],
    [{ sites: [{ apiGroup: '', kind: 'A', path: '/a', fields: { tag: 't' } }] }, 'sites[0].fields is {"tag":"t"}.'],
    [{ ignore: ['q.example/*'] }, 'ignore[0] is "q.example/*".'],
    [{ lockFile: true }, 'lockFile is true. Give the path'],
  ])('%j is refused', (props, message) => {
    expect(() => underPolicy(props)).toThrow(`images: ${message}`);
  });

  test.each<[any, string]>([
    [
      { containers: { c11: 'a' } },
      'containers["c11"] matches no container. The nearest is "c1", which runs q.example/corp/app:1.',
    ],
    [{ overrides: { ngnix: 'a' } }, 'overrides["ngnix"] matches no image. The nearest is docker.io/library/nginx.'],
    [
      { digests: { 'nginx:1.26': A } },
      'digests["nginx:1.26"] matches no image. The nearest is docker.io/library/nginx:1.27.',
    ],
    [
      { mirrors: { 'q.exampel': 'm.example' } },
      'mirrors["q.exampel"] matches no image. The nearest is q.example/corp/app.',
    ],
  ])('%j matches nothing, which is an error unless it is allowed', (props, message) => {
    const images = ['nginx:1.27', 'q.example/corp/app:1'];
    expect(() => rewritten(props, ...images)).toThrow(`images: ${message}`);
    expect(rewritten({ ...props, allowUnusedRules: true }, ...images)).toEqual(images);
  });
});

test('applying a policy to its own output changes nothing', () => {
  const repositories = ['a', 'corp/b', 'q.example/a', 'q.example/corp/b', 'localhost:5000/c', 'm.example/hub/d'];
  const tagged = repositories.flatMap((name) => [`${name}:1`, `${name}:2`, `${name}:latest`]);
  const lock = lockFile(Object.fromEntries(tagged.map((image) => [image, digestOf(image)])));
  const suffix = fc.constantFrom('', ':1', ':2', `@${A}`, `:1@${B}`);
  const repository = fc.constantFrom(...repositories);
  const image = fc.tuple(repository, suffix).map((parts) => parts.join(''));
  // An override leads only forward in the list, so that there is no circle.
  const override = fc.tuple(fc.nat(5), fc.nat(5), suffix).map(([from, to, end]) => {
    return [repositories[Math.min(from, to)], repositories[Math.max(from, to)] + end];
  });
  const policy = fc.record({
    containers: fc.dictionary(fc.constantFrom('c0', 'c1'), image),
    overrides: fc.array(override, { maxLength: 3 }).map(Object.fromEntries),
    digests: fc.dictionary(fc.constantFrom(...tagged), fc.constantFrom(A, B), { maxKeys: 4 }),
    mirrors: fc.dictionary(
      fc.constantFrom('docker.io', 'q.example', 'q.example/corp', 'localhost:5000'),
      fc.constantFrom('m.example/hub', 'm.example', 'q.example/corp/mirror', 'q.example'),
    ),
    lockFile: fc.constantFrom(lock, undefined),
    sites: fc.constant([{ apiGroup: 'corp.example', kind: 'Widget', path: '/spec/split' }]),
    allowUnusedRules: fc.constant(true),
  });
  const property = fc.property(
    policy,
    fc.array(image, { minLength: 5, maxLength: 5 }),
    repository,
    (props, images, name) => {
      const objects = [
        podWith(images[0], images[1]),
        widget({ image: images[2], args: [`--image=${images[3]}`], split: { repository: name, tag: '1' } }),
        configMap({ text: `image: ${images[4]} # note\n` }),
      ];
      const once = underPolicy(props, ...objects);
      expect(underPolicy(props, ...once)).toEqual(once);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 500 });
});
