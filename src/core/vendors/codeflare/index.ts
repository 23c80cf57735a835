import { Vendor } from '../vendor';
import { operands } from './operands';
import { RAY_OPERANDS } from './releases';
import { API_GROUP, KINDS } from './resources';
import { RULES } from './rules';
import { upgradeEffects } from './upgrade';

const IMAGE_VARIABLES = Object.values(RAY_OPERANDS).map(({ variable }) => variable);

export const codeFlare: Vendor = {
  name: 'CodeFlare',
  images: {
    sites: Object.keys(KINDS).map((kind) => ({ apiGroup: API_GROUP, kind, path: '/spec/controllerImage' })),
    variable: (name) => (IMAGE_VARIABLES.includes(name) ? {} : undefined),
  },
  operands,
  rules: RULES,
  upgradeEffects,
};
