import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { DNS_SUBDOMAIN } from '../../core/kube/names';
import { isVersion } from '../../core/operator/version-range';
import { InputError, propError } from '../../core/util/errors';
import { Json, JsonObject } from '../../core/util/json';
import * as read from '../props/read';
import { InstallMethod, OperatorOptions } from './operator-options';

export const watchValue = read.instanceOf(
  'Watch',
  'Use Watch.ownNamespace(), Watch.namespaces(...) or Watch.allNamespaces().',
);
export const definitionValue = read.instanceOf('OperatorDefinition', 'Give an OperatorDefinition.');

const objectMatch: read.PropReader = (where, prop, value) => {
  const apiGroup = read.matching(
    /^[^/]*$/,
    'Give the group without its version, such as "apps". The core group is "".',
  );
  const match = read.struct({ apiGroup, kind: read.word, name: read.word })(where, prop, value);
  if (Object.keys(match).length > 0) return match;
  throw propError(where, prop, value, 'That would match every object. Give apiGroup, kind or name.');
};
export const omitValue = read.listOf(objectMatch);

/** A subclass of `Operator` reads its props with these and its own, so that it refuses any other. */
export const OPTION_READERS: Record<keyof OperatorOptions, read.PropReader> = {
  namespace: read.dnsLabel,
  createNamespace: read.flag,
  install: read.oneOf(Object.values(InstallMethod)),
  watch: watchValue,
  image: read.image,
  nodes: read.nodes,
  env: read.envList,
  resources: read.resources,
  imagePullSecrets: read.listOf(
    read.satisfying(DNS_SUBDOMAIN.accepts, `Give the name of a Secret. ${DNS_SUBDOMAIN.fix}`),
  ),
  certificates: read.instanceOf(
    'Certificates',
    'Use Certificates.certManager(), .openShiftServiceCa() or .fromSecret(...).',
  ),
  replaces: read.satisfying(
    (name) => DNS_SUBDOMAIN.accepts(name) && !isVersion(name.replace(/^v/, '')),
    'Give the name of the installed CSV, as `kubectl get csv` shows it.',
  ),
  skipCrds: read.flag,
  omit: omitValue,
};

const PROP_READERS = { definition: definitionValue, ...OPTION_READERS };

/** Checks an `Operator`'s props and converts their structs. A subclass may hand on props of its own, which are passed over. */
export function readOperatorProps(where: string, props: JsonObject | undefined, isSubclass: boolean): Json {
  const given = Object.entries(props ?? {}).filter(([prop]) => !isSubclass || Object.hasOwn(PROP_READERS, prop));
  return read.struct(PROP_READERS, ['definition'])(where, '', Object.fromEntries(given));
}

/** The namespace that the user names: the prop, else the chart's. */
export function namedNamespace(where: string, scope: IConstruct, namespace: string | undefined): string | undefined {
  const chart = scope.node.scopes.reverse().find(Chart.isChart);
  if (!chart) throw new InputError(`${where}: it is not inside a Chart. Give a Chart as its scope.`);
  if (namespace != null) return read.dnsLabel(where, 'namespace', namespace);
  return chart.namespace ? read.dnsLabel(where, "the chart's namespace", chart.namespace) : undefined;
}
