import { Vendor } from '../vendor';
import { SCOPE_KIND } from './names';

// Every synth loads this file, and few need the rest.
export const namespaceScope: Vendor = {
  name: 'NamespaceScope',
  concerns: (objects) => objects.ofKind(SCOPE_KIND).length > 0,
  get rules() {
    return (require('./rules') as typeof import('./rules')).RULES;
  },
  upgradeEffects: (before, after) => (require('./upgrade') as typeof import('./upgrade')).upgradeEffects(before, after),
};
