import { Labels } from '../../kube/object';
import { has, Release } from './releases';

export const PACKAGE_NAME = 'intel-device-plugins-operator';
export const OPERATOR_IMAGE_NAME = 'intel-deviceplugin-operator';
export const OPERATOR_CONTAINER = 'manager';
export const UPSTREAM_NAMESPACE = 'inteldeviceplugins-system';
export const NAMESPACE_VARIABLE = 'DEVICEPLUGIN_NAMESPACE';
export const PULL_SECRET_VARIABLE = 'DEVICEPLUGIN_SECRET';
export const GPU_MANAGER_ACCOUNT = 'gpu-manager-sa';

/** Many operators give their pods this label. */
export const COMMON_LABEL: Labels = { 'control-plane': 'controller-manager' };
export const OWN_LABELS: Labels = { ...COMMON_LABEL, manager: OPERATOR_IMAGE_NAME };

/** On the operator's Deployment: `0.36.0`, or `0.37.0 based on 0.36.0`. It outlasts any change to the image. */
export const RELEASE_ANNOTATION = 'cdk8s-operator-kit/intel-release';

/** The name of one of the operator's objects. */
export function prefixed(release: Release, name: string): string {
  return `${has(release, 'hyphenatedNames') ? 'intel-deviceplugins' : 'inteldeviceplugins'}-${name}`;
}

/** The selector of the operator's Deployment. */
export function selectorOf(release: Release): Labels {
  return has(release, 'managerLabel') ? OWN_LABELS : COMMON_LABEL;
}

/** The version that a tag stands for, as the operator parses it: full semver, perhaps after a `v`. */
export function versionInTag(tag: string): string | undefined {
  const valid = require('semver/functions/valid') as typeof import('semver/functions/valid');
  return valid(tag) ?? undefined;
}

/** Both must be versions. */
export function isOlder(version: string, other: string): boolean {
  if (version === other) return false;
  const isLess = require('semver/functions/lt') as typeof import('semver/functions/lt');
  return isLess(version, other);
}

export function isSameMinor(version: string, other: string): boolean {
  return version.split('.', 2).join() === other.split('.', 2).join();
}
