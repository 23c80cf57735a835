import * as path from 'node:path';
import { NO_TARGET, parseKubernetesVersion } from '../../../src/core/check/target';
import { formsOfKind, holdsIn } from '../../../src/core/kube/fields';
import { findBundles, readBundle } from '../../../src/core/olm/bundle/read';
import { groupBy } from '../../../src/core/util/collections';
import { recordsIn } from '../../../src/core/util/json';
import { readObjects } from '../../../src/core/yaml/read';
import { findingsIn } from '../../support/check';
import { TestCluster } from '../../support/cluster';
import { reference } from '../../support/files';
import { Mutator } from './mutator';

/** The server's answer depends on what the cluster holds or how it was started, which no offline check can know. */
const DEPENDS_ON_CLUSTER =
  /no PriorityClass with name|RuntimeClass .* not found|failed to allocate|not in the valid range|not configured on this cluster|not configured for dual-stack|already allocated|must not be provided in pod spec|Pod Overhead set without|Operation cannot be fulfilled/;
/** These also refuse what the server stores and no node can run, and did so before there were targets. */
const BEYOND_THE_SERVER = /^\[(image-reference)\]/;
const REAL_PER_KIND = 12;

export function writtenSeeds(): any[] {
  return ['pods.yaml', 'others.yaml'].flatMap((file) =>
    readObjects(path.join(__dirname, file)).map(({ object }) => object),
  );
}

/** The built-in objects of the published bundles, with the Deployments that OLM makes, and of operators' installers. */
export function publishedObjects(): any[] {
  return (published ??= readPublishedObjects());
}

let published: any[] | undefined;

function readPublishedObjects() {
  const bundled = findBundles(reference('bundles')).flatMap((folder) => {
    const { csv, objects } = readBundle(folder);
    const deployments = recordsIn(csv.object.spec?.install?.spec?.deployments).map(({ name, spec }) => ({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name },
      spec,
    }));
    return [...deployments, ...objects.map(({ object }) => object)];
  });
  const installers = ['intel/operator', 'codeflare/v1.16.0/install.yaml'].flatMap((one) => readObjects(reference(one)));
  return [...bundled, ...installers.map(({ object }) => object)]
    .filter(({ apiVersion, kind }) => kind !== 'CustomResourceDefinition' && formsOfKind(apiVersion, kind).length > 0)
    .map((object) => ({ ...object, metadata: { ...object.metadata, namespace: undefined } }));
}

export interface Trial {
  readonly object: any;
  readonly change: string;
  /** The server's reason, if it refused the object. */
  readonly refusal?: string;
  /** Whether the object got as far as the server's own rules, which answer 422. */
  readonly breaksRule: boolean;
}

/** Asks one server for its verdicts, in strict dry runs of server-side apply. */
export class Referee {
  private readonly resources = new Map<string, Promise<any[]>>();

  constructor(
    private readonly cluster: TestCluster,
    private readonly minor: number,
  ) {}

  async dryRun(object: any) {
    const base = object.apiVersion === 'v1' ? '/api/v1' : `/apis/${object.apiVersion}`;
    if (!this.resources.has(base)) {
      this.resources.set(
        base,
        this.cluster.request('GET', base).then(({ body }) => body.resources ?? []),
      );
    }
    const resource = (await this.resources.get(base))!.find(
      ({ kind, name }) => kind === object.kind && !name.includes('/'),
    );
    if (!resource) return { status: 404, body: { message: 'The kind is not served.' } };
    const name = encodeURIComponent(object.metadata.name || '-');
    const url = `${base}${resource.namespaced ? '/namespaces/default' : ''}/${resource.name}/${name}`;
    const query = 'dryRun=All&fieldValidation=Strict&fieldManager=test&force=true';
    return this.cluster.request('PATCH', `${url}?${query}`, object, { 'content-type': 'application/apply-patch+yaml' });
  }

  /** Leaves out the objects whose verdict depends on the cluster. */
  async judge(cases: { object: any; change: string }[]) {
    const trials: Trial[] = [];
    for (let start = 0; start < cases.length; start += 8) {
      const batch = cases.slice(start, start + 8);
      const answers = await Promise.all(batch.map(({ object }) => this.dryRun(object)));
      answers.forEach(({ status, body }, index) => {
        const refusal = status < 300 ? undefined : String(body.message ?? body);
        if (!DEPENDS_ON_CLUSTER.test(refusal ?? '')) {
          trials.push({ ...batch[index], refusal, breaksRule: status === 422 });
        }
      });
    }
    return trials;
  }

  /** Mutants of the seeds that this server takes. A larger seed gets more, and the written ones three in four. */
  async mutants(seed: number, count: number) {
    const taken = async (objects: any[]) => {
      const served = objects.filter(({ apiVersion, kind }) =>
        formsOfKind(apiVersion, kind).some((form) => holdsIn(form, this.minor)),
      );
      const trials = await this.judge(served.map((object) => ({ object, change: 'none' })));
      return trials.filter(({ refusal }) => !refusal).map(({ object }) => object);
    };
    const written = await taken(writtenSeeds());
    const byKind = groupBy(await taken(publishedObjects()), ({ kind }) => kind);
    const real = [...byKind.values()].flatMap((all) =>
      all.filter((_, index) => index % Math.ceil(all.length / REAL_PER_KIND) === 0),
    );
    const mutator = new Mutator(seed, [...written, ...real]);
    const weighted = written.flatMap((object) => Array(Math.ceil(JSON.stringify(object).length / 150)).fill(object));
    return this.judge(
      Array.from({ length: count }, (_, index) => mutator.mutate(mutator.pick(index % 4 ? weighted : real))),
    );
  }
}

export function targetOf(minor: number) {
  const target = { ...NO_TARGET, kubernetes: parseKubernetesVersion(`1.${minor}`) };
  return () => target;
}

/** Our verdicts beside the server's. */
export function compare(trials: Trial[], minor: number) {
  const judged = trials.map((trial) => {
    const errors = findingsIn([trial.object], { targetOf: targetOf(minor) }).filter(
      ({ severity }) => severity === 'error',
    );
    return { ...trial, errors: errors.map(({ text }) => text) };
  });
  const refused = judged.filter(({ refusal }) => refusal);
  const describe = ({ object, change }: Trial, why: unknown) => `${object.kind} with ${change}: ${why}`;
  const misses = refused.filter(({ errors }) => errors.length === 0);
  return {
    objects: trials.length,
    kinds: new Set(trials.map(({ object }) => object.kind)).size,
    refused: refused.length,
    refusedByRule: refused.filter(({ breaksRule }) => breaksRule).length,
    missedRules: misses.filter(({ breaksRule }) => breaksRule).length,
    misses: misses.map((trial) => describe(trial, trial.refusal)),
    falseErrors: judged
      .filter(({ refusal, errors }) => !refusal && errors.some((text) => !BEYOND_THE_SERVER.test(text)))
      .map((trial) => describe(trial, trial.errors)),
  };
}
