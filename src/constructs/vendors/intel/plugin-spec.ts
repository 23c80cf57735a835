import { addNodePool } from '../../../core/kube/pods';
import { NodePool } from '../../../core/kube/taints';
import { InputError, propError } from '../../../core/util/errors';
import { getOwn, JsonObject } from '../../../core/util/json';
import {
  allFieldsOf,
  DEFAULT_NODE_SELECTOR,
  Device,
  ImageSlot,
  imageSlotsOf,
} from '../../../core/vendors/intel/devices';
import { TOLERATIONS_FIELD } from '../../../core/vendors/intel/fields';
import { covers, describeSpan, has, Release } from '../../../core/vendors/intel/releases';
import { schemaFaults, SpecFault } from '../../../core/vendors/intel/spec-faults';
import { describeAcceptedImages, imageRefusal, settingFaults } from '../../../core/vendors/intel/webhook';
import { tolerations } from '../../device-plugin/readers';
import * as read from '../../props/read';

/** A plugin's props, as the release takes them. */
export interface PluginSpec {
  /** Every field but the images. */
  readonly settings: JsonObject;
  /** For each image field in use, the user's image, or undefined for the default. */
  readonly images: ReadonlyMap<string, string | undefined>;
}

/** For a prop that is checked against the release, once that is known. */
export const asItIs: read.PropReader = (_where, _prop, value) => value;

const pciId = read.matching(/./, 'Give a PCI device id as text, such as "0x56a0".');

/** What is checked beyond the field table, which holds the rest to the release. */
const FIELD_READERS: Record<string, read.PropReader> = {
  image: read.image,
  initImage: read.image,
  nodeSelector: read.labels,
  tolerations,
  provisioningConfig: read.objectName,
  allowIDs: read.listOf(pciId),
  denyIDs: read.listOf(pciId),
};

/** A reader for each prop that `pluginSpecOf` takes. */
export function specReadersOf(device: Device): Record<string, read.PropReader> {
  const readers = allFieldsOf(device).map(({ name }) => [name, FIELD_READERS[name] ?? asItIs]);
  return { ...Object.fromEntries(readers), ...(device.initImage && { initContainer: read.flag }) };
}

/** Turns the props that are fields of upstream's spec into that spec. Throws what the CRD or webhook would refuse. */
export function pluginSpecOf(
  where: string,
  device: Device,
  release: Release,
  props: JsonObject,
  hasOperator: boolean,
): PluginSpec {
  const { initContainer, image, initImage, ...settings } = props;
  const refuse = ([fault]: SpecFault[]): void => {
    if (!fault) return;
    const [name, index] = fault.path;
    const [prop, value] = index === undefined ? [`${name}`, props[name]] : [`${name}[${index}]`, fault.value];
    throw propError(where, prop, value, `${fault.message} ${fault.fix}`);
  };
  for (const { name, type } of allFieldsOf(device)) {
    if (type === 'idList') settings[name] = settings[name]?.join(',') || undefined;
  }
  refuse(schemaFaults(device, release, settings));
  const images = new Map([['image', image]]);
  if (runsInitContainer(where, device, initContainer, initImage)) images.set('initImage', initImage);
  for (const slot of imageSlotsOf(device, release)) {
    checkImage(where, slot, release, images.get(slot.field), hasOperator);
  }
  refuse(settingFaults(device, release, { ...settings, initImage: images.has('initImage') }));
  return { settings, images };
}

function runsInitContainer(where: string, device: Device, wanted: boolean | undefined, initImage: unknown): boolean {
  const isImplied = initImage !== undefined || Boolean(device.alwaysHasInit);
  if (wanted !== false || !isImplied) return wanted ?? isImplied;
  const reason = device.alwaysHasInit ? `${device.kind} always has its init container` : 'initImage asks for one';
  throw propError(where, 'initContainer', wanted, `${reason}. Remove initContainer.`);
}

/** Either name of an init image will do: the construct writes the one that each reader needs. */
function checkImage(
  where: string,
  slot: ImageSlot,
  release: Release,
  image: string | undefined,
  hasOperator: boolean,
): void {
  if (image === undefined || !imageRefusal(slot, release, image)) return;
  const refusal = imageRefusal({ ...slot, demandedName: slot.builtName }, release, image);
  if (!refusal) return;
  const cause = `The webhook of ${release.version} refuses ${refusal}${hasOperator ? '' : ', and a DaemonSet takes only what the custom resource takes'}.`;
  const canOverride = !hasOperator || has(release, 'imageVariables');
  const override = ` To run this one, give an ImagePolicy overrides: { 'intel/${slot.builtName}': '${image}' }.`;
  const fix = `Use ${describeAcceptedImages(slot.builtName, release)}.${canOverride ? override : ''}`;
  throw propError(where, slot.field, image, `${cause} ${fix}`);
}

/** The settings with a pool's labels and tolerations. Labels keep the default selector, which a raw one replaces. */
export function withNodePool(where: string, release: Release, given: JsonObject, pool: NodePool): JsonObject {
  if (pool.taints.length > 0 && !covers(TOLERATIONS_FIELD, release)) {
    throw new InputError(
      `${where}: nodes has taints, and plugins have no tolerations in ${release.version}. Use release ${describeSpan(TOLERATIONS_FIELD)}, or nodes without taints.`,
    );
  }
  for (const [key, value] of Object.entries(pool.labels)) {
    const raw = getOwn(given.nodeSelector, key);
    if (raw === undefined || raw === value) continue;
    throw propError(
      where,
      `nodeSelector.${key}`,
      raw,
      `nodes gives this label the value "${value}". Remove one of the two.`,
    );
  }
  const settings = { ...given };
  const hasOwnSelector = Object.keys(given.nodeSelector ?? {}).length > 0;
  if (!hasOwnSelector && Object.keys(pool.labels).length > 0) settings.nodeSelector = DEFAULT_NODE_SELECTOR;
  addNodePool(settings, pool);
  return settings;
}
