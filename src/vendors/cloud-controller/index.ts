import { Vendor } from '../vendor';
import { upgradeEffects } from './upgrade';

export const cloudController: Vendor = { name: 'Cloud controller managers', upgradeEffects };
