import { tool } from '../test/support/files';
import { Workload } from './apps/deployments';
import { Run } from './measure';
import { Workbench } from './workbench';

/** Prepares one sample: a process, or several whose times add up. */
type Side = (bench: Workbench) => Run | Run[] | Promise<Run>;

export interface Comparison {
  readonly title: string;
  readonly subject: Side;
  readonly peer: Side;
  /** The most that the subject may take, as a ratio to the peer. */
  readonly timeLimit?: number;
  readonly memoryLimit?: number;
  readonly peakMiBLimit?: number;
}

const TEN_THOUSAND = { count: 10_000 };
const FOUR_MB = 4_000_000;

const deployments =
  (workload: Workload): Side =>
  (bench) =>
    bench.deployments(workload);

function overhead(title: string, base: Workload, addition: Partial<Workload>, timeLimit?: number): Comparison {
  return { title, subject: deployments({ ...base, ...addition }), peer: deployments(base), timeLimit };
}

function applying(title: string, emptied: boolean): Comparison {
  return {
    title: `\`apply --no-wait\` of 1,000 objects, ${title}, to \`kubectl apply --server-side\``,
    subject: async (bench) => ({
      ...bench.command('apply', bench.synthesised(1000), '--no-wait'),
      env: await bench.clusterEnv({ emptied }),
    }),
    peer: async (bench) => ({
      argv: [
        tool('kubectl'),
        'apply',
        '--server-side',
        '--field-manager=cdk8s-operator-kit',
        '-f',
        bench.synthesised(1000),
      ],
      env: await bench.clusterEnv({ emptied }),
    }),
    timeLimit: 1.5,
  };
}

function comparingLive(title: string, isChanged: boolean): Comparison {
  const kubectlDiff = [tool('kubectl'), 'diff', '--server-side', '--field-manager=cdk8s-operator-kit', '-f'];
  const exitCode = isChanged ? 1 : 0;
  return {
    title: `\`diff --live\` of 1,000 objects, ${title}, to \`kubectl diff --server-side\``,
    subject: async (bench) => ({
      ...bench.command('diff', '--live', bench.synthesised(1000, isChanged), '--exit-code'),
      env: await bench.clusterWith(1000),
      exitCode,
    }),
    peer: async (bench) => ({
      argv: [...kubectlDiff, bench.synthesised(1000, isChanged)],
      env: await bench.clusterWith(1000),
      exitCode,
    }),
    timeLimit: 1,
  };
}

export const COMPARISONS: readonly Comparison[] = [
  {
    title: 'A cluster of ten bundles, to `helm template` on its finished objects',
    subject: (bench) => bench.clusters(1),
    peer: (bench) => bench.helmOfCluster(),
    timeLimit: 0.9,
  },
  {
    title: 'Twenty such clusters in one app, to one',
    subject: (bench) => bench.clusters(20),
    peer: (bench) => bench.clusters(1),
    timeLimit: 4,
    peakMiBLimit: 300,
  },
  {
    title: '10,000 Deployments, to `helm template`',
    subject: deployments(TEN_THOUSAND),
    peer: (bench) => bench.helm(10_000),
    timeLimit: 0.5,
  },
  {
    title: '10,000 Deployments under a target, to `helm template`',
    subject: deployments({ ...TEN_THOUSAND, target: '1.34' }),
    peer: (bench) => bench.helm(10_000),
    timeLimit: 0.5,
  },
  {
    title: '10,000 Deployments, to a stock `App`',
    subject: deployments(TEN_THOUSAND),
    peer: deployments({ ...TEN_THOUSAND, stock: true }),
    memoryLimit: 1,
  },
  {
    title: '1,000 Deployments, to `helm template`',
    subject: deployments({ count: 1000 }),
    peer: (bench) => bench.helm(1000),
    timeLimit: 1.25,
  },
  overhead('10,000 Deployments in 1,000 charts, to one chart', TEN_THOUSAND, { charts: 1000 }, 1.5),
  overhead('100,000 Deployments, to 10,000', TEN_THOUSAND, { count: 100_000 }, 12),
  overhead('20 chained groups of 30, to the same unchained', { count: 600, groups: 20 }, { chained: true }, 1.5),
  overhead(
    'Checks on 10,000 Deployments, stock `App`, to none',
    { ...TEN_THOUSAND, stock: true },
    { checks: true },
    1.25,
  ),
  overhead(
    'A policy and checks on the same, stock `App`, to none',
    { ...TEN_THOUSAND, stock: true },
    { policy: true },
    1.25,
  ),
  overhead('Checks on 10,000 Deployments, `FastApp`, to none', TEN_THOUSAND, { checks: true }),
  overhead('A policy on the same, `FastApp`, to checks alone', { ...TEN_THOUSAND, checks: true }, { policy: true }),
  {
    title: 'The main example, to an empty cdk8s app',
    subject: (bench) => bench.compiled('examples/accelerator-cluster/main.ts'),
    peer: (bench) => bench.compiled('bench/apps/empty.ts'),
    timeLimit: 2.5,
    peakMiBLimit: 150,
  },
  {
    title: 'A fleet of 100 clusters, `FastApp` to a stock `App`',
    subject: (bench) => bench.compiled('bench/apps/fleet.ts', { clusters: 100 }),
    peer: (bench) => bench.compiled('bench/apps/fleet.ts', { clusters: 100, stock: true }),
  },
  {
    title: '200 operators in 50 scopes, to 20 in 5',
    subject: (bench) => bench.compiled('bench/apps/scopes.ts', { scopes: 50 }),
    peer: (bench) => bench.compiled('bench/apps/scopes.ts', { scopes: 5 }),
    timeLimit: 12,
  },
  {
    title: '`images` over 4 MB of published bundles, to `kustomize build`',
    subject: (bench) => bench.command('images', ...bench.bundlesOfSize(FOUR_MB)),
    peer: (bench) => bench.kustomize(bench.bundlesOfSize(FOUR_MB)),
    timeLimit: 0.35,
  },
  {
    title: 'Importing and writing 25 bundles, to one `kustomize build` of each',
    subject: (bench) => bench.compiled('bench/apps/bundles.ts', bench.bundles),
    peer: (bench) => bench.bundles.map((bundle) => bench.kustomize([bundle])),
    timeLimit: 1,
  },
  {
    title: '`check` of 20,000 Deployments, to 2,000',
    subject: (bench) => bench.command('check', bench.synthesised(20_000)),
    peer: (bench) => bench.command('check', bench.synthesised(2000)),
    timeLimit: 12,
  },
  {
    title: '`check` of a `List` of 4,000 Deployments, to the same as a stream',
    subject: (bench) => bench.command('check', bench.oneFile(4000, 'list')),
    peer: (bench) => bench.command('check', bench.oneFile(4000, 'stream')),
    timeLimit: 1.5,
  },
  {
    title: '`add` from a catalog image of 1 GB unpacked, to `crane export`',
    subject: (bench) => bench.catalog.add(bench.bundles, bench.command),
    peer: (bench) => bench.catalog.export(bench.bundles),
    timeLimit: 2,
    peakMiBLimit: 300,
  },
  applying('all new', true),
  applying('all there already', false),
  comparingLive('none changed', false),
  comparingLive('all changed', true),
];
