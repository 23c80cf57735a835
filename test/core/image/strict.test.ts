import * as path from 'node:path';
import { clusterPolicy, deviceConfig, recorded, resource } from '../../support/accelerators';
import { cli } from '../../support/cli';
import { tempFile, tempFolder } from '../../support/files';
import { configMap, digestOf, imagesIn, lockText, podWith, rewritten, underPolicy, widget } from '../../support/images';
import { lockCommand, mockRegistry } from '../../support/registry';
import { captureWarnings } from '../../support/synth';

const warnings = captureWarnings();
const A = digestOf('a');
const LOOSE = { mirrors: { 'quay.io': 'm.example/quay' }, allowUnusedRules: true };
const STRICT = { ...LOOSE, strict: true };
const lockOf = (pins: Record<string, string>) => tempFile(lockText(pins), 'lock.json');
const subscription = resource('operators.coreos.com/v1alpha1', 'Subscription', { name: 'search', source: 'hub' });

describe('split images', () => {
  test.each([
    [{ registry: 'quay.io', repository: 'corp/app', tag: '1' }],
    [{ image: { repository: 'quay.io/corp', name: 'app', version: '1' } }],
    [{ repository: 'quay.io/corp', image: 'app', version: '1' }],
    [{ name: 'main', repo: 'quay.io/corp/app', tag: '1' }],
    [{ imageRegistry: 'quay.io', imageName: 'corp/app', imageTag: '1' }],
    [{ sidecar_image: 'quay.io/corp/app', sidecar_image_tag: '1' }],
    [{ hub: 'quay.io/corp', image: 'app', tag: '1' }],
    [{ registry: 'quay.io', image: 'corp/app:1' }],
    [{ images: [{ name: 'app', newName: 'quay.io/corp/app', newTag: '1' }] }],
  ])('%j is one image, which a mirror moves', (spec) => {
    expect(imagesIn(widget(spec))).toEqual(['quay.io/corp/app:1']);
    expect(imagesIn(...underPolicy(STRICT, widget(spec)))).toEqual(['m.example/quay/corp/app:1']);
  });

  test.each([
    [{ repo: 'github.com/corp/app', tag: 'v1' }],
    [{ git: { repository: 'code.example/corp/app', tag: 'v1' } }],
    [{ chart: 'app', repository: 'quay.io/corp/charts', version: '1.0.0' }],
    [{ name: 'corp.example/plugin', version: 'v1' }],
    [{ image: { repository: 'corp/app', tag: '1' } }],
  ])('%j is none', (spec) => expect(imagesIn(widget(spec))).toEqual([]));

  test("a registry field takes the mirror's host, or its whole prefix if other images may share it", () => {
    const app = { image: 'corp/app', tag: '1' };
    const given = [
      { registry: 'quay.io', ...app },
      { registry: 'quay.io', ...app, helperImage: 'corp/helper' },
    ];
    const [{ spec }] = underPolicy(LOOSE, widget(given));
    expect(spec).toEqual([
      { registry: 'm.example', image: 'quay/corp/app', tag: '1' },
      { ...given[1], registry: 'm.example/quay' },
    ]);
  });

  test("a pin goes in the digest's field, else after the tag, and never in what may be a product's version", () => {
    const image = 'quay.io/corp/app';
    const [{ spec }] = underPolicy(
      { digests: { [`${image}:1`]: A } },
      widget([
        { image, tag: '1', digest: '' },
        { image, tag: '1' },
        { image, version: '1' },
      ]),
    );
    expect(spec).toEqual([
      { image, tag: '1', digest: A },
      { image, tag: `1@${A}` },
      { image, version: '1' },
    ]);
  });
});

describe('what may be pulled from outside fails strict, and else warns', () => {
  test.each<[any, string]>([
    [podWith('ghcr.io/corp/app:1'), '/spec/containers/0/image: no mirror covers ghcr.io/corp/app:1'],
    [podWith('$(IMAGE)'), '"$(IMAGE)" may be an image'],
    [widget({ image: 'quay.io/corp/app' }), 'the tag of quay.io/corp/app cannot be known'],
    [widget({ from: 'quay.io/corp/app' }), '/spec/from: "quay.io/corp/app" starts with a host'],
    [widget({ args: ['--pull-from=quay.io/corp'] }), '"quay.io/corp" starts with a host'],
    [widget({ image: { repository: 'corp/app', tag: '1' } }), '"corp/app:1" may be an image'],
    [configMap({ 'a.toml': '[cri]\nsandbox = "quay.io/corp/pause:3"\n' }), '"quay.io/corp/pause:3" starts with a host'],
    [configMap({ 'a.yaml': 'a:\n  host: quay.io\n' }), '"quay.io" starts with a host'],
    [subscription, 'OLM takes the images of "search" from a catalog'],
    [clusterPolicy({}), 'from its own variables, which are not among the objects'],
  ])('%j', (object, fault) => {
    const mirrors = { ...LOOSE.mirrors, 'docker.io': 'm.example/hub' };
    expect(() => underPolicy({ ...STRICT, mirrors }, object)).toThrow(fault);
    underPolicy({ ...LOOSE, mirrors }, object);
    expect(warnings).toEqual([expect.stringContaining(fault)]);
  });

  test("labels, prose, URLs, the mirror's own registry and what is ignored do not count", () => {
    const spec = {
      labels: { source: 'quay.io' },
      note: 'quay.io/corp/app is where it comes from',
      home: 'https://quay.io/corp/app',
      lookAlike: 'quay.io.example/a',
      named: 'quay.io/corp/other',
      image: 'quay.io/corp/app',
    };
    const ignore = [
      'quay.io/corp/other',
      'm.example/quay/corp/app',
      { apiGroup: 'operators.coreos.com', kind: 'Subscription', path: '/spec/name' },
    ];
    const [output] = underPolicy(
      { ...STRICT, ignore },
      widget(spec),
      podWith('m.example/team/app:1', 'auto'),
      subscription,
    );
    expect(output.spec).toEqual({ ...spec, image: 'm.example/quay/corp/app' });
  });

  test('bad props are refused', () => {
    expect(() => underPolicy({ strict: 'yes' as any })).toThrow('images: strict is "yes". Use true or false.');
    expect(() => underPolicy({ nodeOperatingSystems: ['Ubuntu 24.04'] })).toThrow(
      'nodeOperatingSystems[0] is "Ubuntu 24.04". Give',
    );
  });
});

describe('a lock file and rules from the first release', () => {
  const split = widget({ repository: 'quay.io/corp/app', tag: '1' });

  test('still synthesise, unless the policy is strict', () => {
    const lockFile = lockOf({});
    expect(underPolicy({ ...LOOSE, lockFile }, split)[0].spec.tag).toBe('1');
    expect(warnings).toEqual([expect.stringContaining('quay.io/corp/app:1 (at')]);
    expect(() => underPolicy({ ...STRICT, lockFile }, split)).toThrow('is not in');
    expect(rewritten({ mirrors: { 'docker.io': 'm.example/hub' }, digests: { auto: A }, lockFile }, 'auto')).toEqual([
      'auto',
    ]);
  });

  test('still pass lock --check, unless the policy is strict', async () => {
    const props = { ...LOOSE, lockFile: lockOf({ 'docker.io/library/auto:latest': A }) };
    const loose = await lockCommand(props, [split, podWith('auto')], ['--check']);
    expect(loose.code).toBe(0);
    expect(loose.stderr).toMatch(/holds docker.io\/library\/auto:latest[^]*lacks quay.io\/corp\/app:1/);
    expect((await lockCommand({ ...props, strict: true }, [split, podWith('auto')], ['--check'])).code).toBe(1);
  });
});

describe('GPU operators', () => {
  test("a driver is locked for each system and keeps its tag, and another operand's version becomes its digest", async () => {
    const { host } = await mockRegistry();
    const part = (image: string) => ({ repository: `${host}/nvidia`, image, version: '1' });
    const policy = clusterPolicy({ driver: part('driver'), toolkit: part('toolkit'), gds: part('gds') });
    const props = { lockFile: path.join(tempFolder(), 'lock.json'), nodeOperatingSystems: ['rhel9'] };
    const { pins } = await lockCommand(props, [policy]);
    expect(Object.keys(pins)).toEqual([`${host}/nvidia/driver:1-rhel9`, `${host}/nvidia/toolkit:1`]);
    expect(underPolicy(props, policy)[0].spec).toEqual({
      ...policy.spec,
      toolkit: { ...part('toolkit'), version: pins[`${host}/nvidia/toolkit:1`] },
    });
  });

  test("images lists a driver's real tag, also from the operator's variable, and AMD's defaults", async () => {
    const operator = recorded('nvidia-gpu-operator/26.7.0/dra').find(({ kind }) => kind === 'Deployment');
    operator.spec.template.spec.containers[0].env.push({ name: 'DRIVER_IMAGE', value: 'nvcr.io/nvidia/driver:595' });
    const file = tempFile([operator, deviceConfig({})]);
    expect((await cli('images', '--quiet', file)).stdout).toMatch(/busybox:1.36[^]*driver:595-<os>\n/);
    expect((await cli('images', '--quiet', '--node-os', 'rhel9', file)).stdout).toContain('driver:595-rhel9\n');
  });

  test("AMD's defaults are those of the operator in the app, else the newest with a warning, and diff shows them move", async () => {
    const config = deviceConfig({ metricsExporter: { enable: true } });
    const operatorOf = (version: string) =>
      recorded(`amd-gpu-operator/${version}/default`).filter(({ kind }) => kind === 'Deployment');
    const props = { overrides: { 'rocm/device-metrics-exporter': 'm.example/exporter' } };
    expect(underPolicy(props, config, ...operatorOf('1.4.1'))[0].spec).toEqual({
      metricsExporter: { enable: true, image: 'm.example/exporter:v1.4.1' },
    });
    expect(warnings).toEqual([]);
    expect(underPolicy(props, config)[0].spec.metricsExporter.image).toBe('m.example/exporter:v1.5.1');
    expect(warnings).toEqual([expect.stringContaining('those of 1.5.1, the newest known')]);
    const { stdout } = await cli(
      'diff',
      ...['1.4.1', '1.5.1'].map((version) => tempFile([config, ...operatorOf(version)])),
    );
    expect(stdout).toMatch(/device-metrics-exporter:v1\.4\.1.*v1\.5\.1/);
  });
});
