import { Rule } from '../rule';
import { annotationSyntax } from './annotation-syntax';
import { celRule } from './cel-rule';
import { celSkipped } from './cel-skipped';
import { csvRequirements } from './csv-requirements';
import { devicePluginOverlap } from './device-plugin-overlap';
import { devicePluginTaints } from './device-plugin-taints';
import { duplicateObject } from './duplicate-object';
import { imageReference } from './image-reference';
import { installMode } from './install-mode';
import { labelSyntax } from './label-syntax';
import { misspeltKind } from './misspelt-kind';
import { namespaceName } from './namespace-name';
import { objectName } from './object-name';
import { operatorGroupConflict } from './operator-group-conflict';
import { operatorGroupMissing } from './operator-group-missing';
import { podSecurity } from './pod-security';
import { quantity } from './quantity';
import { schemaViolation } from './schema-violation';
import { selectorMismatch } from './selector-mismatch';
import { selectorVersion } from './selector-version';
import { toleration } from './toleration';
import { unknownField } from './unknown-field';
import { unservedVersion } from './unserved-version';
import { unwatchedResource } from './unwatched-resource';

/** The rules that need no vendor, under the headings of docs/rules.md. */
export const RULE_GROUPS: Readonly<Record<string, readonly Rule[]>> = {
  'Custom resources': [unservedVersion, schemaViolation, unknownField, celRule, celSkipped, misspeltKind],
  'Values that schemas leave open': [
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
};

export const CLUSTER_RULES: readonly Rule[] = Object.values(RULE_GROUPS).flat();
