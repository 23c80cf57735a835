import { has, Release } from './releases';

export const PACKAGE_NAME = 'intel-device-plugins-operator';
export const OPERATOR_IMAGE_NAME = 'intel-deviceplugin-operator';
export const OPERATOR_CONTAINER = 'manager';
export const UPSTREAM_NAMESPACE = 'inteldeviceplugins-system';
export const NAMESPACE_VARIABLE = 'DEVICEPLUGIN_NAMESPACE';
export const PULL_SECRET_VARIABLE = 'DEVICEPLUGIN_SECRET';

/** On the operator's Deployment: `0.36.0`, or `0.37.0 based on 0.36.0`. It outlasts any change to the image. */
export const RELEASE_ANNOTATION = 'cdk8s-operator-kit/intel-release';

/** The name of one of the operator's objects. */
export function prefixed(release: Release, name: string): string {
  return `${has(release, 'hyphenatedNames') ? 'intel-deviceplugins' : 'inteldeviceplugins'}-${name}`;
}
