import { Vendor } from '../vendor';

export const namespaceScope: Vendor = { name: 'NamespaceScope' };
