import { KubeObject } from './object';

const HOOK = 'helm.sh/hook';
/** Helm never installs an object for these. The last two are Helm 2's spellings of `test`. */
const NEVER_INSTALLED = /^((pre|post)-(delete|rollback)|test(-success|-failure)?)$/;

/** The events at which Helm runs an object, such as `pre-install`. An ordinary object has none. */
export function hookEventsOf(object: KubeObject): string[] {
  return listIn(object, HOOK);
}

/** Whether an object is a hook for deletions, rollbacks and tests alone. Installing one can destroy data. */
export function isNeverInstalled(object: KubeObject): boolean {
  const events = hookEventsOf(object);
  return events.length > 0 && events.every((event) => NEVER_INSTALLED.test(event));
}

/** Lighter hooks run first. Helm takes a weight that it cannot read as 0. */
export function hookWeightOf(object: KubeObject): number {
  const weight = String(object.metadata.annotations?.[`${HOOK}-weight`]);
  return /^[-+]?\d+$/.test(weight) ? Number(weight) : 0;
}

/** When Helm deletes a hook: `before-hook-creation`, which is the default, `hook-succeeded` or `hook-failed`. */
export function hookDeletePoliciesOf(object: KubeObject): string[] {
  const policies = listIn(object, `${HOOK}-delete-policy`);
  return policies.length > 0 ? policies : ['before-hook-creation'];
}

function listIn(object: KubeObject, annotation: string): string[] {
  const value: unknown = object.metadata.annotations?.[annotation];
  return typeof value === 'string' ? (value.toLowerCase().match(/[^\s,]+/g) ?? []) : [];
}
