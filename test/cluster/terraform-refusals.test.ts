import { rootModules } from '../../src/core/export/terraform/modules';
import { schemasIn, unplannable } from '../../src/core/export/terraform/provider';
import { writeModules } from '../../src/core/export/terraform/write';
import { deepEqual } from '../../src/core/util/json';
import { readObjects } from '../../src/core/yaml/read';
import { TestCluster } from '../support/cluster';
import { Delivery, object, widgetCrd } from '../support/delivery';
import { reference } from '../support/files';
import { Tofu } from '../support/tofu';

jest.setTimeout(900_000);
const cluster = TestCluster.forSuite();
const delivery = new Delivery(cluster);
const fault = (name: string) => reference('faults/delivery', `terraform-${name}.yaml`);
const RESOURCES = ['40-custom-resources'];

test('the objects that we refuse to replace are those that the provider replaces, and an import keeps one', async () => {
  const tofu = new Tofu(cluster);
  const resources = readObjects(fault('v1'))
    .map((entry) => entry.object)
    .filter(({ spec }) => !spec.versions);
  const uids = () => Promise.all(resources.map(async (each) => (await delivery.get(each)).metadata.uid));
  await tofu.write(fault('v1'));
  await tofu.apply();
  const [open, versioned, free] = await uids();

  await expect(tofu.write(fault('v2'))).rejects.toThrow(/:\n {2}Open default\/db.*\n {2}Versioned default\/db.*\nUndo/);
  await tofu.write(fault('v2'), '--recreate');
  const address = 'kubernetes_manifest.versioned-tf-example-com_default_db';
  await tofu.command(RESOURCES[0], 'state', 'rm', address);
  await tofu.command(
    RESOURCES[0],
    'import',
    address,
    'apiVersion=tf.example.com/v1,kind=Versioned,namespace=default,name=db',
  );
  await tofu.apply(RESOURCES);
  expect(await uids()).toEqual([expect.not.stringMatching(open), versioned, free]);
});

test('the resources that we call unplannable are those that the provider fails on, or applies in part', async () => {
  const open = { 'x-kubernetes-preserve-unknown-fields': true };
  const half = { type: 'object', properties: { size: { type: 'integer' } }, ...open };
  const mapOf = (additionalProperties) => ({ type: 'object', additionalProperties });
  const crd = widgetCrd('plan.test');
  crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties = {
    half,
    untyped: { ...half, type: undefined },
    halves: { type: 'array', items: half },
    halfMap: mapOf(half),
    free: { type: 'object', ...open },
    freeList: { type: 'array', items: open },
    freeMap: mapOf(open),
    objectMap: mapOf({ type: 'object', ...open }),
    ports: mapOf({ 'x-kubernetes-int-or-string': true }),
  };
  const specs = [
    { half: { size: 1 } },
    { half: { size: 1, extra: 'x' } },
    { untyped: { size: 1, extra: 'x' } },
    { halves: [{ size: 1 }, { extra: 'x' }] },
    { halfMap: { a: { extra: 'x' } } },
    { free: { a: 1, b: ['x', 2] } },
    { freeList: [1, 'x', { a: 1 }] },
    { freeMap: { a: 'x', b: 'y' } },
    { freeMap: { a: 'x', b: { c: 1 } } },
    { objectMap: { a: { x: 1 }, b: { x: 2 } } },
    { objectMap: { a: { x: 1 }, b: { y: 2 } } },
    { ports: { a: 1, b: 'http' } },
  ];
  const tofu = new Tofu(cluster);
  await cluster.apply([crd]);
  const widgets = specs.map((spec, index) => object('plan.test/v1', 'Widget', `default/w${index}`, { spec }));
  const isRefused = (widget) => unplannable([widget], schemasIn([crd])).length > 0;
  const arrivesWhole = async (some) => {
    writeModules(rootModules(some, { waitForRollouts: false }), tofu.out);
    const failure = await tofu.apply(RESOURCES).then(
      () => undefined,
      (error) => error.message,
    );
    const live = await Promise.all(some.map((widget) => delivery.get(widget)));
    return failure ?? some.every(({ spec }, index) => deepEqual(spec, live[index].spec));
  };
  expect(await arrivesWhole(widgets.filter((widget) => !isRefused(widget)))).toBe(true);
  const whole = [];
  for (const widget of widgets.filter(isRefused)) if ((await arrivesWhole([widget])) === true) whole.push(widget.spec);
  expect(whole).toEqual([]);
  await expect(tofu.write(fault('half'))).rejects.toThrow(/cannot plan.*\n {2}Half default\/db: .*\/spec\/extra/);
});
