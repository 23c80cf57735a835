import { Problem, Rule } from '../../../check/rule';
import { describeObject } from '../../../manifest/object';
import { heldCsvOf } from '../../../manifest/olm';
import { findSubscription } from '../installation';
import { LAST_WITH_RESOURCES, PACKAGE } from '../releases';
import { resourcesIn } from '../resources';

export const subscriptionNotHeld: Rule = {
  id: 'codeflare-subscription-not-held',
  // A private catalog may end at a release that still has the kinds.
  severity: 'warning',
  summary:
    'A Subscription to CodeFlare that follows its channel, and so moves to a release without MCAD and InstaScale.',
  *check({ objects }): Iterable<Problem> {
    const [resource] = resourcesIn(objects);
    const at = resource && findSubscription(objects);
    if (!at || heldCsvOf(at.object)) return;
    yield {
      at,
      message: `OLM will move to the head of the channel, where nothing runs ${describeObject(resource.object)}.`,
      fix: `Set installPlanApproval to Manual and startingCSV to ${PACKAGE}.v${LAST_WITH_RESOURCES}.`,
    };
  },
};
