import { Rule } from '../../../check/rule';
import { appWrapperApi, appWrapperDisabled, configFile, subscriptionNotHeld } from './operator';
import {
  fieldTooNew,
  kindRemoved,
  mcadApiGroup,
  missingSpec,
  nameCollision,
  nameTooLong,
  nodeTargeting,
  noEffect,
  placeholderTag,
  ResourceRule,
  zeroReverted,
} from './resources';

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
