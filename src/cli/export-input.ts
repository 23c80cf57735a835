import * as path from 'node:path';
import { PlaceOptions } from '../core/export/placed';
import { Sourced } from '../core/kube/object';
import { isFolder } from '../core/util/files';
import { VENDORS_CLUSTER_SCOPED_KINDS } from '../core/vendors';
import { readObjects } from '../core/yaml/read';
import { Arguments, namespaceFlag, UsageError } from './command';
import { readDeliverable } from './deliverable';

interface ExportInput extends PlaceOptions {
  readonly entries: readonly Sourced[];
  readonly out: string;
}

/** The PATH, --out, --namespace and --crds of a command that writes objects for another tool. */
export function readExportInput(args: Arguments, defaultNamespace: string | undefined): ExportInput {
  const [source] = args.positionals;
  const out = args.value('out');
  if (out === undefined) throw new UsageError('--out is missing. Write --out DIR.');
  const way = path.relative(source, out);
  // The reader passes over hidden folders, and ".." leads outside.
  if (isFolder(source) && !way.startsWith('.') && !path.isAbsolute(way)) {
    throw new UsageError(`--out lies in ${source}, where the next run would read it as input. Choose another folder.`);
  }
  return {
    entries: readDeliverable(source),
    out,
    namespace: namespaceFlag(args, 'namespace') ?? defaultNamespace,
    crds: args.values('crds').flatMap((crds) => readObjects(crds).map(({ object }) => object)),
    clusterScopedKinds: VENDORS_CLUSTER_SCOPED_KINDS,
  };
}
