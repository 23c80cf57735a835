import { getOwn } from '../../../util/json';
import { TypeRule, TypeRules } from '../place';
import { ACCESS } from './access';
import { ADMISSION } from './admission';
import { CAPACITY } from './capacity';
import { CONFIGURATION } from './configuration';
import { CONTAINERS } from './containers';
import { DEVICES } from './devices';
import { METADATA } from './metadata';
import { NETWORKING } from './networking';
import { PODS } from './pods';
import { SECURITY } from './security';
import { SERVICES } from './services';
import { STORAGE } from './storage';
import { VOLUMES } from './volumes';
import { WORKLOADS } from './workloads';

const RULES: TypeRules = {
  ...METADATA,
  ...CONTAINERS,
  ...SECURITY,
  ...VOLUMES,
  ...PODS,
  ...WORKLOADS,
  ...SERVICES,
  ...NETWORKING,
  ...ACCESS,
  ...CONFIGURATION,
  ...STORAGE,
  ...CAPACITY,
  ...DEVICES,
  ...ADMISSION,
};

export const TYPES_WITH_RULES: readonly string[] = Object.keys(RULES);

/** One rule serves a type's stable and beta versions. Alpha versions change shape, so only their fields are checked. */
export function ruleOfType(type: string): TypeRule | undefined {
  const [name, version = ''] = type.split('/');
  return version.includes('alpha') ? undefined : getOwn(RULES, name);
}
