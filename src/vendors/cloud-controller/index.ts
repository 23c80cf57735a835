import { Vendor } from '../vendor';

export const cloudController: Vendor = { name: 'Cloud controller managers' };
