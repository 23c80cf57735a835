import { Vendor } from '../vendor';
import { configMapsIn } from './config';
import { RAY_OPERANDS } from './releases';
import { API_GROUP, appWrappersIn, KINDS, resourcesIn } from './resources';

const IMAGE_VARIABLES = Object.values(RAY_OPERANDS).map(({ variable }) => variable);

export const codeFlare: Vendor = {
  name: 'CodeFlare',
  images: {
    sites: Object.keys(KINDS).map((kind) => ({ apiGroup: API_GROUP, kind, path: '/spec/controllerImage' })),
    variable: (name) => (IMAGE_VARIABLES.includes(name) ? {} : undefined),
  },
  concerns: (objects) => [resourcesIn, configMapsIn, appWrappersIn].some((find) => find(objects).length > 0),
  // Every synth loads this file, and few need these.
  get rules() {
    return (require('./rules') as typeof import('./rules')).RULES;
  },
  operands: (objects) =>
    resourcesIn(objects).length > 0 ? (require('./operands') as typeof import('./operands')).operands(objects) : [],
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
};
