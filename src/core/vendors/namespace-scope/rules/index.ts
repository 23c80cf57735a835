import { Rule } from '../../../check/rule';
import * as injector from './injector';
import * as placement from './placement';
import * as rights from './rights';
import * as steering from './steering';

export const RULES: readonly Rule[] = [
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
];
