import { Vendor } from '../vendor';

export const intel: Vendor = { name: 'Intel' };
