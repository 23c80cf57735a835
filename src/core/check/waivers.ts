import { KubeObject, Sourced } from '../kube/object';
import { getOwn, isRecord, Json } from '../util/json';
import { Finding } from './finding';

export const EVERY_RULE = '*';
const ANNOTATION_PREFIX = 'waive.cdk8s-operator-kit/';

/** The objects on which a waiver silences a finding. */
export function partiesTo({ at, related = [] }: Finding): Sourced<Json>[] {
  return [at, ...related];
}

export function isWaivedByAnnotation(finding: Finding): boolean {
  const key = ANNOTATION_PREFIX + finding.ruleId;
  return partiesTo(finding).some(({ object }) => getOwn(object?.metadata?.annotations, key) !== undefined);
}

export function annotateWaiver({ metadata }: KubeObject, ruleId: string, reason: string): void {
  metadata.annotations = {
    ...(isRecord(metadata.annotations) && metadata.annotations),
    [ANNOTATION_PREFIX + ruleId]: reason,
  };
}
