import * as fs from 'node:fs';
import { groupBy, remembering } from '../../util/collections';
import { InputError, withFileErrors } from '../../util/errors';
import { JsonObject, recordsIn, stringsIn } from '../../util/json';
import { Located, parseCatalogText } from './catalog-scan';
import { Candidate, ChannelEntry, Listing, namesGroup, PackageIndex, Property } from './package-index';

export const INLINE_OBJECT = 'olm.bundle.object';

export interface CatalogEntry extends Located {
  /** Where the file lies on disk. */
  readonly file: string;
  /** Its name in the catalog. */
  readonly fileName: string;
}

export class CatalogBundle implements Candidate {
  public readonly name: string;
  private parsed?: Property[];

  constructor(
    public readonly entry: CatalogEntry,
    public readonly packageName: string,
  ) {
    this.name = entry.name ?? '';
  }

  public get version(): string {
    const version = this.properties.find(({ type }) => type === 'olm.package')?.value?.version;
    if (version) return String(version);
    throw new InputError(`${this.entry.fileName}: ${this.name} has no olm.package property, and so no version.`);
  }

  /** Without the inline manifests, which would fill the memory. */
  public get properties(): readonly Property[] {
    this.parsed ??= recordsIn(documentAt(this.entry).properties).filter(({ type }) => type !== INLINE_OBJECT) as [];
    return this.parsed;
  }
}

/** A file-based catalog whose documents have been located. */
export class CatalogIndex implements PackageIndex<CatalogBundle> {
  public readonly names: readonly string[];
  private readonly byPackage: Map<string | undefined, CatalogEntry[]>;
  private readonly bundlesOf = remembering((name) =>
    this.entriesOf(name as string, 'olm.bundle').map((entry) => new CatalogBundle(entry, name as string)),
  );
  private readonly naming = new Map<string, CatalogBundle[]>();

  constructor(entries: readonly CatalogEntry[]) {
    this.byPackage = groupBy(entries, (entry) => (entry.schema === 'olm.package' ? entry.name : entry.package));
    this.names = [...this.byPackage.keys()].flatMap((name) => name ?? []);
  }

  public listing(name: string): Listing<CatalogBundle> | undefined {
    if (!this.byPackage.has(name)) return undefined;
    const bundles = this.bundlesOf(name);
    const byName = new Map(bundles.map((bundle) => [bundle.name, bundle]));
    const channels = new Map<string, ChannelEntry<CatalogBundle>[]>();
    for (const channel of this.documentsOf(name, 'olm.channel')) {
      const entries = recordsIn(channel.entries).map(({ name: entryName, replaces, skips }) => {
        const bundle = byName.get(entryName);
        if (bundle) return { bundle, replaces, skips: stringsIn(skips) };
        throw new InputError(`the channel ${channel.name} of ${name} lists ${entryName}, which the catalog lacks.`);
      });
      channels.set(String(channel.name), entries);
    }
    const defaultChannel = this.documentsOf(name, 'olm.package')[0]?.defaultChannel?.toString();
    return { name, bundles, channels, defaultChannel };
  }

  public bundlesNaming(name: string, group: string): CatalogBundle[] {
    const key = `${name} ${group}`;
    if (!this.naming.has(key)) {
      this.naming.set(
        key,
        this.bundlesOf(name).filter(({ entry }) => namesGroup(textAt(entry), group)),
      );
    }
    return this.naming.get(key)!;
  }

  /** What the catalog's maintainers say against a bundle, its channel or its package. */
  public deprecationsOf({ packageName, name }: CatalogBundle, channel: string | undefined): string[] {
    return this.documentsOf(packageName, 'olm.deprecations')
      .flatMap(({ entries }) => recordsIn(entries))
      .filter(({ reference }) => reference?.schema === 'olm.package' || [name, channel].includes(reference?.name ?? ''))
      .map(({ message }) =>
        String(message)
          .replace(/[\s\p{Cc}]+/gu, ' ')
          .trim(),
      );
  }

  private entriesOf(name: string, schema: string): CatalogEntry[] {
    return this.byPackage.get(name)?.filter((entry) => entry.schema === schema) ?? [];
  }

  private documentsOf(name: string, schema: string): JsonObject[] {
    return this.entriesOf(name, schema).map(documentAt);
  }
}

export function documentAt(entry: CatalogEntry): JsonObject {
  const documents = parseCatalogText(textAt(entry), entry.fileName);
  return documents.find(({ schema, name }) => schema === entry.schema && name?.toString() === entry.name) ?? {};
}

/** Reused, since a search reads every document of the catalog. */
let space = Buffer.alloc(0);

function textAt({ file, start, length }: CatalogEntry): Buffer {
  if (space.length < length) space = Buffer.allocUnsafe(length * 2);
  const descriptor = withFileErrors(file, () => fs.openSync(file, 'r'));
  try {
    return space.subarray(0, fs.readSync(descriptor, space, 0, length, start));
  } finally {
    fs.closeSync(descriptor);
  }
}
