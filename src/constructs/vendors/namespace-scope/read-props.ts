import { Construct } from 'constructs';
import { DNS_SUBDOMAIN, LABEL_VALUE } from '../../../core/kube/names';
import { propError } from '../../../core/util/errors';
import { isRecord, Json } from '../../../core/util/json';
import { Operator } from '../../operator';
import * as read from '../../props/read';
import { NamespaceScopeProps } from './props';

/** The operator uses a scope's names as label values too. */
const scopeName = read.satisfying(
  (value) => DNS_SUBDOMAIN.accepts(value) && LABEL_VALUE.accepts(value),
  'Use at most 63 lower-case letters, digits, "-" and ".", with a letter or digit at each end. It defaults to the id.',
);

const restartLabels: read.PropReader = (where, prop, value) => {
  const map = read.labels(where, prop, value);
  if (Object.keys(map).length === 0) {
    throw propError(where, prop, value, 'With no labels every pod would match. Give one, or leave it out.');
  }
  return map;
};

const names = read.listOf(read.text, 1);
const rule = read.struct({ apiGroups: names, resources: names, resourceNames: read.listOf(read.text), verbs: names }, [
  'apiGroups',
  'resources',
  'verbs',
]);

function construct(accepts: (value: Json) => boolean, fix: string): read.PropReader {
  return (where, prop, value) => {
    if (isRecord(value) && accepts(value)) return value;
    // A construct refers back to its tree, so it has no JSON to show.
    throw propError(where, prop, Construct.isConstruct(value) ? value.node.path : value, fix);
  };
}

const steerable = construct(
  (value) => Operator.isOperator(value) || read.isInstance('Subscription', value),
  'Give an Operator or a Subscription.',
);

export const readMembers = read.listOf(read.dnsLabel);

export const readOperators: read.PropReader = (where, prop, value) => {
  if (Construct.isConstruct(value)) throw propError(where, prop, value.node.path, 'Give a list.');
  return read.listOf(steerable)(where, prop, value);
};

const readAll = read.struct(
  {
    operator: construct((value) => '_roster' in value && 'enrol' in value._roster, 'Give a NamespaceScopeOperator.'),
    name: scopeName,
    configmapName: scopeName,
    namespaceMembers: readMembers,
    managedOperators: readOperators,
    restartLabels,
    acceptLicense: read.flag,
    serviceAccountMembers: read.listOf(read.objectName),
    projectedRules: read.listOf(rule),
    fullGrant: read.flag,
    csvInjector: read.flag,
    allowSubsetProjection: read.flag,
  },
  ['operator'],
);

export type ScopeSettings = NamespaceScopeProps & { readonly name: string; readonly configmapName: string };

/** A checked copy of the props, with the names filled in. */
export function readProps(where: string, id: string, props: NamespaceScopeProps): ScopeSettings {
  return readAll(
    where,
    '',
    isRecord(props) ? { ...props, name: props.name ?? id, configmapName: props.configmapName ?? id } : props,
  );
}
