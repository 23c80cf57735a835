import { Construct, IConstruct } from 'constructs';
import { DNS_LABEL } from '../../core/kube/names';
import { parseRange, RANGE_FIX } from '../../core/operator/version-range';
import { propError } from '../../core/util/errors';
import { OwnedFiles, writeOwnedFiles } from '../../core/util/owned-files';
import { addSharedObject, SharedObject } from '../app/shared-objects';
import { namedNamespace } from '../operator/read-options';
import { warn } from '../props/diagnostics';
import * as read from '../props/read';
import { leadErrors } from '../props/read';

/** Upstream OLM shows the catalogs of this namespace to every Subscription. */
export const GLOBAL_NAMESPACE = 'olm';

interface InstallProps {
  readonly packageName: string;
  readonly namespace?: string;
  readonly createNamespace?: boolean;
}

/** The prop, else the chart's, else `<packageName>-system`, which is ours to create. */
export function operatorNamespace(
  where: string,
  scope: Construct,
  props: InstallProps,
): { namespace: string; isNamed: boolean; creates: boolean } {
  const named = namedNamespace(where, scope, props.namespace);
  const namespace = named ?? `${props.packageName}-system`;
  if (!DNS_LABEL.accepts(namespace)) {
    throw propError(where, 'namespace', undefined, `Set it, as "${namespace}" cannot be one.`);
  }
  return { namespace, isNamed: named !== undefined, creates: props.createNamespace ?? named === undefined };
}

export function addNamespace(scope: Construct, name: string): SharedObject {
  return addSharedObject(scope, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
}

export function writeOutput(construct: IConstruct, dir: string, kind: 'bundle' | 'catalog', files: OwnedFiles): void {
  const where = construct.node.path;
  for (const file of leadErrors(where, () => writeOwnedFiles(dir, kind, files))) {
    warn(construct, `${where}: ${file} is not from this ${kind}, yet goes into its image unchecked. Move it away.`);
  }
}

// The readers that several of these constructs share.

export const range = read.satisfying((value) => parseRange(value) !== undefined, RANGE_FIX);
export const priority = read.wholeNumber(-read.LARGEST_INT32 - 1, read.LARGEST_INT32);
export const minutes = read.wholeNumber(1, read.LARGEST_INT32);

/** How an error calls a name that the user did not give. */
export const NAME_FROM_ID = 'name, which defaults to the id,';
