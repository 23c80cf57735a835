import * as path from 'node:path';
import { documentsIn, readObjects } from '../../src/core/yaml/read';
import { cli, start } from '../support/cli';
import { TestCluster } from '../support/cluster';
import { configMap, Delivery, namespace, object, widget, widgetCrd, workload } from '../support/delivery';
import { tempFile, tempFolder, tool } from '../support/files';

const cluster = TestCluster.forSuite();
const delivery = new Delivery(cluster);
const TEXTS = [
  'on',
  '0o17',
  '1e3',
  '012',
  '${HOME}',
  '{{ a }}',
  ' lead',
  'two\nlines\n',
  '2024-01-02',
  '~',
  'é😀',
  '=',
];

/** Backwards, so that only the layout can put them in order. */
function objectsIn(home: string) {
  const data = Object.fromEntries(TEXTS.map((text, index) => [`k${index}`, text]));
  const deployment = workload('Deployment', `${home}/operator`);
  const account = object('v1', 'ServiceAccount', `${home}/operator`);
  const group = `${home}.test`;
  return [
    widget(group, `${home}/w`),
    deployment,
    configMap(`${home}/texts`, { data }),
    account,
    widgetCrd(group),
    namespace(home),
  ];
}

async function run(program: string, ...argv: string[]) {
  const { code, stdout, stderr } = await start(tool(program), argv, { env: cluster.env }).done;
  expect([code, stderr]).toEqual([0, '']);
  return documentsIn(stdout, program).map((entry) => entry.object);
}

async function expectAllThere(objects: any[]) {
  for (const each of objects) expect(await delivery.get(each)).toMatchObject(each);
}

test("Argo CD's waves apply in their order", async () => {
  const [input, out] = [objectsIn('argo'), tempFolder()];
  expect(await cli('gitops', tempFile(input), '--for', 'argocd', '--out', out)).toMatchObject({ code: 0 });
  const written = readObjects(out).map((entry) => entry.object);
  for (const wave of ['-3', '-2', '-1', '0']) {
    await cluster.apply(
      written.filter(({ metadata }) => metadata.annotations!['argocd.argoproj.io/sync-wave'] === wave),
    );
  }
  await expectAllThere(input);
});

test("Flux's Kustomizations build with flux and kustomize, and apply in the order of their dependencies", async () => {
  const [input, root] = [objectsIn('flux'), tempFolder({ '.git/HEAD': '' })];
  const out = path.join(root, 'clusters/prod');
  expect(await cli('gitops', tempFile(input), '--for', 'flux', '--out', out)).toMatchObject({ code: 0, stderr: '' });
  const kustomizations = await run('kustomize', 'build', out);
  expect(kustomizations.map(({ kind }) => kind)).toEqual(Array(4).fill('Kustomization'));

  // The flux program carries its own CRDs, so the server can judge our fields.
  const installed = await run('flux', 'install', '--export', '--components=source-controller,kustomize-controller');
  const crd = installed.find(({ metadata }) => metadata.name === 'kustomizations.kustomize.toolkit.fluxcd.io');
  await cluster.apply([crd, namespace('flux-system'), ...kustomizations]);

  const after = (name?: string) => kustomizations.find(({ spec }) => spec.dependsOn?.[0].name === name);
  for (let next = after(); next; next = after(next.metadata.name)) {
    const folder = path.join(root, next.spec.path);
    const flags = ['--path', folder, '--kustomization-file', `${folder}.yaml`, '--dry-run'];
    const built = await run('flux', 'build', 'kustomization', next.metadata.name, ...flags);
    const byKind = (objects) => Object.fromEntries(objects.map((each) => [each.kind, each]));
    expect(byKind(built)).toMatchObject(byKind(await run('kustomize', 'build', folder)));
    await cluster.apply(built);
  }
  await expectAllThere(input);
});
