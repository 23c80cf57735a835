import { Rule } from '../../../check/rule';
import * as operator from './operator';
import * as resources from './resources';

export const RESOURCE_RULES: readonly resources.ResourceRule[] = [
  resources.kindRemoved,
  resources.fieldTooNew,
  resources.nodeTargeting,
  resources.zeroReverted,
  resources.placeholderTag,
  resources.nameTooLong,
  resources.mcadApiGroup,
  resources.noEffect,
  resources.missingSpec,
];

export const RULES: readonly Rule[] = [
  ...RESOURCE_RULES,
  resources.nameCollision,
  operator.subscriptionNotHeld,
  operator.configFile,
  operator.appWrapperApi,
  operator.appWrapperDisabled,
];
