import { formatReference, parseReference } from '../../image/reference';
import { propError } from '../../manifest/errors';
import { mainContainerOf, operatorVersionOf } from '../model';
import { Draft } from './draft';

/** An image with neither tag nor digest takes the version as its tag. */
export function imageAtVersion(where: string, image: string, version: string | undefined): string {
  const { tag, digest } = parseReference(image)!;
  if (tag !== undefined || digest !== undefined) return image;
  if (version === undefined) throw propError(where, 'image', image, 'Give it a tag, or give the definition a version.');
  if (parseReference(`${image}:${version}`)) return `${image}:${version}`;
  throw propError(where, 'image', image, `Give it a tag, since the version "${version}" cannot be one.`);
}

/** The operator's image at another version, where its tag was the old one, with or without a leading "v". */
export function imageFollowing(where: string, draft: Draft, version: string): string | undefined {
  const image = mainContainerOf(draft)?.image;
  if (image === undefined) return undefined;
  const old = operatorVersionOf(draft.csv);
  const reference = parseReference(String(image));
  if (reference && reference.digest === undefined && [old, `v${old}`].includes(reference.tag!)) {
    const moved = formatReference({ ...reference, tag: `${reference.tag === old ? '' : 'v'}${version}` });
    if (parseReference(moved)) return moved;
  }
  const fix = `The image "${image}" cannot follow the version from ${old} to ${version}, so give image too.`;
  throw propError(where, 'image', undefined, fix);
}

/** Makes the CSV that of a later release, which replaces the one that it was. */
export function moveToVersion({ csv, name }: Draft, version: string): void {
  const old = operatorVersionOf(csv);
  const oldName = csv.metadata.name ?? '';
  const stem = old !== '' && oldName.endsWith(old) ? oldName.slice(0, -old.length) : `${name}.v`;
  csv.metadata.name = `${stem}${version}`;
  csv.spec.version = version;
  csv.spec.replaces = oldName;
  delete csv.spec.release;
}
