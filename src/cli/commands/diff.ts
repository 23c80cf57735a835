import { BREAK_IDS, withWaivers } from '../../core/diff/breaks';
import { Plan } from '../../core/diff/plan';
import { show } from '../../core/util/errors';
import { Arguments, Command, ExitCode, Output, UsageError } from '../command';
import { Item } from '../diff/fold';
import { compareWithCluster } from '../diff/live';
import { planAsMarkdown } from '../diff/markdown';
import { comparePaths } from '../diff/paths';
import { differs, effectSections, objectItems, oneLine, summaryOf } from '../diff/sections';

const LIVE_FLAGS = ['context', 'namespace', 'prune', 'prune-data', 'adopt', 'inventory-namespace'];

export const command: Command = {
  positionals: ['OLD', 'NEW'],
  positionalsWith: { live: ['PATH'] },
  description:
    'Compares two outputs, bundles or catalogs: what is added, removed and changed, which images move, which workloads\n' +
    'restart, and what breaks. With --live it takes one PATH, and the cluster is the old side.\n' +
    "Exits 1 if something breaks. It changes nothing, and never prints a Secret's values.",
  flags: {
    json: { help: 'Print the whole plan as JSON' },
    markdown: { help: 'Print the plan as Markdown, for a pull request' },
    all: { help: 'Fold nothing: show every changed field, and long values in full' },
    waive: { value: 'ID', repeatable: true, help: 'Make a note of each break with this id; may be repeated' },
    'exit-code': { help: 'Exit 1 on any difference, not only on a break' },
    'olm-v1': { help: "Hold CRDs to OLM v1's upgrade check, as for two bundles" },
    live: { help: 'Compare PATH with the cluster, through your kubectl' },
    context: { value: 'NAME', help: "With --live, the kubeconfig context (default: kubectl's current one)" },
    namespace: { value: 'NAME', help: "With --live, for objects that name none (default: the context's)" },
    prune: { value: 'NAME', help: 'With --live, show what apply --prune NAME would delete' },
    'prune-data': { help: 'With --prune, as for apply' },
    adopt: { help: 'With --prune, show also the fields that a takeover from Helm would remove' },
    'inventory-namespace': { value: 'NAME', help: 'With --prune, as for apply' },
  },
  examples: [
    'diff dist.old dist',
    'diff bundles/1.0.0 bundles/1.1.0',
    'diff dist.old dist --markdown > plan.md',
    'diff --live dist --prune prod --exit-code',
  ],
  run,
};

async function run(args: Arguments, output: Output): Promise<ExitCode> {
  if (args.has('json') && args.has('markdown')) {
    throw new UsageError('--json and --markdown are both given. Keep one.');
  }
  const stray = LIVE_FLAGS.find((flag) => args.has(flag) && !args.has('live'));
  if (stray) throw new UsageError(`--${stray} has no effect without --live. Remove it, or write diff --live PATH.`);
  const waivers = readWaivers(args);
  const plan = withWaivers(await (args.has('live') ? compareWithCluster : comparePaths)(args, output), waivers);
  const format = args.has('markdown') ? planAsMarkdown : planAsText;
  output.out(args.has('json') ? JSON.stringify(plan, null, 2) : format(plan, args.has('all')));
  // What was not compared may differ.
  const mayDiffer = differs(plan) || (plan.notCompared ?? []).length > 0;
  return plan.breaking.length > 0 || (args.has('exit-code') && mayDiffer) ? ExitCode.FOUND : ExitCode.OK;
}

function readWaivers(args: Arguments): string[] {
  const ids = args.values('waive').flatMap((value) => value.split(','));
  const unknown = ids.find((id) => !BREAK_IDS.some((known) => known === id));
  if (unknown === undefined) return ids;
  throw new UsageError(`--waive is ${show(unknown)}, which is no kind of break. Use one of ${BREAK_IDS.join(', ')}.`);
}

/** The objects come first, so that what breaks is the last thing on the screen. */
function planAsText(plan: Plan, showsAll: boolean): string {
  const sections = [
    { title: 'Objects', items: objectItems(plan, showsAll) },
    ...effectSections(plan, showsAll).reverse(),
  ];
  const blocks = sections
    .filter(({ items }) => items.length > 0)
    .map(({ title, items }) => [`${title}:`, ...items.flatMap(itemLines).map(oneLine)].join('\n'));
  return [...blocks, summaryOf(plan)].join('\n\n');
}

function itemLines({ mark, subject, message, command: shellLine, lines = [] }: Item): string[] {
  const details = shellLine ? [...lines, `$ ${shellLine}`] : lines;
  return [`  ${mark} ${subject}${message ? `: ${message}` : ''}`, ...details.map((line) => `      ${line}`)];
}
