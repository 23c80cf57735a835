import { setTimeout as sleep } from 'node:timers/promises';
import { accessIn, AccessSet } from '../../src/core/kube/access';
import { deepEqual } from '../../src/core/util/json';
import { TestCluster } from './cluster';
import { object, urlOf } from './delivery';
import { thirdPartyCrds } from './third-party-crds';

const API = 'operators.coreos.com/v1alpha1';
/** A bundle is its CSV and other objects. Each CSV's `replaces` and `skips` are the edges of the one channel. */
export type Bundle = [csv: any, ...others: any[]];

/**
 * Does what OLM v0.46 was seen to do, dead ends included, and plays the Deployment controller and the garbage
 * collector. A pod becomes ready unless its image is called broken.
 */
export class Olm {
  static forSuite(cluster: TestCluster) {
    const olm = new Olm(cluster);
    let loop: Promise<void>;
    beforeAll(async () => {
      await cluster.apply(thirdPartyCrds().filter(({ spec }) => spec.group === 'operators.coreos.com'));
      loop = olm.run();
    });
    afterAll(async () => {
      olm.isStopped = true;
      await loop;
    });
    return olm;
  }

  private isStopped = false;
  private readonly failedAt = new Map<string, string>();
  private readonly catalogs = new Map<string, Bundle[]>();

  constructor(private readonly cluster: TestCluster) {}

  /** Serves a catalog called `catalog` in a namespace. Its package is `op`, and its channel `stable`. */
  async addCatalog(namespace: string, bundles: Bundle[]) {
    this.catalogs.set(namespace, bundles);
  }

  private async run() {
    while (!this.isStopped) {
      try {
        const [csvs, deployments] = [
          await this.list(API, 'ClusterServiceVersion'),
          await this.list('apps/v1', 'Deployment'),
        ];
        for (const deployment of deployments) await this.roll(deployment, csvs);
        for (const csv of csvs) await this.advance(csv, beside(csv, csvs), beside(csv, deployments));
        for (const it of await this.list(API, 'Subscription')) await this.resolve(it, beside(it, csvs));
      } catch (error) {
        // The cluster is stopped first.
        if (!/ECONN|EPIPE/.test((error as any).code)) throw error;
      }
      await sleep(300);
    }
  }

  private async roll(deployment: any, csvs: any[]) {
    const owner = deployment.metadata.ownerReferences?.[0];
    if (owner && !csvs.some(({ metadata }) => metadata.uid === owner.uid)) {
      await this.cluster.request('DELETE', urlOf(deployment), { preconditions: { uid: deployment.metadata.uid } });
    } else if (deployment.status.observedGeneration !== deployment.metadata.generation) {
      const old = deployment.status.availableReplicas ?? 0;
      const [replicas, ready] = /broken/.test(JSON.stringify(deployment.spec)) ? [old + 1, old] : [1, 1];
      const pods = { replicas, updatedReplicas: 1, readyReplicas: ready, availableReplicas: ready };
      await this.setStatus(deployment, { observedGeneration: deployment.metadata.generation, ...pods });
    }
  }

  private async advance(csv: any, csvs: any[], deployments: any[]) {
    const phase = csv.status?.phase;
    const previous = csvs.find(({ metadata }) => metadata.name === csv.spec.replaces);
    const next = csvs.find(({ spec }) => spec.replaces === csv.metadata.name);
    const to = (newPhase: string, reason = '') =>
      this.setStatus(csv, { phase: newPhase, reason, lastUpdateTime: new Date().toISOString().replace(/\.\d+/, '') });
    const wanted = csv.spec.install.spec.deployments.map((entry: any) => deploymentFor(csv, entry));
    const liveOf = ({ metadata }: any) => deployments.find((it) => it.metadata.name === metadata.name);
    const isUp = wanted.every((it: any) => {
      const { metadata, status } = liveOf(it) ?? {};
      const isRolledOut = status?.observedGeneration === metadata?.generation && status?.replicas === 1;
      return metadata?.annotations?.spec === it.metadata.annotations.spec && isRolledOut && status.availableReplicas;
    });

    if (!phase || phase === 'Failed') return to('Pending');
    if (phase === 'Installing') return isUp && to('Succeeded');
    if (phase === 'Replacing') {
      return !previous && next?.status?.phase === 'Succeeded' && this.cluster.request('DELETE', urlOf(csv));
    }
    if (phase === 'Succeeded') {
      if (next) return to('Replacing');
      return !(isUp && (await this.hasPermissions(csv))) && to('Failed');
    }
    if (!(await this.hasPermissions(csv)) || (previous && previous.status?.phase !== 'Replacing')) return;
    const crdOf = ({ spec }: any) => spec.customresourcedefinitions?.owned?.[0]?.name;
    if (csvs.some((it) => ![csv, previous, next].includes(it) && crdOf(it) && crdOf(it) === crdOf(csv))) {
      return to('Failed', 'OwnerConflict');
    }
    for (const each of wanted) {
      const { status } = await (liveOf(each) ? this.cluster.request('PUT', urlOf(each), each) : this.create(each));
      if (status >= 300) return to('Failed', 'InstallComponentFailed');
    }
    return to('Installing');
  }

  private async hasPermissions({ metadata: { name, namespace, labels }, spec }: any) {
    if (labels?.subscribed) {
      const plan = await this.cluster.request('GET', urlOf(object(API, 'InstallPlan', `${namespace}/install-${name}`)));
      return plan.body.status?.phase === 'Complete';
    }
    const roles = await this.list('rbac.authorization.k8s.io/v1', 'Role');
    const held = new AccessSet(beside({ metadata: { namespace } }, roles).flatMap(({ rules }) => accessIn(rules)));
    const needed = (spec.install.spec.permissions ?? []).flatMap(({ rules }: any) => accessIn(rules));
    return needed.every((access: any) => held.covers(access));
  }

  /** One edge at a time. A plan that is not carried out stays in the way. */
  private async resolve(subscription: any, csvs: any[]) {
    const { metadata, spec, status = {} } = subscription;
    const { namespace } = metadata;
    const bundles = this.catalogs.get(namespace) ?? [];
    const named = (name: string) => bundles.find(([csv]) => csv.metadata.name === name);
    const update = (change: object) =>
      this.setStatus(subscription, { lastUpdated: new Date().toISOString(), ...change });
    const planFor = (name: string) => object(API, 'InstallPlan', `${namespace}/install-${name}`);
    if (status.currentCSV !== status.installedCSV) {
      if (csvs.some((it) => it.metadata.name === status.currentCSV)) return update({ installedCSV: status.currentCSV });
      const { body: plan } = await this.cluster.request('GET', urlOf(planFor(status.currentCSV)));
      return plan.spec.approved && !plan.status && this.carryOut(plan, named(status.currentCSV)!, status.installedCSV);
    }
    if (spec.channel !== 'stable') {
      const message = `constraints not satisfiable: no operators found in channel ${spec.channel} of package op`;
      const conditions = [{ type: 'ResolutionFailed', status: 'True', reason: 'ConstraintsNotSatisfiable', message }];
      return !status.conditions && update({ conditions });
    }
    // Each time that it fails in the middle of an upgrade, only a change to the Subscription has it resolve again.
    const replaced = csvs.find((it) => it.metadata.name !== status.installedCSV);
    if (replaced) {
      const message = `clusterserviceversion ${replaced.metadata.name} exists and is not referenced by a subscription`;
      const conditions = [{ type: 'ResolutionFailed', status: 'True', reason: 'ConstraintsNotSatisfiable', message }];
      const written = !status.conditions && (await update({ conditions }));
      return written && this.failedAt.set(namespace, written.body.metadata.resourceVersion);
    }
    if (this.failedAt.get(namespace) === metadata.resourceVersion) return;
    if (status.conditions) return update({ conditions: null });
    const successor = bundles.filter(([csv]) =>
      [csv.spec.replaces, ...(csv.spec.skips ?? [])].includes(status.installedCSV),
    );
    const bundle = status.installedCSV ? successor.at(-1) : (named(spec.startingCSV) ?? bundles.at(-1));
    if (!bundle) return;
    const { name } = bundle[0].metadata;
    const approval = spec.installPlanApproval;
    await this.create({
      ...planFor(name),
      spec: { approval, approved: approval !== 'Manual', clusterServiceVersionNames: [name] },
    });
    return update({ currentCSV: name });
  }

  private async carryOut(plan: any, [csv, ...others]: Bundle, replaces: string | undefined) {
    const { namespace } = plan.metadata;
    const metadata = { ...csv.metadata, namespace, labels: { subscribed: 'true' } };
    await this.create({ ...csv, metadata, spec: { ...csv.spec, replaces } });
    for (const each of others) {
      const { status, body } = await this.create({ ...each, metadata: { ...each.metadata, namespace } });
      const conditions = [{ type: 'Installed', status: 'False', message: body.message }];
      if (status === 422) return this.setStatus(plan, { phase: 'Failed', catalogSources: [], conditions });
    }
    return this.setStatus(plan, { phase: 'Complete', catalogSources: [] });
  }

  private create(wanted: any) {
    return this.cluster.request('POST', urlOf(wanted).replace(/\/[^/]+$/, ''), wanted);
  }

  private async list(apiVersion: string, kind: string): Promise<any[]> {
    const { status, body } = await this.cluster.request('GET', urlOf(object(apiVersion, kind, '')));
    if (status !== 200) throw new Error(`The list of ${kind} failed: ${JSON.stringify(body)}`);
    return body.items.map((item: any) => ({ ...item, apiVersion, kind }));
  }

  /** As a controller's write, it is refused when the object has changed since it was read. */
  private async setStatus(live: any, status: object) {
    if (deepEqual(live.status, { ...live.status, ...status })) return;
    const change = { metadata: { resourceVersion: live.metadata.resourceVersion }, status };
    return this.cluster.request('PATCH', `${urlOf(live)}/status`, change, {
      'content-type': 'application/merge-patch+json',
    });
  }
}

function beside({ metadata }: any, objects: any[]) {
  return objects.filter((other) => other.metadata.namespace === metadata.namespace);
}

function deploymentFor({ apiVersion, kind, metadata: { name, namespace, uid } }: any, entry: any) {
  const metadata = {
    ownerReferences: [{ apiVersion, kind, name, uid }],
    annotations: { spec: JSON.stringify([name, entry.spec]) },
  };
  return object('apps/v1', 'Deployment', `${namespace}/${entry.name}`, { metadata, spec: entry.spec });
}
