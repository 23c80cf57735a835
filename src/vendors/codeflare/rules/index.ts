import { Rule } from '../../../check/rule';
import { appWrapperApi } from './app-wrapper-api';
import { appWrapperDisabled } from './app-wrapper-disabled';
import { configFile } from './config-file';
import { fieldTooNew } from './field-too-new';
import { kindRemoved } from './kind-removed';
import { mcadApiGroup } from './mcad-api-group';
import { missingSpec } from './missing-spec';
import { nameCollision } from './name-collision';
import { nameTooLong } from './name-too-long';
import { noEffect } from './no-effect';
import { nodeTargeting } from './node-targeting';
import { placeholderTag } from './placeholder-tag';
import { ResourceRule } from './resource-rule';
import { subscriptionNotHeld } from './subscription-not-held';
import { zeroReverted } from './zero-reverted';

export const RESOURCE_RULES: readonly ResourceRule[] = [
  kindRemoved,
  fieldTooNew,
  nodeTargeting,
  zeroReverted,
  placeholderTag,
  nameTooLong,
  mcadApiGroup,
  noEffect,
  missingSpec,
];

export const RULES: readonly Rule[] = [
  ...RESOURCE_RULES,
  nameCollision,
  subscriptionNotHeld,
  configFile,
  appWrapperApi,
  appWrapperDisabled,
];
