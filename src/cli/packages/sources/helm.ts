import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import { Readable } from 'node:stream';
import { ImageReference } from '../../../core/image/reference';
import { nearestNames, nearestVersions } from '../../../core/olm/resolve/package-index';
import { contentName, newestOf } from '../../../core/packages/folder';
import { RELEASE_VERSION } from '../../../core/packages/lock-file';
import { isSameVersion } from '../../../core/packages/release';
import { InputError, show } from '../../../core/util/errors';
import { readText } from '../../../core/util/files';
import { getOwn, isRecord, JsonObject, recordsIn, stringsIn } from '../../../core/util/json';
import { MAX_FILE_BYTES } from '../../../core/util/limits';
import { documentsIn } from '../../../core/yaml/read';
import { ArchiveReader } from '../../registry/archive';
import { Descriptor } from '../../registry/client';
import { RegistryError } from '../../registry/http';
import { imageReference } from './bundle-image';
import { Download, refuseChannel, RELEASE_LIMITS, Source, SourceContext, Wanted, writeBelow } from './source';
import { getFile, sha256Of, webUrl } from './web';

const CHART_LAYERS = ['application/vnd.cncf.helm.chart.content.v1.tar+gzip', 'application/tar+gzip'];

/** What a chart repository and a registry have in common. */
abstract class ChartSource implements Source {
  constructor(protected readonly context: SourceContext) {}

  public async latest({ name }: Wanted): Promise<string | undefined> {
    return newestOf(await this.versionsOf(name));
  }

  public async download(wanted: Wanted, folder: string): Promise<Download> {
    refuseChannel(wanted);
    const { name } = wanted;
    const versions = await this.versionsOf(name, wanted.version);
    const asked = wanted.version ?? newestOf(versions);
    if (!asked) throw new InputError(`the chart ${name} has no versions. Check its name.`);
    const version = versions.includes(asked) ? asked : versions.find((each) => isSameVersion(each, asked));
    if (!version) throw new InputError(`${name} has no version ${asked}. ${nearestVersions(asked, versions)}`);

    const archive = await this.archiveOf(name, version);
    let isChart = false;
    const reader = new ArchiveReader(`${name} ${version}`, RELEASE_LIMITS);
    await reader.read(Readable.from([archive]), (file) => void (isChart ||= /^[^/]+\/Chart\.yaml$/.test(file)));
    if (!isChart) throw new InputError(`the archive of ${name} ${version} has no Chart.yaml, so it is not a chart.`);
    writeBelow(folder, contentName('chart', { name, version }), archive);
    return { name, version, form: 'chart', digest: sha256Of(archive) };
  }

  public abstract archiveOf(name: string, version: string): Promise<Buffer>;

  /** `asked` serves a source that will not list its versions. */
  protected abstract versionsOf(name: string, asked?: string): Promise<string[]>;
}

/** Charts below an `oci://` prefix, whose tags have `_` for `+`. */
export class ChartRegistrySource extends ChartSource {
  constructor(
    private readonly prefix: string,
    context: SourceContext,
  ) {
    super(context);
  }

  public async archiveOf(name: string, version: string): Promise<Buffer> {
    const { client, notify } = this.context;
    const chart = imageReference(`${this.repositoryOf(name).name}:${version.replaceAll('+', '_')}`);
    notify(`Pulling ${chart.name}:${chart.tag}`);
    const { content } = await client.manifest(chart);
    const layer = recordsIn(content.layers).find(({ mediaType }) => CHART_LAYERS.includes(mediaType));
    if (!layer) throw new InputError(`${chart.name}:${chart.tag} is not a Helm chart. Check the name.`);
    return client.blob(chart, layer as Descriptor, MAX_FILE_BYTES);
  }

  protected async versionsOf(name: string, asked?: string): Promise<string[]> {
    const repository = this.repositoryOf(name);
    try {
      const tags = await this.context.client.tags(repository);
      return tags.filter((tag) => /^v?\d+\.\d+/.test(tag)).map((tag) => tag.replaceAll('_', '+'));
    } catch (error) {
      const status = error instanceof RegistryError ? error.code : undefined;
      if (status === '404') {
        const fix = 'Check the name, and give the prefix without the chart, as in helm:oci://HOST/charts';
        throw new InputError(`there is no chart at ${repository.name}. ${fix}.`);
      }
      if (asked && ['401', '403', '405'].includes(status ?? '')) return [asked];
      throw error;
    }
  }

  private repositoryOf(name: string): ImageReference {
    return imageReference(`${this.prefix.replace(/\/+$/, '')}/${name}`);
  }
}

/** A web server with an `index.yaml`. */
export class ChartRepositorySource extends ChartSource {
  private readonly base: URL;
  private entries?: Promise<JsonObject>;

  constructor(url: string, context: SourceContext) {
    super(context);
    this.base = webUrl(url, context);
    this.base.pathname = this.base.pathname.replace(/(\/index\.yaml|\/*)$/, '/');
  }

  public async archiveOf(name: string, version: string): Promise<Buffer> {
    const { urls, digest } = (await this.releasesOf(name)).find((each) => String(each.version) === version)!;
    const [location] = stringsIn(urls);
    if (!location) throw new InputError(`index.yaml has no URL for ${name} ${version}.`);
    const prefix = /^oci:\/\/(.+)\/[^/]+$/.exec(location)?.[1];
    // Some repositories have moved their archives to a registry, which verifies them itself.
    if (prefix) return new ChartRegistrySource(prefix, this.context).archiveOf(name, version);
    const archive = await this.get(this.context.client.http.follow(this.base, location, 'a chart'));
    if (!digest || sha256Of(archive) === `sha256:${String(digest).replace(/^sha256:/, '')}`) return archive;
    throw new InputError(`the archive of ${name} ${version} does not have the digest that index.yaml states.`);
  }

  protected async versionsOf(name: string): Promise<string[]> {
    const versions = (await this.releasesOf(name)).map(({ version }) => String(version));
    return versions.filter((version) => RELEASE_VERSION.test(version));
  }

  private async releasesOf(name: string): Promise<JsonObject[]> {
    const entries = await (this.entries ??= this.readIndex());
    const releases = getOwn(entries, name);
    if (releases) return recordsIn(releases);
    throw new InputError(`there is no chart ${show(name)}. ${nearestNames(name, Object.keys(entries))}`);
  }

  private async readIndex(): Promise<JsonObject> {
    const text = (await this.get(new URL('index.yaml', this.base))).toString();
    const [index] = /^\s*</.test(text) ? [] : documentsIn(text, 'index.yaml', { onRepeatedKey: () => {} });
    if (isRecord(index?.object.entries)) return index.object.entries;
    throw new InputError('its index.yaml lists no charts. Give the URL that "helm repo add" takes.');
  }

  /** The login that `helm repo add` stored goes to the repository's own origin alone. */
  private get(url: URL): Promise<Buffer> {
    const { HELM_REPOSITORY_CONFIG, XDG_CONFIG_HOME } = process.env;
    const usual = path.join(homedir(), process.platform === 'darwin' ? 'Library/Preferences' : '.config');
    const file = HELM_REPOSITORY_CONFIG || path.join(XDG_CONFIG_HOME || usual, 'helm/repositories.yaml');
    const known = url.origin === this.base.origin && existsSync(file) ? documentsIn(readText(file), file) : [];
    const login = recordsIn(known[0]?.object.repositories).find(
      (each) => each.username && String(each.url).replace(/\/*$/, '/') === this.base.href,
    );
    const basic = login && Buffer.from(`${login.username}:${login.password ?? ''}`).toString('base64');
    return getFile(url, this.context, basic ? { authorization: `Basic ${basic}` } : {});
  }
}
