import * as fs from 'node:fs';
import * as path from 'node:path';
import { cli, start } from './cli';
import { TestCluster } from './cluster';
import { tempFile, tempFolder, tool } from './files';

/** One output folder of the `terraform` command, and OpenTofu working on it against a test cluster. */
export class Tofu {
  readonly out = tempFolder();
  private readonly settings: string;

  constructor(private readonly cluster: TestCluster) {
    const mirror = path.resolve(tool('tofu'), '../../plugins');
    this.settings = tempFile(`provider_installation {\n  filesystem_mirror { path = "${mirror}" }\n}\n`, 'tofurc');
  }

  get modules() {
    return fs.readdirSync(this.out).sort();
  }

  async write(input: object[] | string, ...flags: string[]) {
    const source = typeof input === 'string' ? input : tempFile(input);
    const { code, stderr } = await cli('terraform', source, '--out', this.out, ...flags);
    if (code !== 0) throw new Error(stderr);
  }

  /** Returns what each apply counted, such as `1 added, 0 changed, 0 destroyed`. */
  async apply(modules = this.modules) {
    const counts = [];
    for (const module of modules) {
      if (!fs.existsSync(path.join(this.out, module, '.terraform'))) await this.run(module, 'init');
      counts.push(/Resources: (.*)\./.exec(await this.run(module, 'apply', '-auto-approve'))![1]);
    }
    return counts;
  }

  /** Throws the plan unless it is empty. */
  async requireEmptyPlan(modules = this.modules) {
    await Promise.all(modules.map((module) => this.run(module, 'plan', '-detailed-exitcode')));
  }

  async destroy() {
    const finalising = setInterval(() => this.finaliseNamespaces().catch(() => {}), 300);
    try {
      for (const module of this.modules.reverse()) await this.run(module, 'destroy', '-auto-approve', '-refresh=false');
    } finally {
      clearInterval(finalising);
    }
  }

  async command(module: string, ...argv: string[]) {
    const { kubeconfig } = this.cluster;
    // At Go's default, collecting garbage is a third of the provider's time.
    const env = {
      TF_CLI_CONFIG_FILE: this.settings,
      KUBE_CONFIG_PATH: kubeconfig,
      KUBECONFIG: kubeconfig,
      GOGC: '800',
    };
    const cwd = path.join(this.out, module);
    const { code, stdout, stderr } = await start(tool('tofu'), argv, { cwd, env }).done;
    if (code !== 0) throw new Error(`tofu ${argv[0]} in ${module}:\n${stderr || stdout.slice(-6000)}`);
    return stdout;
  }

  /** The provider waits for a Namespace to go, which takes a controller that the cluster lacks. */
  private async finaliseNamespaces() {
    for (const { metadata } of (await this.cluster.request('GET', '/api/v1/namespaces')).body.items) {
      if (!metadata.deletionTimestamp) continue;
      const url = `/api/v1/namespaces/${metadata.name}/finalize`;
      await this.cluster.request('PUT', url, { metadata, spec: { finalizers: [] } });
    }
  }

  private run(module: string, ...argv: string[]) {
    return this.command(module, ...argv, '-no-color', '-input=false');
  }
}
