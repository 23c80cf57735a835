import { Construct } from 'constructs';
import { propError } from '../manifest/errors';
import { DNS_LABEL } from '../manifest/names';
import { namedNamespace } from '../operator/read-options';
import { addSharedObject, SharedObject } from '../synth/shared-objects';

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
