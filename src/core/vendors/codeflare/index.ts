import { Vendor } from '../vendor';
import { operands } from './operands';
import { RAY_OPERANDS } from './releases';
import { API_GROUP, KINDS } from './resources';
import * as operator from './rules/operator';
import * as resources from './rules/resources';
import { upgradeEffects } from './upgrade';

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

const IMAGE_VARIABLES = Object.values(RAY_OPERANDS).map(({ variable }) => variable);

export const codeFlare: Vendor = {
  name: 'CodeFlare',
  images: {
    sites: Object.keys(KINDS).map((kind) => ({ apiGroup: API_GROUP, kind, path: '/spec/controllerImage' })),
    variable: (name) => (IMAGE_VARIABLES.includes(name) ? {} : undefined),
  },
  operands,
  rules: [
    ...RESOURCE_RULES,
    resources.nameCollision,
    operator.subscriptionNotHeld,
    operator.configFile,
    operator.appWrapperApi,
    operator.appWrapperDisabled,
  ],
  upgradeEffects,
};
