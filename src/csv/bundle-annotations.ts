import { JsonObject } from '../manifest/object';

const PREFIX = 'operators.operatorframework.io.bundle.';

/** The keys of `metadata/annotations.yaml` that differ from bundle to bundle. */
export const BUNDLE_ANNOTATIONS = {
  package: `${PREFIX}package.v1`,
  channels: `${PREFIX}channels.v1`,
  defaultChannel: `${PREFIX}channel.default.v1`,
};

/** What every registry+v1 bundle says of itself. */
export const LAYOUT_ANNOTATIONS: Readonly<Record<string, string>> = {
  [`${PREFIX}mediatype.v1`]: 'registry+v1',
  [`${PREFIX}manifests.v1`]: 'manifests/',
  [`${PREFIX}metadata.v1`]: 'metadata/',
};

/** A channel such as 4.2 is often left bare, and so reads as a number. */
export function channelsOf(annotations: JsonObject): string[] {
  const names = String(annotations[BUNDLE_ANNOTATIONS.channels] ?? '').split(',');
  return [...new Set(names.map((name) => name.trim()).filter(Boolean))];
}

export function defaultChannelOf(annotations: JsonObject): string | undefined {
  return String(annotations[BUNDLE_ANNOTATIONS.defaultChannel] ?? '').trim() || undefined;
}
