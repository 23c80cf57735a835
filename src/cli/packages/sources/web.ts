import { createHash } from 'node:crypto';
import { nearestVersions } from '../../../core/olm/resolve/package-index';
import { contentName } from '../../../core/packages/folder';
import { InputError, show } from '../../../core/util/errors';
import { MAX_FILE_BYTES } from '../../../core/util/limits';
import { describeStatus, RegistryError } from '../../registry/http';
import { isLoopback } from '../../registry/proxy';
import {
  Download,
  refuseChannel,
  Source,
  SourceContext,
  VERSION_SLOT,
  versionIn,
  Wanted,
  withVersion,
  writeBelow,
} from './source';

/** A file of manifests, at a URL with `{version}` in it. */
export class UrlSource implements Source {
  constructor(
    private readonly template: string,
    private readonly context: SourceContext,
  ) {
    if (!template.includes(VERSION_SLOT)) {
      const other = /\.(ya?ml|json)$/.test(template)
        ? ''
        : ' Before the URL of a chart repository write "helm:", and before that of a git repository "git:".';
      throw new InputError(
        `the URL has no ${VERSION_SLOT}, so every version would be the same file. Put it in.${other}`,
      );
    }
  }

  /** A URL lists nothing, but GitHub and its like redirect `releases/latest` to the newest release's tag. */
  public async latest(): Promise<string | undefined> {
    const [, releases, tag] = /^([^{]+\/releases)\/download\/([^/]*\{version\}[^/]*)\//.exec(this.template) ?? [];
    if (!releases) return undefined;
    const url = webUrl(`${releases}/latest`, this.context);
    const reply = await this.context.client.http.send({ method: 'HEAD', url });
    const newest = /\/releases\/tag\/([^/]+)$/.exec(reply.url.pathname)?.[1];
    return newest && versionIn(tag, newest.replace(/%2B/gi, '+'));
  }

  public async download(wanted: Wanted, folder: string): Promise<Download> {
    refuseChannel(wanted);
    const { name } = wanted;
    const version = wanted.version ?? (await this.latest());
    if (!version) throw new InputError(`a URL does not list its versions. Give one, as in ${name}@1.2.3.`);
    const url = webUrl(withVersion(this.template, version), this.context);
    const content = await getFile(url, this.context).catch(async (error) => {
      if (!(error instanceof RegistryError) || error.code !== '404') throw error;
      const newest = await this.latest();
      const hint = newest ? nearestVersions(version, [newest]) : 'Check the version and the URL.';
      throw new InputError(`${name} has no version ${version}: ${url.host} has no ${url.pathname}. ${hint}`);
    });
    if (/^\s*<(!doctype|html)/i.test(content.toString('utf8', 0, 200))) {
      throw new InputError('this is a web page, not a file of manifests. Give the URL of the raw file.');
    }
    writeBelow(folder, contentName('manifests', { name, version }), content);
    return { name, version, form: 'manifests', digest: sha256Of(content) };
  }
}

/** A URL that the user gave. Plain HTTP is for loopback and for the hosts that they allow. */
export function webUrl(text: string, { network }: SourceContext): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new InputError(`${show(text)} is not an https:// URL.`);
  if (url.protocol === 'https:' || isLoopback(url) || network.plainHttpHosts.includes(url.host)) return url;
  throw new InputError(`${url.host} is asked for without HTTPS. If you trust it, give --plain-http ${url.host}.`);
}

export async function getFile(url: URL, context: SourceContext, headers?: Record<string, string>): Promise<Buffer> {
  context.notify(`Downloading ${url.origin}${url.pathname}`);
  const reply = await context.client.http.send({ method: 'GET', url, headers, limit: MAX_FILE_BYTES });
  if (reply.status === 200) return reply.body;
  const answer = `${reply.url.host} answered ${describeStatus(reply)} for ${url.pathname}`;
  throw new RegistryError(`${answer}. Check the URL, and that you may read it.`, String(reply.status));
}

export function sha256Of(content: Buffer): string {
  return `sha256:${createHash('sha256').update(content).digest('hex')}`;
}
