import * as fs from 'node:fs';
import * as path from 'node:path';
import { formatReference, ImageReference, parseReference, referenceFault } from '../../../core/image/reference';
import { BUNDLE_ANNOTATIONS } from '../../../core/olm/bundle/metadata';
import { readBundle } from '../../../core/olm/bundle/read';
import { nearestVersions } from '../../../core/olm/resolve/package-index';
import { newestOf } from '../../../core/packages/folder';
import { isSameVersion } from '../../../core/packages/release';
import { InputError, show } from '../../../core/util/errors';
import { readBytes } from '../../../core/util/files';
import { RegistryError } from '../../registry/http';
import { openImage, strayLink, unpackImage } from '../../registry/image-files';
import {
  Download,
  isBundleFile,
  refuseChannel,
  RELEASE_LIMITS,
  Source,
  SourceContext,
  VERSION_SLOT,
  versionIn,
  Wanted,
  withVersion,
  writeBelow,
} from './source';

/** `bundle:IMAGE`, with `{version}` in its tag, or else naming one release. */
export class BundleImageSource implements Source {
  private readonly hasSlot: boolean;

  constructor(
    private readonly template: string,
    private readonly context: SourceContext,
  ) {
    this.hasSlot = template.includes(VERSION_SLOT);
  }

  public async latest(): Promise<string | undefined> {
    return newestOf(await this.versions());
  }

  public async download(wanted: Wanted, folder: string): Promise<Download> {
    refuseChannel(wanted);
    const { name } = wanted;
    const tagged = this.hasSlot ? (wanted.version ?? (await this.latest())) : undefined;
    if (this.hasSlot && !tagged) throw new InputError(`no tag holds a version. Give one, as in ${name}@1.2.3.`);
    // A tag cannot hold "+".
    const reference = imageReference(withVersion(this.template, tagged?.replaceAll('+', '_') ?? ''));
    const pulled = await pullBundle(reference, folder, this.context).catch(async (error) => {
      const known = error instanceof RegistryError && error.code === '404' ? await this.versions() : [];
      if (known.length === 0 || known.includes(tagged!)) throw error;
      throw new InputError(`${name} has no version ${tagged}. ${nearestVersions(tagged!, known)}`);
    });

    const { annotations, csv } = readBundle(folder);
    const held = { name: annotations[BUNDLE_ANNOTATIONS.package] ?? name, version: String(csv.object.spec?.version) };
    if (held.name !== name) {
      throw new InputError(`this is a bundle of ${show(held.name)}, not of ${show(name)}. Add it under that name.`);
    }
    const version = tagged ?? wanted.version ?? held.version;
    if (isSameVersion(version, held.version)) {
      return { name, version: tagged ?? held.version, form: 'bundle', ...pulled };
    }
    const fault = `${formatReference(reference)} holds version ${held.version}, not ${version}`;
    if (!this.hasSlot) throw new InputError(`${fault}. Add ${name} again, with ${VERSION_SLOT} in the image's tag.`);
    this.context.notify(`warning: ${fault}. It is kept as ${version}.`);
    return { name, version, form: 'bundle', ...pulled };
  }

  private async versions(): Promise<string[]> {
    const [, repository, tag] = /^([^{@]+):([^/:@]*\{version\}[^/:@]*)$/.exec(this.template) ?? [];
    const tags = tag ? await this.context.client.tags(imageReference(repository)) : [];
    return tags.flatMap((each) => versionIn(tag, each)?.replaceAll('_', '+') ?? []);
  }
}

export function imageReference(text: unknown): ImageReference {
  const reference = parseReference(text);
  if (reference) return reference;
  throw new InputError(`${show(text)} is not an image. ${referenceFault(text)}`);
}

export async function pullBundle(
  reference: ImageReference,
  folder: string,
  { client, notify, scratch }: SourceContext,
): Promise<Pick<Download, 'image' | 'digest'>> {
  const subject = formatReference(reference);
  notify(`Pulling ${subject}`);
  const image = await openImage(client, reference);
  if (Object.keys(image.labels).some((label) => label.startsWith('operators.operatorframework.io.index.'))) {
    throw new InputError(`${subject} is a catalog, not a bundle. Give it as catalog:IMAGE.`);
  }
  const options = { store: scratch(), limits: RELEASE_LIMITS, wants: isBundleFile, notify };
  let bytes = 0;
  for (const [name, stored] of await unpackImage(client, image, options)) {
    if (!stored) throw strayLink(subject, name);
    // Links can repeat a file any number of times.
    if ((bytes += fs.statSync(stored).size) > RELEASE_LIMITS.bytes) {
      throw new InputError(`${subject}: this is larger than the limit of ${RELEASE_LIMITS.bytes / 2 ** 20} MiB.`);
    }
    writeBelow(folder, name, readBytes(stored));
  }
  if (fs.existsSync(path.join(folder, 'manifests'))) return { image: reference.name, digest: image.digest };
  throw new InputError(`${subject} is not a bundle, as it has no /manifests. Check the image's name.`);
}
