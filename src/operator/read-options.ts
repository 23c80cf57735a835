import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { isVersion } from '../csv/version-range';
import { InputError } from '../manifest/errors';
import { DNS_LABEL, DNS_SUBDOMAIN } from '../manifest/names';
import { JsonObject } from '../manifest/object';
import { InstallMethod } from './operator-options';
import * as read from './prop-reader';
import { envList, resources } from './read-definition';

export const namespaceName = read.formatted(DNS_LABEL);
export const watchValue = read.valueWith(
  '_resolve',
  'Use Watch.ownNamespace(), Watch.namespaces(...) or Watch.allNamespaces().',
);
export const definitionValue = read.valueWith('_model', 'Give an OperatorDefinition.');

const READERS: Record<string, read.PropReader> = {
  namespace: namespaceName,
  createNamespace: read.flag,
  install: read.oneOf(Object.values(InstallMethod)),
  watch: watchValue,
  image: read.image,
  nodes: read.valueWith('_usedBy', 'Give a NodeTarget.'),
  env: envList,
  resources,
  imagePullSecrets: read.listOf(
    read.satisfying(DNS_SUBDOMAIN.accepts, `Give the name of a Secret. ${DNS_SUBDOMAIN.fix}`),
  ),
  certificates: read.valueWith('_source', 'Use Certificates.certManager(), .openShiftServiceCa() or .fromSecret(...).'),
  replaces: read.satisfying(
    (name) => DNS_SUBDOMAIN.accepts(name) && !isVersion(name.replace(/^v/, '')),
    'Give the name of the installed CSV, as `kubectl get csv` shows it.',
  ),
  skipCrds: read.flag,
};

/** Checks `OperatorOptions` and converts their structs. A subclass's own props are passed over. */
export function readOptions(where: string, props: JsonObject): JsonObject {
  return read.readKnown(where, props, READERS);
}

/** The namespace that the user names: the prop, else the chart's. */
export function namedNamespace(where: string, scope: IConstruct, namespace: string | undefined): string | undefined {
  const chart = scope.node.scopes.reverse().find(Chart.isChart);
  if (!chart) throw new InputError(`${where}: it is not inside a Chart. Give a Chart as its scope.`);
  if (namespace != null) return namespaceName(where, 'namespace', namespace);
  return chart.namespace ? namespaceName(where, "the chart's namespace", chart.namespace) : undefined;
}
