import * as fs from 'node:fs';
import * as path from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { toYamlStream } from '../../src/core/yaml/write';
import { ANNOTATION, bundleAnnotations, widgetCrd, widgetCsv } from './bundles';
import { cli } from './cli';
import { readTree, tempFolder } from './files';
import { digestOf } from './images';
import { isolatedEnv, mockRegistry, withEnv } from './registry';

export const CONFIGS_LABEL = 'operators.operatorframework.io.index.configs.v1';

/** A made-up package's CRD and CSV. Its API is `NAME.example/v1/Widget`. */
export function objectsOf(name: string, version: string) {
  const text = JSON.stringify([widgetCsv(version), widgetCrd()]);
  const [csv, crd] = JSON.parse(text.replaceAll('corp.example', `${name}.example`).replace(/widget(?!s)/g, name));
  return { csv, crd };
}

export interface BundleOptions {
  channels?: string;
  defaultChannel?: string;
  spec?: object;
  /** Ranges by package. */
  needs?: Record<string, string>;
  files?: Record<string, any>;
}

export function bundleOf(name: string, version: string, options: BundleOptions = {}): Record<string, string> {
  const { csv, crd } = objectsOf(name, version);
  const annotations = {
    ...bundleAnnotations(name),
    [`${ANNOTATION}channels.v1`]: options.channels ?? 'stable',
    [`${ANNOTATION}channel.default.v1`]: options.defaultChannel,
  };
  const dependencies = Object.entries(options.needs ?? {}).map(([packageName, range]) => ({
    type: 'olm.package',
    value: { packageName, version: range },
  }));
  return {
    'manifests/csv.yaml': toYamlStream([{ ...csv, spec: { ...csv.spec, ...options.spec } }]),
    'manifests/crd.yaml': toYamlStream([crd]),
    'metadata/annotations.yaml': toYamlStream([{ annotations }]),
    ...(options.needs && { 'metadata/dependencies.yaml': toYamlStream([{ dependencies }]) }),
    ...options.files,
  };
}

export const below = (folder: string, files: Record<string, any>) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

/** A tree of bundles, each given as `NAME/VERSION`. */
export function treeOf(bundles: Record<string, BundleOptions>, files: Record<string, any> = {}) {
  const all = Object.entries(bundles).map(([release, options]) =>
    below(`operators/${release}`, bundleOf(...(release.split('/') as [string, string]), options)),
  );
  return tempFolder(Object.assign({}, ...all, files));
}

/** A package's documents. Its bundles are inline, unless `imageOf` names their images. */
export function catalogOf(name: string, versions: string[], imageOf?: (version: string) => string): any[] {
  const entries = versions.map((version, index) => ({
    name: `${name}.v${version}`,
    replaces: index > 0 ? `${name}.v${versions[index - 1]}` : undefined,
  }));
  const inline = (object: object) => ({
    type: 'olm.bundle.object',
    value: { data: Buffer.from(JSON.stringify(object)).toString('base64') },
  });
  const bundles = versions.map((version) => ({
    schema: 'olm.bundle',
    package: name,
    name: `${name}.v${version}`,
    image: imageOf?.(version),
    properties: [
      { type: 'olm.package', value: { packageName: name, version } },
      { type: 'olm.gvk', value: { group: `${name}.example`, version: 'v1', kind: 'Widget' } },
      ...(imageOf ? [] : Object.values(objectsOf(name, version)).map(inline)),
    ],
  }));
  const channel = { schema: 'olm.channel', package: name, name: 'stable', entries };
  return [{ schema: 'olm.package', name, defaultChannel: 'stable' }, channel, ...bundles];
}

/** A tar of files, in the order given. An object gives the fields of a header, as for a link. */
export function tarOf(files: Record<string, string | Buffer | object>) {
  const blocks = Object.entries(files).flatMap(([name, value]) => {
    const isFile = typeof value === 'string' || Buffer.isBuffer(value);
    const content = Buffer.from(isFile ? value : '');
    const header = new Header({ path: name, type: 'File', mode: 0o644, size: content.length, ...(!isFile && value) });
    header.encode();
    return [header.block!, content, Buffer.alloc((512 - (content.length % 512)) % 512)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

/** A registry on loopback that serves whatever it is given, right or wrong. */
export async function imageServer() {
  const served = new Map<string, Buffer>();
  const { host, requests } = await mockRegistry(({ url }, response) => {
    const body = served.get(url);
    response.writeHead(body ? 200 : 404, body && { 'docker-content-digest': digestOf(body) }).end(body);
  });
  const put = (image: string, layers: (Buffer | Parameters<typeof tarOf>[0])[], Labels = {}) => {
    const [repository, tag] = image.split(':');
    const add = (kind: string, body: Buffer) => {
      served.set(`/v2/${repository}/${kind}/${digestOf(body)}`, body);
      return { digest: digestOf(body), size: body.length };
    };
    const manifest = JSON.stringify({
      schemaVersion: 2,
      config: add('blobs', Buffer.from(JSON.stringify({ config: { Labels } }))),
      layers: layers.map((layer) => add('blobs', Buffer.isBuffer(layer) ? layer : gzipSync(tarOf(layer)))),
    });
    add('manifests', Buffer.from(manifest));
    served.set(`/v2/${repository}/manifests/${tag}`, Buffer.from(manifest));
    return `${host}/${image}`;
  };
  return { host, requests, served, put };
}

/**
 * An empty project, in which commands run in this process. Everything off loopback goes to a proxy that refuses it,
 * so that no test can reach the default source.
 */
export async function newProject(files: Record<string, any> = {}) {
  const folder = tempFolder(files);
  const wall = await mockRegistry((_, response) => response.writeHead(403).end());
  const proxies = { HTTPS_PROXY: `http://${wall.host}`, HTTP_PROXY: `http://${wall.host}`, NO_PROXY: '127.0.0.1' };
  const env: Record<string, string> = { ...isolatedEnv(), ...proxies };
  const run = async (...argv: string[]) => {
    const before = process.cwd();
    process.chdir(folder);
    try {
      return await withEnv(env, () => cli(...argv));
    } finally {
      process.chdir(before);
    }
  };
  const file = (name: string) => path.join(folder, name);
  const lock = () => JSON.parse(fs.readFileSync(file('operators.lock.json'), 'utf8')).packages;
  return {
    folder,
    env,
    run,
    file,
    lock,
    add: (release: string, source: string, ...flags: string[]) => run('add', release, '--from', source, ...flags),
    files: () => readTree(folder),
    /** Each locked release as `NAME/VERSION`. */
    releases: () =>
      Object.entries<any>(lock()).flatMap(([name, { releases }]) => Object.keys(releases).map((v) => `${name}/${v}`)),
  };
}

/** The flags for a stand-in app that only names releases, each as `NAME/VERSION`: far cheaper than a real one. */
export function naming(...releases: string[]) {
  const lines = releases.map((each) => each.split('/')).map(([name, version]) => JSON.stringify({ name, version }));
  return ['--app', `echo '${lines.join('\n')}' >> "$CDK8S_OPERATOR_KIT_RELEASES"`];
}

export const refused = (reason: RegExp) => ({ code: 2, stdout: '', stderr: expect.stringMatching(reason) });
