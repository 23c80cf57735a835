import { BUILT_IN_RULES } from '../built-in';
import { Rule } from '../rule';
import {
  celRule,
  celSkipped,
  invalidCrd,
  misspeltKind,
  schemaViolation,
  serverSideApply,
  unknownField,
  unservedVersion,
} from './custom-resources';
import { neverInstalledHook, placeholderCaBundle } from './delivery';
import { devicePluginOverlap, devicePluginTaints } from './device-plugins';
import { annotationSyntax, duplicateObject, labelSyntax, malformedObject, namespaceName, objectName } from './metadata';
import {
  csvRequirements,
  installMode,
  operatorGroupConflict,
  operatorGroupMissing,
  unwatchedResource,
} from './operators';
import { podSecurity } from './pod-security';
import { imageReference, quantity, toleration } from './pod-values';
import { brokenReference, missingDependency, missingObject } from './references';
import { selectorMismatch, selectorVersion } from './selectors';

/** The rules that need no vendor, under the headings of docs/rules.md. */
export const RULE_GROUPS: Readonly<Record<string, readonly Rule[]>> = {
  'Built-in kinds and targets': BUILT_IN_RULES,
  'Custom resources': [
    invalidCrd,
    unservedVersion,
    schemaViolation,
    unknownField,
    serverSideApply,
    celRule,
    celSkipped,
    misspeltKind,
  ],
  'Values that schemas leave open': [
    malformedObject,
    objectName,
    namespaceName,
    labelSyntax,
    annotationSyntax,
    toleration,
    imageReference,
    quantity,
  ],
  'Across objects': [
    duplicateObject,
    brokenReference,
    missingObject,
    missingDependency,
    selectorMismatch,
    selectorVersion,
    unwatchedResource,
    operatorGroupConflict,
    operatorGroupMissing,
    installMode,
    csvRequirements,
    devicePluginOverlap,
    devicePluginTaints,
    podSecurity,
  ],
  Delivery: [neverInstalledHook, placeholderCaBundle],
};

export const CLUSTER_RULES: readonly Rule[] = Object.values(RULE_GROUPS).flat();
