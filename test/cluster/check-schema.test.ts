import { setTimeout as sleep } from 'node:timers/promises';
import { groupKindOf } from '../../src/core/kube/object';
import { findBundles, readBundle } from '../../src/core/olm/bundle/read';
import { readObjects } from '../../src/core/yaml/read';
import { SCHEMA_CASES, widget, widgetCrd } from '../core/check/schema-cases';
import { findingsIn } from '../support/check';
import { TestCluster } from '../support/cluster';
import { reference } from '../support/files';
import { Mutator } from './mutations';

const SEED = Number(process.env.CHECK_SEED ?? 7);
const MUTANTS_PER_CRD = 20;
const TIMEOUT_MS = 900_000;
/** The rules that claim to know what the server does with the resource itself, and not with its pods. */
const SERVER_RULES = ['unserved-version', 'schema-violation', 'unknown-field', 'cel-rule', 'object-name'];

const cluster = TestCluster.forSuite();

async function install(crd: any) {
  // No conversion webhook runs here, and the oldest CRDs have fields that are gone.
  const { conversion, preserveUnknownFields, ...spec } = crd.spec;
  const { name, annotations } = crd.metadata;
  const body = { ...crd, metadata: { name, annotations }, spec, status: undefined };
  const { status, body: answer } = await cluster.request(
    'POST',
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions',
    body,
  );
  if (status !== 201) throw new Error(`${name}: ${answer.message}`);
}

/** The server's reason for refusing a resource in a strict dry run, or undefined. */
async function refusal(crd: any, resource: any) {
  const namespace = crd.spec.scope === 'Namespaced' ? '/namespaces/default' : '';
  const url = `/apis/${resource.apiVersion}${namespace}/${crd.spec.names.plural}?dryRun=All&fieldValidation=Strict`;
  for (let attempt = 0; attempt < 600; attempt++) {
    const { status, body } = await cluster.request('POST', url, resource);
    if (status === 201) return undefined;
    if (status === 400 || status === 422) return body.message as string;
    if (status !== 404) throw new Error(`${url}: ${status} ${body.message}`);
    await sleep(100);
  }
  throw new Error(`${crd.metadata.name} was not established.`);
}

function ourVerdict(crd: any, resource: any) {
  const findings = findingsIn([resource], { installedCrds: [{ object: crd, origin: {} }] });
  const isRefusal = ({ ruleId, severity, path }: (typeof findings)[number]) =>
    SERVER_RULES.includes(ruleId) || (severity === 'error' && path.startsWith('/metadata/'));
  return { error: findings.find(isRefusal)?.text, hasSkipped: findings.some(({ ruleId }) => ruleId === 'cel-skipped') };
}

/** Every CRD in upstream's data, once, and the examples that the bundles give. */
function upstream() {
  const bundles = findBundles(reference('bundles')).map(readBundle);
  const folders = ['intel/crds/v0.36.0', 'olm/olm-crds', 'namespace-scope/crd'].map((name) => reference(name));
  const objects = [
    ...folders.flatMap((folder) => readObjects(folder)),
    ...findBundles(reference('codeflare')).flatMap((folder) => readBundle(folder).objects),
    ...bundles.flatMap((bundle) => bundle.objects),
  ].map(({ object }) => object);
  const crds = objects.filter(
    ({ apiVersion, kind }) => kind === 'CustomResourceDefinition' && apiVersion.endsWith('/v1'),
  );
  const examples = bundles.flatMap(({ csv }) => JSON.parse(csv.object.metadata.annotations?.['alm-examples'] || '[]'));
  return { crds: [...new Map(crds.map((crd) => [crd.metadata.name, crd])).values()], examples };
}

test(
  'the server takes and refuses what the table of schema features says',
  async () => {
    const properties = Object.fromEntries(SCHEMA_CASES.map(([, schema], index) => [`case${index}`, schema]));
    const crd = widgetCrd({ type: 'object', properties });
    await install(crd);
    const wrong = [];
    for (const [index, [feature, , takes, refuses]] of SCHEMA_CASES.entries()) {
      for (const [position, value] of [...takes, ...refuses].entries()) {
        const reason = await refusal(crd, widget({ [`case${index}`]: value }));
        if ((reason === undefined) !== position < takes.length) wrong.push({ feature, value, reason });
      }
    }
    expect(wrong).toEqual([]);
  },
  TIMEOUT_MS,
);

test(
  "on mutated resources of upstream's CRDs, we refuse only what the server refuses, and miss only skipped rules",
  async () => {
    const { crds, examples } = upstream();
    const mutator = new Mutator(SEED);
    const tally = { crds: crds.length, resources: 0, refused: 0, missedAndReportedAsSkipped: 0 };
    const disagreements = [];
    for (const crd of crds) await install(crd);
    for (const crd of crds) {
      const { group, names, versions } = crd.spec;
      const given = examples.filter((example) => groupKindOf(example) === `${names.kind}.${group}`);
      for (let count = 0; count < MUTANTS_PER_CRD; count++) {
        const example = count % 2 === 0 ? mutator.pick(given) : undefined;
        const served = versions.filter((candidate: any) => candidate.served);
        const version =
          served.find(({ name }: any) => example?.apiVersion === `${group}/${name}`) ?? mutator.pick(served);
        const schema = version.schema.openAPIV3Schema;
        const metadata = { name: example?.metadata?.name ?? 'cluster' };
        const start = {
          ...(example ?? mutator.sample(schema)),
          apiVersion: `${group}/${version.name}`,
          kind: names.kind,
          metadata,
        };
        const [resource, change] = mutator.mutate(start, schema);

        const server = await refusal(crd, resource);
        const { error, hasSkipped } = ourVerdict(crd, resource);
        tally.resources++;
        if (server) tally.refused++;
        if (server && !error && hasSkipped) tally.missedAndReportedAsSkipped++;
        else if (Boolean(server) !== Boolean(error)) disagreements.push({ kind: names.kind, change, server, error });
      }
    }
    console.info(`Seed ${SEED}: ${JSON.stringify(tally)}`);
    expect(disagreements).toEqual([]);
    expect(tally.resources).toBeGreaterThanOrEqual(2000);
    expect(Math.min(tally.refused, tally.resources - tally.refused)).toBeGreaterThan(tally.resources / 4);
  },
  TIMEOUT_MS,
);
