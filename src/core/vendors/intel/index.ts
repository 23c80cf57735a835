import { Vendor } from '../vendor';
import { DEVICES } from './devices';
import { images } from './images';
import { installationsIn } from './installation';
import { groupKindOfDevice, operands, pluginsIn } from './plugins';

export const intel: Vendor = {
  name: 'Intel',
  clusterScopedKinds: DEVICES.map(groupKindOfDevice),
  operands,
  images,
  concerns: (objects) => installationsIn(objects).length > 0 || pluginsIn(objects).length > 0,
  // Every synth loads this file, and few need these.
  get rules() {
    return (require('./rules') as typeof import('./rules')).RULES;
  },
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
  operandsAfter: (before, after) =>
    (require('./updated-operands') as typeof import('./updated-operands')).operandsAfter(before, after),
};
