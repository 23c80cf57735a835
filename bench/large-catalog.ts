import { ChildProcess, execFileSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { readBundle } from '../src/core/olm/bundle/read';
import { bundleDocument } from '../src/core/olm/catalog/bundle';
import { freePort } from '../test/support/cluster';
import { tool } from '../test/support/files';
import { Run } from './measure';

const UNPACKED_BYTES = 1e9;
const CONFIGS_LABEL = 'operators.operatorframework.io.index.configs.v1';

/** A catalog image of 1 GB unpacked, in a registry on loopback: published bundles inline, under ever new names. */
export class LargeCatalog {
  private registry?: ChildProcess;
  private image?: string;

  constructor(private readonly scratch: string) {}

  /** `add`, into an empty project and with an empty cache. */
  public async add(bundles: readonly string[], command: (...argv: string[]) => Run): Promise<Run> {
    const image = await this.imageOf(bundles);
    const folder = this.emptyFolder();
    const run = command('add', 'cert-manager-3', '--from', `catalog:${image}`);
    return { ...run, cwd: folder, env: { XDG_CACHE_HOME: folder } };
  }

  public async export(bundles: readonly string[]): Promise<Run> {
    return { argv: [tool('crane'), 'export', await this.imageOf(bundles), 'files.tar'], cwd: this.emptyFolder() };
  }

  public close(): void {
    this.registry?.kill('SIGKILL');
  }

  private emptyFolder(): string {
    const folder = path.join(this.scratch, 'catalog-output');
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder);
    return folder;
  }

  private async imageOf(bundles: readonly string[]): Promise<string> {
    if (this.image) return this.image;
    const host = `127.0.0.1:${await freePort()}`;
    this.registry = spawn(tool('crane'), ['registry', 'serve', '--address', host], { stdio: 'ignore' });
    const layer = path.join(this.scratch, 'catalog.tar.gz');
    await pipeline(layerOf(bundles), fs.createWriteStream(layer));
    while (!(await fetch(`http://${host}/v2/`).catch(() => undefined))) {
      if (this.registry.exitCode !== null) throw new Error('The registry did not start.');
      await sleep(100);
    }
    const image = `${host}/catalog:latest`;
    execFileSync(tool('crane'), ['append', '--oci-empty-base', '-f', layer, '-t', image], { stdio: 'ignore' });
    execFileSync(tool('crane'), ['mutate', image, '--label', `${CONFIGS_LABEL}=/configs`], { stdio: 'ignore' });
    return (this.image = image);
  }
}

/** Gzip streams may be joined, so each bundle's manifests are compressed only once. */
function* layerOf(bundles: readonly string[]): Iterable<Buffer> {
  const published = bundles.map((folder) => ({ stem: path.basename(folder), bundle: readBundle(folder) }));
  const templates = published.map(({ stem, bundle }) => {
    const entry = bundleDocument(bundle, '@name@', undefined);
    const documents = [
      { schema: 'olm.package', name: '@name@', defaultChannel: 'stable' },
      { schema: 'olm.channel', package: '@name@', name: 'stable', entries: [{ name: entry.name }] },
      entry,
    ];
    const text = documents.map((document) => JSON.stringify(document, null, 4)).join('\n');
    const cut = text.lastIndexOf('@name@') + '@name@'.length;
    const rest = Buffer.from(text.slice(cut));
    return { stem, start: text.slice(0, cut), restSize: rest.length, packedRest: gzipSync(rest) };
  });
  for (let [copy, total] = [0, 0]; total < UNPACKED_BYTES; copy++) {
    for (const { stem, start, restSize, packedRest } of templates) {
      const named = Buffer.from(start.replaceAll('@name@', `${stem}-${copy}`));
      const size = named.length + restSize;
      const file = `configs/${stem}-${copy}/catalog.json`;
      const header = new Header({ path: file, type: 'File', mode: 0o644, size });
      header.encode();
      total += size;
      const padding = Buffer.alloc((512 - (size % 512)) % 512);
      yield Buffer.concat([gzipSync(Buffer.concat([header.block!, named])), packedRest, gzipSync(padding)]);
    }
  }
  yield gzipSync(Buffer.alloc(1024));
}
