import { Vendor } from '../vendor';
import * as injector from './rules/injector';
import * as placement from './rules/placement';
import * as rights from './rules/rights';
import * as steering from './rules/steering';
import { upgradeEffects } from './upgrade';

export const namespaceScope: Vendor = {
  name: 'NamespaceScope',
  rules: [
    placement.outsideHome,
    placement.operatorElsewhere,
    placement.operatorGroup,
    placement.memberName,
    placement.homeMissing,
    placement.implicitDefault,
    placement.ignoredField,
    placement.noCleanUp,
    steering.unfitConfigmapName,
    steering.sharedConfigmap,
    steering.configmapWritten,
    steering.labelOverlap,
    steering.sharedAccount,
    steering.notSteered,
    steering.notRestarted,
    steering.watchVariable,
    rights.clusterRole,
    rights.subjectNamespace,
    rights.unusualVerbs,
    rights.wildcard,
    rights.memberGrant,
    rights.workloadWatch,
    injector.twoInjectors,
    injector.injectedCsv,
    injector.injectorList,
  ],
  upgradeEffects,
};
