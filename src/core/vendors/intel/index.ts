import { Vendor } from '../vendor';
import { DEVICES } from './devices';
import { images } from './images';
import { groupKindOfDevice, operands } from './plugins';
import { rules } from './rules';

export const intel: Vendor = {
  name: 'Intel',
  clusterScopedKinds: DEVICES.map(groupKindOfDevice),
  operands,
  images,
  rules,
  // Every synth loads this file, and only diff needs these.
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
  operandsAfter: (before, after) =>
    (require('./updated-operands') as typeof import('./updated-operands')).operandsAfter(before, after),
};
