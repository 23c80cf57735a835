import { Rule } from '../../../check/rule';
import { injectedCsv, injectorList, twoInjectors } from './injector';
import {
  homeMissing,
  ignoredField,
  implicitDefault,
  memberName,
  noCleanUp,
  operatorElsewhere,
  operatorGroup,
  outsideHome,
} from './placement';
import { clusterRole, memberGrant, subjectNamespace, unusualVerbs, wildcard, workloadWatch } from './rights';
import {
  configmapWritten,
  labelOverlap,
  notRestarted,
  notSteered,
  sharedAccount,
  sharedConfigmap,
  unfitConfigmapName,
  watchVariable,
} from './steering';

export const RULES: readonly Rule[] = [
  outsideHome,
  operatorElsewhere,
  operatorGroup,
  memberName,
  homeMissing,
  implicitDefault,
  ignoredField,
  noCleanUp,
  unfitConfigmapName,
  sharedConfigmap,
  configmapWritten,
  labelOverlap,
  sharedAccount,
  notSteered,
  notRestarted,
  watchVariable,
  clusterRole,
  subjectNamespace,
  unusualVerbs,
  wildcard,
  memberGrant,
  workloadWatch,
  twoInjectors,
  injectedCsv,
  injectorList,
];
