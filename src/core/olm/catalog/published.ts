import { InputError } from '../../util/errors';
import { deepEqual, isRecord, Json, JsonObject, parseJsonObject, recordsIn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { bundleDocument } from './bundle';
import { CatalogMember } from './documents';
import { CatalogContents } from './read';

export function isBundle(document: Json): boolean {
  return document?.schema === 'olm.bundle';
}

/** With its release, if it has one. */
export function versionOf(bundle: JsonObject): string {
  const { version, release } = recordsIn(bundle.properties).find(({ type }) => type === 'olm.package')?.value ?? {};
  return release ? `${version}+${release}` : String(version);
}

/** Clusters that have installed a release would never see its new content. */
export function refuseRewrite(existing: CatalogContents, { contents, packageName, image }: CatalogMember): void {
  const ours = bundleDocument(contents, packageName, image);
  const version = versionOf(ours);
  for (const { object: theirs, origin } of existing.documents.filter(({ object }) => isBundle(object))) {
    const isSameRelease =
      theirs.package === packageName && (theirs.name === ours.name || versionOf(theirs) === version);
    if (!isSameRelease) {
      if (!image || theirs.image !== image) continue;
      const fault = `${theirs.name} has the image ${image} already`;
      throw new InputError(`${describeOrigin(origin)}: ${fault}. Give the bundle of ${ours.name} an image of its own.`);
    }
    // Older releases of opm put the manifests inline beside the image.
    const isInline = recordsIn(theirs.properties).some(({ type }) => type === 'olm.bundle.object');
    const { properties } = isInline ? bundleDocument(contents, packageName, undefined) : ours;
    const [before, after] = [theirs, { ...ours, properties }].map(meaningOf);
    const differing = Object.keys({ ...before, ...after }).filter((part) => !deepEqual(before[part], after[part]));
    if (differing.length === 0) continue;
    const fault = `${packageName} ${versionOf(theirs)} is in the catalog already, with other content (${differing.join(', ')})`;
    throw new InputError(
      `${describeOrigin(origin)}: ${fault}. A published release must not change, so give the bundle a new version.`,
    );
  }
}

/** The parts of a bundle's document, without the order and the empty fields in which tools differ. */
function meaningOf({ name, image, properties, relatedImages }: JsonObject): JsonObject {
  const parts: Record<string, string[]> = Object.create(null);
  for (const { type, value } of recordsIn(properties)) {
    (parts[type] ??= []).push(spelling(type === 'olm.bundle.object' ? inlineObjectOf(value) : value));
  }
  parts.relatedImages = recordsIn(relatedImages).flatMap((related) => related.image || []);
  const sets = Object.entries(parts).map(([part, values]) => [part, [...new Set(values)].sort()]);
  return { name, image: image || undefined, ...Object.fromEntries(sets) };
}

/** The manifest in an `olm.bundle.object` property, or its text where that is not JSON. */
export function inlineObjectOf(value: Json): Json {
  const text = Buffer.from(String(value?.data), 'base64').toString();
  return parseJsonObject(text) ?? text;
}

function spelling(value: Json): string {
  if (Array.isArray(value)) return value.length > 0 ? `[${value.map(spelling).join()}]` : '';
  if (!isRecord(value)) return value == null || value === '' ? '' : JSON.stringify(value);
  const fields = Object.keys(value).sort();
  const filled = fields.map((field) => [field, spelling(value[field])]).filter(([, text]) => text !== '');
  return filled.length > 0 ? `{${filled.map(([field, text]) => `${JSON.stringify(field)}:${text}`).join()}}` : '';
}
