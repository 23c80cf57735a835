import { groupKindOf, KubeObject } from '../../kube/object';
import { isCsv } from '../../kube/olm';
import { podTemplatesOf } from '../../kube/pods';
import { parseQuantity } from '../../kube/quantity';
import { isBuiltIn, isCrd } from '../../kube/scope';
import { deepEqual, getOwn, isRecord, Json } from '../../util/json';
import { isOurs, Spot } from './managed-fields';

/** The server records only the name that a client gives, so the name is all that tells a person from a program. */
const PERSONS_TOOL = /^(kubectl|oc$|k9s|curl|Mozilla|dashboard|headlamp|(open|free)?lens|node-fetch|rancher$)/i;
const DELIVERY_TOOL =
  /^(helm|argocd|kustomize-controller|terraform|pulumi|kapp|before-first-apply|kubectl-(create|run|expose))/i;
const CONTROLLER = /operator|controller|manager|inject|reconcil|webhook|^(olm|catalog|kubelet|kube-.*)$/i;

export type Writer = 'person' | 'delivery' | 'controller' | 'unknown';

export function writerOf(manager: string): Writer {
  if (DELIVERY_TOOL.test(manager)) return 'delivery';
  if (PERSONS_TOOL.test(manager)) return 'person';
  return CONTROLLER.test(manager) ? 'controller' : 'unknown';
}

/** Programs seldom write to the pods of a workload that is not theirs, so there an unknown name counts as a person's. */
export function isInPodSpec(object: KubeObject, trail: readonly string[]): boolean {
  return podTemplatesOf(object).some(({ path }) =>
    [...path.filter((step) => typeof step === 'string'), 'spec'].every((step, depth) => trail[depth] === step),
  );
}

/** Whether a program wrote the live value in answer to the wanted one, and will do so again after an apply. */
export function isWriteBack(object: KubeObject, { trail, live, next, owner, isInsideWhole, isLeaf }: Spot): boolean {
  if (!owner || isOurs(owner)) return false;
  const writer = writerOf(owner.manager);
  if (trail.at(-1) === 'caBundle') return writer === 'controller' || !holdsCertificate(next);
  if (isSameInGo(live, next) && (isInsideWhole || writer === 'controller' || writer === 'unknown')) return true;
  if (writer !== 'controller' && (writer !== 'unknown' || isInPodSpec(object, trail))) return false;
  if (owner.manager === 'olm' && (trail[1] === 'conversion' || trail[2]?.startsWith('olm.'))) return true;
  // The manifest leaves the field for the program to fill in.
  return isLeaf && !isInsideWhole && [undefined, null, '', [], {}].some((blank) => deepEqual(next, blank));
}

/**
 * Whether a program has added to a list that is replaced as a whole. The record cannot tell that from something that
 * the input has dropped since. OLM adds nothing to a CSV, and nothing adds to a CRD's versions.
 */
export function isExtended(object: KubeObject, { live, next, owner, isInsideWhole }: Spot): boolean {
  if (!owner || isOurs(owner) || isInsideWhole || isCsv(object) || isCrd(object)) return false;
  const writer = writerOf(owner.manager);
  const isProgram = writer === 'controller' || (writer === 'unknown' && !isBuiltIn(object));
  const isExpected = !isBuiltIn(object) || /^ServiceAccount$|WebhookConfiguration/.test(groupKindOf(object));
  return isProgram && isExpected && Array.isArray(next) && includes(live, next);
}

function includes(whole: Json, part: Json): boolean {
  if (Array.isArray(whole) && Array.isArray(part)) {
    return part.every((item) => whole.some((other) => includes(other, item)));
  }
  if (!isRecord(whole) || !isRecord(part)) return deepEqual(whole, part) || isSameInGo(whole, part);
  return Object.entries(part).every(([name, field]) => includes(getOwn(whole, name), field));
}

function holdsCertificate(caBundle: Json): boolean {
  return typeof caBundle === 'string' && Buffer.from(caBundle, 'base64').includes('-----BEGIN');
}

/** Go's types add and drop zero values, and respell quantities and durations. */
export function isSameInGo(left: Json, right: Json): boolean {
  if (isZero(left) && isZero(right)) return left == null || right == null;
  if (typeof left === 'object' || typeof right === 'object') return false;
  const measures = [(value: Json) => parseQuantity(value)?.nanos, secondsIn];
  return measures.some((measure) => measure(left) !== undefined && measure(left) === measure(right));
}

export function isZero(value: Json): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.values(value).every(isZero) : !value;
}

const SECONDS_IN: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 0.001 };

function secondsIn(value: Json): number | undefined {
  if (typeof value !== 'string' || !/^(\d+(\.\d+)?(ms|h|m|s))+$/.test(value)) return undefined;
  return [...value.matchAll(/([\d.]+)(ms|h|m|s)/g)].reduce((sum, [, n, unit]) => sum + Number(n) * SECONDS_IN[unit], 0);
}
