import { BREAK_IDS, withWaivers } from '../../core/diff/breaks';
import { diffObjects } from '../../core/diff/diff';
import { Plan } from '../../core/diff/plan';
import { describeObject, identityOf, Sourced } from '../../core/kube/object';
import { ObjectSet } from '../../core/kube/object-set';
import { KindScopes } from '../../core/kube/scope';
import { isBundleFolder, readBundle } from '../../core/olm/bundle/read';
import { groupBy } from '../../core/util/collections';
import { show } from '../../core/util/errors';
import { displayName, isFolder } from '../../core/util/files';
import { describeOrigin } from '../../core/util/origin';
import { VENDORS, VENDORS_CLUSTER_SCOPED_KINDS } from '../../core/vendors';
import { readObjects } from '../../core/yaml/read';
import { Arguments, Command, ExitCode, UsageError } from '../command';
import { Item } from '../diff/fold';
import { planAsMarkdown } from '../diff/markdown';
import { differs, effectSections, objectItems, oneLine, summaryOf } from '../diff/sections';

export const command: Command = {
  positionals: ['OLD', 'NEW'],
  description:
    'Compares two outputs or two bundles, with no cluster: what is added, removed and changed, which images move,\n' +
    "which workloads restart, and what breaks. Exits 1 if something breaks. A Secret's values are never printed.",
  flags: {
    json: { help: 'Print the whole plan as JSON' },
    markdown: { help: 'Print the plan as Markdown, for a pull request' },
    all: { help: 'Show every changed field, and long values in full' },
    waive: { value: 'ID', repeatable: true, help: 'Make a note of each break with this id; may be repeated' },
    'exit-code': { help: 'Exit 1 on any difference, not only on a break' },
    'olm-v1': { help: "Hold CRDs to OLM v1's upgrade check, as for two bundles" },
  },
  examples: ['diff dist.old dist', 'diff bundles/1.0.0 bundles/1.1.0', 'diff dist.old dist --markdown > plan.md'],

  run(args, output): ExitCode {
    if (args.has('json') && args.has('markdown')) {
      throw new UsageError('--json and --markdown are both given. Keep one.');
    }
    const waivers = readWaivers(args);
    const [before, after] = args.positionals.map(readSide);
    const [bundle, other] = (before.isBundle ? args.positionals : [...args.positionals].reverse()).map(displayName);
    if (before.isBundle !== after.isBundle && before.objects.all.length > 0) {
      throw new UsageError(`${bundle} is a bundle and ${other} is not. Give two bundles, or two sets of objects.`);
    }
    for (const warning of new Set([...before.warnings, ...after.warnings])) output.err(`warning: ${warning}`);

    const found = diffObjects(
      { before: before.objects, after: after.objects },
      { vendors: VENDORS, areBundles: after.isBundle, olmV1: args.has('olm-v1') },
    );
    const plan = withWaivers(found, waivers);
    const format = args.has('markdown') ? planAsMarkdown : planAsText;
    output.out(args.has('json') ? JSON.stringify(plan, null, 2) : format(plan, args.has('all')));
    return plan.breaking.length > 0 || (args.has('exit-code') && differs(plan)) ? ExitCode.FOUND : ExitCode.OK;
  },
};

function readWaivers(args: Arguments): string[] {
  const ids = args.values('waive').flatMap((value) => value.split(','));
  const unknown = ids.find((id) => !BREAK_IDS.some((known) => known === id));
  if (unknown === undefined) return ids;
  throw new UsageError(`--waive is ${show(unknown)}, which is no kind of break. Use one of ${BREAK_IDS.join(', ')}.`);
}

/** The objects come first, so that what breaks is the last thing on the screen. */
export function planAsText(plan: Plan, showsAll: boolean): string {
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

/** OLD or NEW. */
export interface Side {
  readonly objects: ObjectSet;
  readonly isBundle: boolean;
  readonly warnings: readonly string[];
}

function readSide(path: string): Side {
  const bundle = isFolder(path) && isBundleFolder(path) ? readBundle(path) : undefined;
  const all = bundle ? [bundle.csv, ...bundle.objects] : readObjects(path);
  const scopes = new KindScopes(
    all.map(({ object }) => object),
    VENDORS_CLUSTER_SCOPED_KINDS,
  );
  for (const { object } of all) {
    // OLM chooses a bundle's namespace, and a server ignores one on a cluster-scoped object.
    if (bundle || !object.metadata.namespace || scopes.isClusterScoped(object)) delete object.metadata.namespace;
  }
  const empty = all.length === 0 ? [`${displayName(path)} holds no objects.`] : [];
  return {
    objects: new ObjectSet(all),
    isBundle: bundle !== undefined,
    warnings: [...(bundle?.warnings ?? []), ...empty, ...repeats(all)],
  };
}

function repeats(all: readonly Sourced[]): string[] {
  const named = all.filter(({ object }) => object.metadata.name !== undefined);
  const repeated = [...groupBy(named, ({ object }) => identityOf(object)).values()].filter((same) => same.length > 1);
  if (repeated.length === 0) return [];
  const [first, second] = repeated[0];
  const others = repeated.length > 1 ? `, as are ${repeated.length - 1} more objects` : '';
  return [
    `${describeOrigin(second.origin)}: ${describeObject(second.object)} is also defined at ${describeOrigin(first.origin)}${others}. ` +
      "They are compared in the order met. If they are for different clusters, compare each cluster's files alone.",
  ];
}
