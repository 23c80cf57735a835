import { Vendor } from '../vendor';

export const cloudController: Vendor = {
  name: 'Cloud controller managers',
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
};
