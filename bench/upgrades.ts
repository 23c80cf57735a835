/**
 * How often `diff` calls an upgrade breaking, on the two highest releases of published packages as plain installs.
 *
 *   npx tsx bench/upgrades.ts COMMUNITY_OPERATORS/operators [--confirm N]
 *
 * With `--confirm`, N upgrades that break and N that pass are also made on a real API server.
 */
import * as fs from 'node:fs';
import * as path from 'node:path';
import { parseArgs } from 'node:util';
import { App, Chart } from 'cdk8s';
import { Operator, OperatorDefinition } from '../src';
import { Plan } from '../src/core/diff/plan';
import { KubeObject } from '../src/core/kube/object';
import { isBundleFolder } from '../src/core/olm/bundle/read';
import { compareReleases } from '../src/core/packages/folder';
import { groupBy } from '../src/core/util/collections';
import { cli } from '../test/support/cli';
import { TestCluster } from '../test/support/cluster';
import { ROOT } from '../test/support/files';
import { upgradeOnServer } from '../test/support/upgrades';

const CACHE = path.join(ROOT, '.cache/upgrades');
const LARGEST_TO_CONFIRM = 1_000_000;

interface Upgrade {
  readonly name: string;
  readonly files: readonly string[];
  readonly plan: Plan;
  readonly lines: number;
}

/** The file that holds a release as a plain install. It is written once. */
function installed(bundle: string, name: string): string {
  const file = path.join(CACHE, `${name}@${path.basename(bundle)}.json`);
  if (fs.existsSync(file)) return file;
  const chart = new Chart(new App(), 'chart');
  new Operator(chart, 'operator', { definition: OperatorDefinition.fromBundle(bundle), namespace: `${name}-ns` });
  fs.writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: chart.toJson() }));
  return file;
}

async function upgradeOf(folder: string): Promise<Upgrade | undefined> {
  const name = path.basename(folder);
  const releases = fs.readdirSync(folder).filter((version) => isBundleFolder(path.join(folder, version)));
  if (releases.length < 2) return undefined;
  let files: string[];
  try {
    const highest = releases.sort(compareReleases).slice(-2);
    files = highest.map((version) => installed(path.join(folder, version), name));
  } catch (error) {
    console.error(`${name} has no plain install: ${(error as Error).message.slice(0, 150)}`);
    return undefined;
  }
  const [json, text] = [await cli('diff', ...files, '--json'), await cli('diff', ...files)];
  if (json.code === 2) throw new Error(json.stderr);
  return { name, files, plan: JSON.parse(json.stdout), lines: text.stdout.split('\n').length - 1 };
}

function idsOf({ plan }: Upgrade): string[] {
  return [...new Set(plan.breaking.map(({ id }) => id!))].sort();
}

function report(upgrades: readonly Upgrade[]): void {
  const breaking = upgrades.filter((upgrade) => idsOf(upgrade).length > 0);
  console.log(`${breaking.length} of ${upgrades.length} upgrades break.`);
  const hits = breaking.flatMap((upgrade) => idsOf(upgrade).map((id) => ({ id, name: upgrade.name })));
  for (const [id, all] of groupBy(hits, (hit) => hit.id)) {
    console.log(`  ${id}, ${all.length}: ${all.map(({ name }) => name).join(' ')}`);
  }
  const sorted = [...upgrades].sort((left, right) => left.lines - right.lines);
  const [median, longest] = [sorted[Math.floor(sorted.length / 2)], sorted.at(-1)!];
  console.log(`Lines of output: ${median.lines} at the median, and ${longest.lines} at most (${longest.name}).`);
}

function evenlySpaced<T>(items: readonly T[], count: number): T[] {
  const step = Math.max(1, items.length / count);
  return Array.from({ length: Math.min(count, items.length) }, (_, index) => items[Math.floor(index * step)]);
}

/** The passes are drawn from those that change a CRD, where a wrong verdict is likeliest. */
async function confirm(upgrades: readonly Upgrade[], count: number): Promise<void> {
  const small = upgrades.filter(({ files }) => files.every((file) => fs.statSync(file).size < LARGEST_TO_CONFIRM));
  const breaking = small.filter((upgrade) => idsOf(upgrade).some((id) => id !== 'crd-removed'));
  const passing = small.filter(
    ({ plan }) => plan.breaking.length === 0 && plan.changed.some(({ kind }) => kind === 'CustomResourceDefinition'),
  );
  const cluster = new TestCluster();
  await cluster.start();
  try {
    for (const upgrade of [...evenlySpaced(breaking, count), ...evenlySpaced(passing, count)]) {
      const [before, after] = upgrade.files.map(
        (file): KubeObject[] => JSON.parse(fs.readFileSync(file, 'utf8')).items,
      );
      const ids = idsOf(upgrade).filter((id) => id !== 'crd-removed');
      const outcome = await upgradeOnServer(cluster, before, after).catch((error: Error) => error);
      if (outcome instanceof Error) {
        console.log(`untried ${upgrade.name}: ${outcome.message.slice(0, 200)}`);
        continue;
      }
      // A CRD that the server has refused drops nothing.
      const isRefused = outcome.refusal !== undefined;
      const agrees =
        ids.some((id) => id !== 'crd-field-removed') === isRefused &&
        (isRefused || ids.includes('crd-field-removed') === outcome.dropped.length > 0);
      if (!agrees) process.exitCode = 1;
      const seen = [outcome.refusal?.slice(0, 200), outcome.dropped.length > 0 && `drops ${outcome.dropped[0]}`];
      console.log(`${agrees ? 'agrees' : 'DIFFERS'} ${upgrade.name} [${ids}]: ${seen.filter(Boolean).join('; ')}`);
    }
  } finally {
    await cluster.stop();
  }
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ options: { confirm: { type: 'string' } }, allowPositionals: true });
  // What the imports warn of is not what is measured here.
  console.warn = () => {};
  fs.mkdirSync(CACHE, { recursive: true });
  const upgrades: Upgrade[] = [];
  for (const name of fs.readdirSync(positionals[0]).sort()) {
    const upgrade = await upgradeOf(path.join(positionals[0], name));
    if (upgrade) upgrades.push(upgrade);
  }
  report(upgrades);
  if (values.confirm) await confirm(upgrades, Number(values.confirm));
}

void main();
