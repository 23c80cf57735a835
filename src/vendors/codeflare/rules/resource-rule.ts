import { Problem, Rule } from '../../../check/rule';
import { findInstallation } from '../installation';
import { Release } from '../releases';
import { Resource, resourcesIn } from '../resources';

export type Fault = Omit<Problem, 'at'>;

/** A rule that needs only one MCAD or InstaScale, so that a construct can run it at the call too. */
export interface ResourceRule extends Rule {
  /** @param release the operator's, where it is known */
  faultsOf(resource: Resource, release: Release | undefined): Iterable<Fault>;
}

export function resourceRule(rule: Omit<ResourceRule, 'check'>): ResourceRule {
  return {
    ...rule,
    *check({ objects }) {
      const resources = resourcesIn(objects);
      const release = resources.length > 0 ? findInstallation(objects)?.release : undefined;
      for (const at of resources) {
        for (const fault of rule.faultsOf(at.object, release)) yield { ...fault, at };
      }
    },
  };
}
