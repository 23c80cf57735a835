import { Rule } from '../../../check/rule';
import { clusterRole } from './cluster-role';
import { unfitConfigmapName } from './configmap-name';
import { configmapWritten } from './configmap-written';
import { memberGrant } from './grant';
import { homeMissing } from './home-missing';
import { ignoredField } from './ignored-field';
import { implicitDefault } from './implicit-default';
import { injectedCsv } from './injected-csv';
import { injectorList } from './injector-list';
import { labelOverlap } from './label-overlap';
import { memberName } from './member-name';
import { noCleanUp } from './no-clean-up';
import { notRestarted } from './not-restarted';
import { notSteered } from './not-steered';
import { operatorElsewhere } from './operator-elsewhere';
import { operatorGroup } from './operator-group';
import { outsideHome } from './outside-home';
import { sharedAccount } from './shared-account';
import { sharedConfigmap } from './shared-configmap';
import { subjectNamespace } from './subject-namespace';
import { twoInjectors } from './two-injectors';
import { unusualVerbs } from './unusual-verbs';
import { watchVariable } from './watch-variable';
import { wildcard } from './wildcard';
import { workloadWatch } from './workload-watch';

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
