import { Vendor } from '../vendor';

export const codeFlare: Vendor = { name: 'CodeFlare' };
