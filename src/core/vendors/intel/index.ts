import { Vendor } from '../vendor';
import { DEVICES } from './devices';
import { images } from './images';
import { groupKindOfDevice, operands } from './plugins';
import { imageNotBuilt, imageOverridden, imageVariable } from './rules/images';
import { deviceNotServed, devicesFlag, serviceSelector } from './rules/operator';
import { field, noEffect, pluginsConflict, webhook } from './rules/plugins';

export const intel: Vendor = {
  name: 'Intel',
  clusterScopedKinds: DEVICES.map(groupKindOfDevice),
  operands,
  images,
  rules: [
    webhook,
    field,
    pluginsConflict,
    deviceNotServed,
    devicesFlag,
    imageVariable,
    imageOverridden,
    imageNotBuilt,
    noEffect,
    serviceSelector,
  ],
  // Every synth loads this file, and only diff needs these.
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
  operandsAfter: (before, after) =>
    (require('./updated-operands') as typeof import('./updated-operands')).operandsAfter(before, after),
};
