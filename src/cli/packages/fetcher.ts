import { readMetadataLists } from '../../core/olm/bundle/metadata';
import { readBundle } from '../../core/olm/bundle/read';
import { Candidate } from '../../core/olm/resolve/package-index';
import { propertiesOf } from '../../core/olm/resolve/requirements';
import { Choice, resolve } from '../../core/olm/resolve/resolver';
import { GeneratedClasses } from '../../core/packages/classes';
import { candidateOf, dependenciesOf, installWarnings, needsProviders } from '../../core/packages/dependencies';
import { compareReleases, hashOfFolder, releaseFolder, ReleaseName } from '../../core/packages/folder';
import { LockedRelease, PACKAGE_NAME, PACKAGES_LOCK_FILE, RELEASE_VERSION } from '../../core/packages/lock-file';
import { ADD_COMMAND, releaseIn } from '../../core/packages/release';
import { InputError, show } from '../../core/util/errors';
import { Project } from './project';
import { pinnedSource, Sources } from './sources';
import { Download, Wanted } from './sources/source';

interface Downloaded extends Download {
  readonly folder: string;
  readonly hash: string;
}

/** Brings releases, and those that they depend on, into a project. */
export class Fetcher {
  public readonly project: Project;
  /** Each release that was downloaded, in order. */
  public readonly fetched: ReleaseName[] = [];

  constructor(private readonly sources: Sources) {
    this.project = new Project(sources.context);
  }

  /** Takes a release as its source has it now. */
  public async add(source: string, wanted: Wanted, noDependencies = false): Promise<ReleaseName> {
    const root = await this.download(source, wanted);
    const self = this.inspect(root);
    const choices = self && !noDependencies ? await this.resolve(source, self) : [];

    const taken = new Map<Candidate | undefined, ReleaseName>([[self, root]]);
    const downloads = new Map<Candidate | undefined, Downloaded>([[self, root]]);
    for (const provider of new Set(choices.map((choice) => choice.provider))) {
      if (taken.has(provider)) continue;
      const release = this.inOtherForm(provider) ?? { name: provider.packageName, version: provider.version };
      taken.set(provider, release);
      if (this.project.locked(release)) continue;
      const download = await this.download(source, release);
      this.inspect(download);
      downloads.set(provider, download);
    }
    for (const [candidate, download] of downloads) {
      const own = choices.filter(({ dependent, provider }) => dependent === candidate && provider !== candidate);
      const { form, image, digest, commit, hash } = download;
      const dependencies = dependenciesOf(own, (provider) => taken.get(provider)!);
      this.put(download, { form, image, digest, commit, hash, dependencies }, source);
    }
    for (const release of taken.values()) await this.restore(release);
    return { name: root.name, version: root.version };
  }

  /** Brings back a locked release that is missing or edited, with the very content that was locked. */
  public async restore(release: ReleaseName): Promise<void> {
    if (this.project.has(release)) return;
    const locked = this.project.locked(release)!;
    const source = locked.source ?? this.project.lock.get(release.name)!.source;
    const pinned = pinnedSource(source, locked);
    // A bundle's image is small. A catalog or commit is not, and the present one serves every release.
    const attempts = !pinned ? [source] : locked.image ? [pinned, source] : [source, pinned];
    let failure: unknown;
    for (const attempt of attempts) {
      try {
        const download = await this.download(attempt, release);
        if (download.hash === locked.hash) return this.put({ ...download, ...release }, locked, source);
        const fault = `${release.name} ${release.version} there differs from the hash in ${PACKAGES_LOCK_FILE}`;
        const fix = `If you trust the change, run "${ADD_COMMAND} ${release.name}@${release.version}"`;
        throw new InputError(`${attempt}: ${fault}. ${fix}.`);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        if (attempt === source) failure = error;
      }
    }
    throw failure;
  }

  public async save(): Promise<Map<string, GeneratedClasses>> {
    for (const release of this.project.sourcesOfClasses) await this.restore(release);
    return this.project.save();
  }

  private put(download: Downloaded, locked: LockedRelease, source: string): void {
    const release = { name: download.name, version: download.version };
    const before = this.project.locked(release);
    if (before && before.hash !== locked.hash) {
      this.warn(`${release.name} ${release.version} differs from the one that was locked before, and replaces it.`);
    }
    this.project.put(release, locked, source, download.folder);
    this.fetched.push(release);
  }

  private download(source: string, wanted: Wanted): Promise<Downloaded> {
    return this.sources.use(source, async (opened) => {
      const folder = this.sources.context.scratch();
      const download = await opened.download(wanted, folder).catch((error) => {
        throw renamed(error, folder, wanted.name);
      });
      if (PACKAGE_NAME.test(download.name) && RELEASE_VERSION.test(download.version)) {
        return { ...download, folder, hash: hashOfFolder(folder) };
      }
      throw new InputError(
        `${show(download.name)} ${show(download.version)} cannot be the name of a release's folder.`,
      );
    });
  }

  /** Reads a download and warns of what will not install. For a bundle, it gives what the resolver needs. */
  private inspect(download: Downloaded): Candidate | undefined {
    const { name, version, form, folder, hash, listed } = download;
    try {
      const release = releaseIn(folder, download, { form, hash, dependencies: [] });
      const bundle = form === 'bundle' ? readBundle(folder) : undefined;
      const faults = readMetadataLists(bundle?.metadataFiles ?? {}).faults;
      const unread = faults.map((fault) => `${name} ${version} may have dependencies that cannot be read: ${fault}`);
      for (const warning of [...unread, ...installWarnings(release, bundle)]) {
        this.warn(warning.replaceAll(folder, releaseFolder(download)));
      }
      if (!bundle) return undefined;
      const properties = [...propertiesOf(bundle, name), ...(listed?.properties ?? [])];
      return { packageName: name, name: String(bundle.csv.object.metadata.name), version, properties };
    } catch (error) {
      throw renamed(error, folder, `${name}/${version}`);
    }
  }

  private async resolve(source: string, root: Candidate): Promise<Choice[]> {
    try {
      if (!needsProviders(root)) return [];
      this.sources.context.notify(`Resolving the dependencies of ${root.packageName} ${root.version}`);
      const index = await this.sources.use(source, async (opened) => opened.index?.());
      const present = this.project.releases
        .filter((release) => release.name !== root.packageName && this.project.has(release))
        .sort((left, right) => compareReleases(right.version, left.version));
      return resolve(
        root,
        present.map((release) => candidateOf(this.project.open(release))),
        index,
      );
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const fix = `Add what it needs first, from any source, or add ${root.packageName}@${root.version} with --no-dependencies`;
      throw new InputError(`${error.message} ${fix}.`);
    }
  }

  /** A package that the user took as a chart or as manifests stays so, since its class has one form. */
  private inOtherForm({ packageName, version }: Candidate): ReleaseName | undefined {
    const own = this.project.highest(packageName);
    if (!own || this.project.locked(own)!.form === 'bundle' || this.project.locked({ ...own, version })) {
      return undefined;
    }
    this.warn(
      `${packageName} ${version} is needed, and your ${packageName} ${own.version} is kept in its place. Check that it will do.`,
    );
    return own;
  }

  private warn(message: string): void {
    this.sources.context.notify(`warning: ${message}`);
  }
}

/** A temporary folder's name means nothing to the user. */
function renamed(error: unknown, folder: string, name: string): unknown {
  return error instanceof InputError ? new InputError(error.message.replaceAll(folder, name)) : error;
}
