import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { LockedRelease } from '../../../core/packages/lock-file';
import { InputError, show, withFileErrors } from '../../../core/util/errors';
import { isFolder } from '../../../core/util/files';
import { Arguments, Output, PROGRAM } from '../../command';
import { RegistryClient } from '../../registry/client';
import { httpOptionsOf } from '../../registry/flags';
import { BundleImageSource, imageReference } from './bundle-image';
import { CatalogSource } from './catalog';
import { gitFiles } from './git';
import { ChartRegistrySource, ChartRepositorySource } from './helm';
import { Source, SourceContext } from './source';
import { localFiles, TreeSource } from './tree';
import { UrlSource } from './web';

const FORMS = 'catalog:IMAGE, git:URL, dir:PATH, helm:URL, bundle:IMAGE, or an https:// URL with {version} in it';

/** The sources that one command uses. Each is opened once. */
export class Sources {
  private readonly opened = new Map<string, Source>();

  constructor(public readonly context: SourceContext) {}

  /** Does some work with a source, and names it in any failure. */
  public async use<T>(text: string, work: (source: Source) => Promise<T>): Promise<T> {
    if (/https?:\/\/[^/]*@|:\/\/[^/]*:[^/]*@/.test(text)) {
      const fix = 'Log in with "docker login", "helm repo add" or a credential helper of git';
      throw new InputError(`a source may hold no login, since the lock file records it. ${fix}.`);
    }
    try {
      if (!this.opened.has(text)) this.opened.set(text, sourceOf(text, this.context));
      return await work(this.opened.get(text)!);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${text}: ${error.message}`) : error;
    }
  }
}

/** Runs `work`, and removes what was downloaded and not kept. */
export async function withSources<T>(args: Arguments, output: Output, work: (all: Sources) => Promise<T>): Promise<T> {
  const network = httpOptionsOf(args);
  const notify = (message: string): void => output.err(message);
  const folder = withFileErrors(os.tmpdir(), () => fs.mkdtempSync(path.join(os.tmpdir(), `${PROGRAM}-`)));
  const scratch = (): string => fs.mkdtempSync(folder + path.sep);
  try {
    return await work(new Sources({ client: new RegistryClient(network, notify), network, notify, scratch }));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** The source as it was when a release was locked, where that can be named. */
export function pinnedSource(text: string, { image, digest, commit }: LockedRelease): string | undefined {
  if (image && digest) return `bundle:${image}@${digest}`;
  if (commit) return `${text.split('#')[0]}#${commit}`;
  const catalog = /^catalog:(.+)/.exec(text)?.[1];
  return catalog && digest ? `catalog:${imageReference(catalog).name}@${digest}` : undefined;
}

function sourceOf(text: string, context: SourceContext): Source {
  const [, scheme, place] = /^(\w+):(.+)$/s.exec(text) ?? [];
  switch (scheme) {
    case 'catalog':
      return new CatalogSource(place, context);
    case 'bundle':
      return new BundleImageSource(place, context);
    case 'dir':
      return new TreeSource(() => localFiles(place));
    case 'git':
      return new TreeSource(() => gitFiles(place.startsWith('//') ? text : place, context));
    case 'helm':
      return place.startsWith('oci://')
        ? new ChartRegistrySource(place.slice('oci://'.length), context)
        : new ChartRepositorySource(place, context);
    case 'http':
    case 'https':
      return new UrlSource(text, context);
    default: {
      const meant = scheme === 'oci' ? 'helm' : fs.existsSync(text) && isFolder(text) ? 'dir' : undefined;
      throw new InputError(`this is not a source. ${meant ? `Write ${show(`${meant}:${text}`)}` : `Give ${FORMS}`}.`);
    }
  }
}
