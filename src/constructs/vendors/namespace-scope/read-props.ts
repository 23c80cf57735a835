import { Construct } from 'constructs';
import { DNS_SUBDOMAIN, LABEL_VALUE } from '../../../core/kube/names';
import { propError } from '../../../core/util/errors';
import { isRecord, Json } from '../../../core/util/json';
import { Operator } from '../../operator';
import {
  isInstance,
  dnsLabel,
  flag,
  labels,
  listOf,
  objectName,
  PropReader,
  satisfying,
  struct,
  text,
} from '../../props/read';
import { NamespaceScopeProps } from './props';

/** The operator uses a scope's names as label values too. */
const scopeName = satisfying(
  (value) => DNS_SUBDOMAIN.accepts(value) && LABEL_VALUE.accepts(value),
  'Use at most 63 lower-case letters, digits, "-" and ".", with a letter or digit at each end. It defaults to the id.',
);

const restartLabels: PropReader = (where, prop, value) => {
  const map = labels(where, prop, value);
  if (Object.keys(map).length === 0) {
    throw propError(where, prop, value, 'With no labels every pod would match. Give one, or leave it out.');
  }
  return map;
};

const names = listOf(text, 1);
const rule = struct({ apiGroups: names, resources: names, resourceNames: listOf(text), verbs: names }, [
  'apiGroups',
  'resources',
  'verbs',
]);

function construct(accepts: (value: Json) => boolean, fix: string): PropReader {
  return (where, prop, value) => {
    if (isRecord(value) && accepts(value)) return value;
    // A construct refers back to its tree, so it has no JSON to show.
    throw propError(where, prop, Construct.isConstruct(value) ? value.node.path : value, fix);
  };
}

const steerable = construct(
  (value) => Operator.isOperator(value) || isInstance('Subscription', value),
  'Give an Operator or a Subscription.',
);

export const readMembers = listOf(dnsLabel);

export const readOperators: PropReader = (where, prop, value) => {
  if (Construct.isConstruct(value)) throw propError(where, prop, value.node.path, 'Give a list.');
  return listOf(steerable)(where, prop, value);
};

const readAll = struct(
  {
    operator: construct((value) => '_roster' in value && 'enrol' in value._roster, 'Give a NamespaceScopeOperator.'),
    name: scopeName,
    configmapName: scopeName,
    namespaceMembers: readMembers,
    managedOperators: readOperators,
    restartLabels,
    acceptLicense: flag,
    serviceAccountMembers: listOf(objectName),
    projectedRules: listOf(rule),
    fullGrant: flag,
    csvInjector: flag,
    allowSubsetProjection: flag,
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
