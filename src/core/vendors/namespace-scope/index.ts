import { Vendor } from '../vendor';
import { RULES } from './rules';
import { upgradeEffects } from './upgrade';

export const namespaceScope: Vendor = { name: 'NamespaceScope', rules: RULES, upgradeEffects };
