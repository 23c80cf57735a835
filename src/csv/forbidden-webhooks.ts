import { JsonObject } from '../manifest/object';
import { OLM_GROUP } from '../manifest/olm';

const GROUPS: readonly unknown[] = ['*', OLM_GROUP];
const ADMISSION_RESOURCES = /^(\*|(mutating|validating)webhookconfigurations?)$/i;

/** What a webhook's rule covers that OLM lets no webhook intercept, for a message. */
export function forbiddenTargetOf({ apiGroups, resources }: JsonObject): string | undefined {
  const groups = [apiGroups].flat();
  const group = groups.find((name) => GROUPS.includes(name));
  if (group) return `the API group "${group}"`;
  const coversWebhooks =
    groups.includes('admissionregistration.k8s.io') &&
    [resources].flat().some((name) => ADMISSION_RESOURCES.test(name));
  return coversWebhooks ? 'webhook configurations' : undefined;
}
