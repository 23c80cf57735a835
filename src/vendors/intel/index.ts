import { Vendor } from '../vendor';
import { DEVICES } from './devices';
import { images } from './images';
import { groupKindOfDevice, operands } from './plugins';
import { rules } from './rules';
import { upgradeEffects } from './upgrade';

export const intel: Vendor = {
  name: 'Intel',
  clusterScopedKinds: DEVICES.map(groupKindOfDevice),
  operands,
  images,
  rules,
  upgradeEffects,
};
