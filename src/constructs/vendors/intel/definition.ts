import { propError } from '../../../core/util/errors';
import { JsonObject } from '../../../core/util/json';
import { FPGA_GROUP } from '../../../core/vendors/intel/crds';
import {
  API_VERSION,
  Device,
  deviceNamed,
  devicesOf,
  imageSlotsOf,
  publishedImage,
} from '../../../core/vendors/intel/devices';
import { standInFor, variableOf } from '../../../core/vendors/intel/image-variables';
import { PACKAGE_NAME } from '../../../core/vendors/intel/names';
import { OperatorInput, operatorObjectsOf } from '../../../core/vendors/intel/operator-objects';
import { covers, describeSpan, has, previousVersion, Release } from '../../../core/vendors/intel/releases';
import { InstallMode, OperatorDefinition } from '../../operator';

/** The devices that the prop `devices` names, in its order. Undefined stands for all. */
export function resolveDevices(where: string, names: unknown, release: Release): Device[] | undefined {
  if (names == null) return undefined;
  const known = devicesOf(release).map(({ name }) => name);
  if (!Array.isArray(names) || names.length === 0) {
    throw propError(
      where,
      'devices',
      names,
      `List one or more of ${known.join(', ')}, or leave it out for all of them.`,
    );
  }
  const devices = names.map((name, index) => {
    const device = deviceNamed(name);
    if (device && covers(device, release)) return device;
    const fix = `Use one of ${known.join(', ')}${device ? `, or release ${describeSpan(device)}` : ''}.`;
    throw propError(where, `devices[${index}]`, name, fix);
  });
  // The operator exits when a device is named twice.
  return [...new Set(devices)];
}

export function definitionOf(input: OperatorInput): OperatorDefinition {
  const { release, devices = devicesOf(release) } = input;
  const previous = previousVersion(release);
  return OperatorDefinition._fromObjects(operatorObjectsOf(input), {
    name: PACKAGE_NAME,
    version: release.version,
    replaces: previous && `${PACKAGE_NAME}.v${previous}`,
    ...pluginImagesOf(devices, release),
    installModes: [InstallMode.ALL_NAMESPACES],
    minKubeVersion: '1.21.0',
    displayName: 'Intel Device Plugins Operator',
    description: `Runs the plugins that let pods request Intel devices: ${devices.map(({ title }) => title).join(', ')}.`,
    provider: { name: 'Intel Corporation' },
    categories: ['Drivers and plugins'],
    keywords: devices.map(({ name }) => name),
    links: [{ name: 'Source', url: 'https://github.com/intel/intel-device-plugins-for-kubernetes' }],
    examples: devices.flatMap((device) => examplesOf(device, release)),
  });
}

/** Each image in its variable. Before there were variables, the images can only be listed for mirroring. */
function pluginImagesOf(devices: readonly Device[], release: Release): JsonObject {
  const slots = devices.flatMap((device) => imageSlotsOf(device, release));
  const images = Object.fromEntries(slots.map((slot) => [slot.builtName, publishedImage(slot, release.version)]));
  if (!has(release, 'imageVariables')) return { relatedImages: images };
  return { operands: images, operandEnv: Object.fromEntries(slots.map((slot) => [slot.builtName, variableOf(slot)])) };
}

/** The least that the webhook takes. Images are left to the `*_SHA` variables. */
function examplesOf(device: Device, release: Release): JsonObject[] {
  const undefaulted = imageSlotsOf(device, release).filter(({ isRequired, isDefaulted }) => isRequired && !isDefaulted);
  const spec = Object.fromEntries(undefaulted.map((slot) => [slot.field, standInFor(slot, release, '')]));
  const plugin = { apiVersion: API_VERSION, kind: device.kind, metadata: { name: device.name }, spec };
  if (device.name !== 'fpga') return [plugin];
  const mapping = { apiVersion: `${FPGA_GROUP}/v2`, metadata: { name: 'example' } };
  const id = '0'.repeat(32);
  return [
    plugin,
    { ...mapping, kind: 'AcceleratorFunction', spec: { afuId: id, interfaceId: id, mode: 'af' } },
    { ...mapping, kind: 'FpgaRegion', spec: { interfaceId: id } },
  ];
}
