import { diffCatalogs } from '../../core/diff/catalogs';
import { diffObjects } from '../../core/diff/diff';
import { Plan } from '../../core/diff/plan';
import { describeObject, identityOf, Sourced } from '../../core/kube/object';
import { ObjectSet } from '../../core/kube/object-set';
import { KindScopes } from '../../core/kube/scope';
import { isBundleFolder, readBundle } from '../../core/olm/bundle/read';
import { isCatalog, readCatalog } from '../../core/olm/catalog/read';
import { groupBy } from '../../core/util/collections';
import { displayName, isFolder } from '../../core/util/files';
import { describeOrigin } from '../../core/util/origin';
import { VENDORS, VENDORS_CLUSTER_SCOPED_KINDS } from '../../core/vendors';
import { readObjects } from '../../core/yaml/read';
import { Arguments, Output, UsageError } from '../command';

/** The plan from OLD to NEW, with no cluster. */
export function comparePaths(args: Arguments, output: Output): Plan {
  if (args.positionals.some(isCatalog)) return compareCatalogs(args.positionals);
  const [before, after] = args.positionals.map(readSide);
  const [bundle, other] = (before.isBundle ? args.positionals : [...args.positionals].reverse()).map(displayName);
  if (before.isBundle !== after.isBundle && before.objects.all.length > 0) {
    throw new UsageError(`${bundle} is a bundle and ${other} is not. Give two bundles, or two sets of objects.`);
  }
  for (const warning of new Set([...before.warnings, ...after.warnings])) output.err(`warning: ${warning}`);
  return diffObjects(
    { before: before.objects, after: after.objects },
    { vendors: VENDORS, areBundles: after.isBundle, olmV1: args.has('olm-v1') },
  );
}

function compareCatalogs(paths: readonly string[]): Plan {
  const [before, after] = paths.map((path) => readCatalog(path, { mayBeEmpty: true }).documents);
  return diffCatalogs({ before, after });
}

/** OLD or NEW. */
interface Side {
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
