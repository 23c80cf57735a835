import * as fs from 'node:fs';
import * as path from 'node:path';
import * as ts from 'typescript';
import { TestCluster } from '../test/support/cluster';
import { reference, ROOT, tool } from '../test/support/files';
import { Workload } from './apps/deployments';
import { LargeCatalog } from './large-catalog';
import { measure, Run } from './measure';

const CLUSTER_BUNDLES = [
  'cert-manager',
  'nvidia-gpu-operator',
  'amd-gpu-operator',
  'kernel-module-management',
  'node-feature-discovery-operator',
  'keda',
  'mariadb-operator',
  'opentelemetry-operator',
  'metallb-operator',
  'sriov-network-operator',
];

/** Prepares the processes that the comparisons time. All that it makes lies in one folder. */
export class Workbench {
  // Inside the checkout, so that compiled apps find the library by its name.
  public readonly scratch = path.join(ROOT, '.cache/bench');
  public readonly catalog = new LargeCatalog(this.scratch);
  private cluster?: TestCluster;
  private isApplied = false;

  constructor() {
    fs.rmSync(this.scratch, { recursive: true, force: true });
    fs.mkdirSync(this.scratch, { recursive: true });
  }

  /** A TypeScript app, compiled beforehand so that only its own work is timed. */
  public compiled(source: string, argument: unknown = {}): Run {
    const file = path.join(ROOT, source);
    const script = path.join(this.scratch, source.replace(/\.ts$/, '.js'));
    fs.cpSync(path.dirname(file), path.dirname(script), { recursive: true });
    const options = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
    fs.writeFileSync(script, ts.transpile(fs.readFileSync(file, 'utf8'), options));
    return { argv: [process.execPath, script, JSON.stringify(argument)], cwd: path.dirname(script) };
  }

  public deployments(workload: Workload): Run {
    return this.compiled('bench/apps/deployments.ts', workload);
  }

  /** A folder that holds this many Deployments. With `policy`, each has another image. */
  public synthesised(count: number, policy = false): string {
    const folder = path.join(this.scratch, `deployments-${count}${policy ? '-mirrored' : ''}`);
    measure([{ ...this.deployments({ count, policy }), env: { CDK8S_OUTDIR: folder } }], this.scratch);
    return folder;
  }

  /** This many Deployments in one file, as a `List` or as a stream of documents. */
  public oneFile(count: number, form: 'list' | 'stream'): string {
    const documents = documentsBelow(this.synthesised(count));
    const items = documents.map((text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`);
    const file = path.join(this.scratch, `${form}-${count}.yaml`);
    const text = form === 'list' ? `apiVersion: v1\nkind: List\nitems:\n${items.join('')}` : documents.join('---\n');
    fs.writeFileSync(file, text);
    return file;
  }

  /** An app with this many clusters of ten published operators. */
  public clusters(count: number): Run {
    const bundles = CLUSTER_BUNDLES.map((name) => reference('bundles', name));
    return this.compiled('bench/apps/clusters.ts', { clusters: count, bundles });
  }

  /** `helm template` of a chart that has a template for each finished object of one such cluster. */
  public helmOfCluster(): Run {
    const chart = path.join(this.scratch, 'cluster-chart');
    if (!fs.existsSync(chart)) {
      const finished = path.join(this.scratch, 'cluster');
      measure([{ ...this.clusters(1), env: { CDK8S_OUTDIR: finished } }], this.scratch);
      fs.mkdirSync(path.join(chart, 'templates'), { recursive: true });
      fs.copyFileSync(path.join(ROOT, 'bench/helm/Chart.yaml'), path.join(chart, 'Chart.yaml'));
      documentsBelow(finished).forEach((text, index) => {
        fs.writeFileSync(path.join(chart, `templates/${index}.yaml`), text.replaceAll('{{', '{{"{{"}}'));
      });
    }
    return { argv: [tool('helm'), 'template', chart] };
  }

  public command(...argv: string[]): Run {
    return { argv: [process.execPath, path.join(ROOT, 'lib/cli/main.js'), ...argv] };
  }

  public helm(count: number): Run {
    return { argv: [tool('helm'), 'template', path.join(ROOT, 'bench/helm'), `--set=count=${count}`] };
  }

  /** `kustomize build` of the manifests of these bundles together. */
  public kustomize(bundles: readonly string[]): Run {
    const folder = fs.mkdtempSync(path.join(this.scratch, 'kustomize-'));
    const resources = bundles.flatMap(manifestsOf);
    fs.writeFileSync(path.join(folder, 'kustomization.yaml'), JSON.stringify({ resources }));
    return { argv: [tool('kustomize'), 'build', '--load-restrictor=LoadRestrictionsNone', folder] };
  }

  /** The published bundles, but for one that defines a Secret twice and that kustomize refuses. */
  public get bundles(): string[] {
    const names = fs.readdirSync(reference('bundles')).filter((name) => name !== 'metallb-operator');
    return names.map((name) => reference('bundles', name)).filter((folder) => fs.statSync(folder).isDirectory());
  }

  /** The first bundles whose manifests reach this size. Earlier releases are left out, as they repeat objects. */
  public bundlesOfSize(bytes: number): string[] {
    let total = 0;
    return this.bundles.filter((bundle) => {
      if (total >= bytes || bundle.endsWith('-previous')) return false;
      for (const file of manifestsOf(bundle)) total += fs.statSync(file).size;
      return true;
    });
  }

  /** The environment of a real API server whose namespace `bench` has no Deployments, or keeps those that it has. */
  public async clusterEnv({ emptied }: { emptied: boolean }): Promise<Record<string, string>> {
    if (!this.cluster) {
      this.cluster = new TestCluster();
      await this.cluster.start();
      await this.cluster.createNamespacesOf([{ metadata: { namespace: 'bench' } }]);
    }
    if (emptied) this.isApplied = false;
    if (emptied) await this.cluster.request('DELETE', '/apis/apps/v1/namespaces/bench/deployments');
    return this.cluster.env;
  }

  /** The environment of a real API server to which this many Deployments have been applied. */
  public async clusterWith(count: number): Promise<Record<string, string>> {
    const env = await this.clusterEnv({ emptied: false });
    if (!this.isApplied) {
      measure([{ ...this.command('apply', this.synthesised(count), '--no-wait'), env }], this.scratch);
    }
    this.isApplied = true;
    return env;
  }

  public async close(): Promise<void> {
    this.catalog.close();
    await this.cluster?.stop();
    fs.rmSync(this.scratch, { recursive: true, force: true });
  }
}

function documentsBelow(folder: string): string[] {
  return fs.readdirSync(folder).flatMap((name) => fs.readFileSync(path.join(folder, name), 'utf8').split(/^---\n/m));
}

function manifestsOf(bundle: string): string[] {
  const folder = path.join(bundle, 'manifests');
  return fs.readdirSync(folder).map((name) => path.join(folder, name));
}
