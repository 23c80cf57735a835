import { JsonObject } from '../../util/json';
import { Device, DeviceName, fieldsOf, ImageSlot, imageSlotsOf, publishedImage } from './devices';
import { isSameImage, reconciledImage, standInFor, variableOf } from './image-variables';
import { isOlder, versionInTag } from './names';
import { has, Release, rowsOf } from './releases';
import { SpecFault } from './spec-faults';

const PCI_ID = /^0x[0-9a-f]{4}$/;
const PROVISIONED_QAT_DRIVERS = ['4xxxvf', '420xxvf'];

type KindRule = (spec: JsonObject, release: Release, device: Device) => Iterable<SpecFault>;

const KIND_RULES: Partial<Record<DeviceName, readonly KindRule[]>> = {
  gpu: [gpuSharing, gpuIds],
  qat: [configNeedsInit, configNeedsQatDriver],
  dsa: [configNeedsInit],
  iaa: [configNeedsInit],
};

/** The spec as the mutating webhook leaves it. */
export function withDefaultImages(device: Device, release: Release, spec: JsonObject): JsonObject {
  const unset = imageSlotsOf(device, release).filter(({ field, isDefaulted }) => isDefaulted && !spec[field]);
  return {
    ...spec,
    ...Object.fromEntries(unset.map((slot) => [slot.field, publishedImage(slot, release.minVersion)])),
  };
}

/** What the validating webhook refuses in a well-formed spec. */
export function webhookFaults(device: Device, release: Release, spec: JsonObject): SpecFault[] {
  const defaulted = withDefaultImages(device, release, spec);
  const ofImages = imageSlotsOf(device, release).flatMap((slot) => imageFaults(slot, release, defaulted[slot.field]));
  return [...ofImages, ...settingFaults(device, release, spec)];
}

/** As `webhookFaults`, leaving the names and tags of images aside. */
export function settingFaults(device: Device, release: Release, spec: JsonObject): SpecFault[] {
  return (KIND_RULES[device.name] ?? []).flatMap((rule) => [...rule(spec, release, device)]);
}

/** What a custom resource says so that `image` runs, given that the slot's variable holds it. */
export function writtenImage(slot: ImageSlot, release: Release, image: string): string {
  const staysAsItIs = !imageRefusal(slot, release, image) && reconciledImage(image, release, new Map()) === image;
  return staysAsItIs ? image : standInFor(slot, release, image);
}

/** Whether a custom resource says `said` only because it cannot say `image`, which its variable holds. */
export function standsInFor(slot: ImageSlot, release: Release, said: string, image: string): boolean {
  const written = writtenImage(slot, release, image);
  return written !== image && [written, standInFor(slot, release, '')].some((name) => isSameImage(name, said));
}

/** Why the webhook refuses an image, as the end of a sentence. */
export function imageRefusal(slot: ImageSlot, release: Release, image: string): string | undefined {
  const { demandedName, isChecked } = slot;
  if (!isChecked || /^(.*)@sha256:[0-9a-f]{64}$/.exec(image)?.[1].endsWith(demandedName)) return undefined;
  const [, name, tag, digest] = /([^/:@]*)(?::([^/@]*))?(@[^/]*)?$/.exec(image)!;
  if (name !== demandedName) return `an image that is not named ${demandedName}`;
  if (digest) return tag === undefined ? 'a digest that is not sha256 in lower case' : 'a tag together with a digest';
  const version = versionInTag(tag ?? '');
  if (version === undefined) return 'an image whose tag is not a version of three numbers';
  return isOlder(version, release.minVersion) ? `a version before ${release.minVersion}` : undefined;
}

/** For messages: the images that a slot takes. */
export function describeAcceptedImages(name: string, release: Release): string {
  return `${name}:<${release.minVersion} or later> or ${name}@sha256:<digest>, from any registry`;
}

function imageFaults(slot: ImageSlot, release: Release, image: string | undefined): SpecFault[] {
  if (!image && !slot.isRequired) return [];
  const refusal = image ? imageRefusal(slot, release, image) : `a resource with no ${slot.field}`;
  if (!refusal) return [];
  const { builtName, demandedName } = slot;
  const defect =
    builtName === demandedName
      ? ''
      : ` Intel builds it as ${builtName}, so the operator's ${variableOf(slot)} must hold the real image, as IntelOperator arranges.`;
  return [fault(release, slot.field, image, refusal, `Use ${describeAcceptedImages(demandedName, release)}.${defect}`)];
}

function fault(release: Release, field: string, value: unknown, refusal: string, fix: string): SpecFault {
  return { path: [field], value, message: `The webhook of ${release.version} refuses ${refusal}.`, fix };
}

function* gpuSharing(spec: JsonObject, release: Release): Iterable<SpecFault> {
  const { sharedDevNum, preferredAllocationPolicy: policy, resourceManager } = spec;
  const isRefused = has(release, 'gpuPolicyNeedsSharing')
    ? (sharedDevNum ?? 1) === 1 && (policy ?? 'none') !== 'none'
    : sharedDevNum === 1 && policy !== 'none';
  if (isRefused && policy) {
    const fix = 'Set sharedDevNum to 2 or more, or use the policy none.';
    yield fault(release, 'preferredAllocationPolicy', policy, 'this policy for GPUs that are not shared', fix);
  } else if (isRefused) {
    const fix = 'Remove sharedDevNum, since 1 is the default, or set preferredAllocationPolicy to none.';
    yield fault(release, 'sharedDevNum', sharedDevNum, 'a count of 1 with no policy', fix);
  }
  if (resourceManager && sharedDevNum === 1) {
    yield fault(release, 'resourceManager', true, 'it for GPUs that are not shared', 'Set sharedDevNum to 2 or more.');
  }
}

function* gpuIds(spec: JsonObject, release: Release): Iterable<SpecFault> {
  for (const field of ['allowIDs', 'denyIDs'].filter((name) => spec[name])) {
    const malformed = (spec[field] as string).split(',').find((id) => !PCI_ID.test(id));
    if (malformed === undefined) continue;
    const fix = 'Write each id as 0x and four lower-case hex digits, such as 0x56a0, with no spaces.';
    yield fault(release, field, spec[field], `the id "${malformed}"`, fix);
  }
  if (spec.allowIDs && spec.denyIDs) {
    yield fault(release, 'denyIDs', spec.denyIDs, 'it together with allowIDs', 'Keep one of the two.');
  }
}

function* configNeedsInit({ provisioningConfig, initImage }: JsonObject, release: Release): Iterable<SpecFault> {
  if (!provisioningConfig || initImage) return;
  const fix = 'Set initImage, or on a construct initContainer: true.';
  yield fault(release, 'provisioningConfig', provisioningConfig, 'it without the init container that reads it', fix);
}

function* configNeedsQatDriver(spec: JsonObject, release: Release, device: Device): Iterable<SpecFault> {
  const { choices = [] } = fieldsOf(device, release).find(({ name }) => name === 'kernelVfDrivers')!;
  const drivers = rowsOf(choices, release)
    .map(({ value }) => value)
    .filter((driver) => PROVISIONED_QAT_DRIVERS.includes(driver));
  if (!spec.provisioningConfig || drivers.some((driver) => spec.kernelVfDrivers?.includes(driver))) return;
  const fix = `List ${drivers.join(' or ')} in kernelVfDrivers.`;
  yield fault(release, 'provisioningConfig', spec.provisioningConfig, 'it for these device families', fix);
}
