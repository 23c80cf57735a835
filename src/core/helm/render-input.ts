import * as path from 'node:path';
import { isKubeObject, Sourced } from '../kube/object';
import { InputError, show } from '../util/errors';
import { filesBelow, isFolder, readText } from '../util/files';
import { isRecord, Json, JsonObject } from '../util/json';
import { MAX_FILE_BYTES } from '../util/limits';
import { documentsIn } from '../yaml/read';

const OWN_FILES = ['Chart.yaml', 'values.yaml', 'values.schema.json'];
const PLAIN_CRD_FILE = /^(charts\/[^/]+\/)*crds\/.*\.(ya?ml|json)$/;

/** Text by path in the chart. */
type Files = Readonly<Record<string, string | undefined>>;

/** What we read of a chart ourselves. Helm reads the rest. */
export interface ChartInput {
  /** The chart's folder or archive. */
  readonly path: string;
  readonly name: string;
  readonly version: string;
  /** The version of what the chart installs. */
  readonly appVersion?: string;
  readonly defaultValues: JsonObject;
  /** The text of `values.schema.json`. */
  readonly valuesSchema?: string;
}

export function readChart(chart: string): ChartInput {
  const files = filesIn(chart, (name) => OWN_FILES.includes(name));
  if (files['Chart.yaml'] === undefined) {
    throw new InputError(`${chart}: this is not a chart, as it has no Chart.yaml. Give a chart's folder or its .tgz.`);
  }
  const mapIn = (name: string): JsonObject => {
    const [document] = documentsIn(files[name] ?? '', path.join(chart, name), { onRepeatedKey: () => {} });
    return isRecord(document?.object) ? document.object : {};
  };
  const { name, version, appVersion } = mapIn('Chart.yaml');
  const required = (field: string, value: Json): string => {
    if (['string', 'number'].includes(typeof value) && value !== '') return String(value);
    const state = value === undefined ? 'missing' : show(value);
    throw new InputError(`${path.join(chart, 'Chart.yaml')}: ${field} is ${state}. Set it.`);
  };
  return {
    path: chart,
    name: required('name', name),
    version: required('version', version),
    appVersion: appVersion ? String(appVersion) : undefined,
    defaultValues: mapIn('values.yaml'),
    valuesSchema: files['values.schema.json'],
  };
}

/** What an archive holds in `crds/`, which needs no render. */
export function plainCrdsIn(archive: string): Sourced[] {
  const files = Object.entries(filesInArchive(archive, (name) => PLAIN_CRD_FILE.test(name)));
  const documents = files.flatMap(([name, text]) =>
    documentsIn(text!, path.join(archive, name), { onRepeatedKey: () => {} }),
  );
  return documents.filter(({ object }) => isKubeObject(object));
}

/** The first of the chart's own templates that spells out a CRD. */
export function crdTemplateOf(chart: string): string | undefined {
  const templates = filesIn(chart, (name) => /^templates\/.*\.ya?ml$/.test(name));
  return Object.keys(templates).find((name) => /^kind: ["']?CustomResourceDefinition/m.test(templates[name]!));
}

function filesIn(chart: string, isWanted: (name: string) => boolean): Files {
  if (!isFolder(chart)) return filesInArchive(chart, isWanted);
  const files = filesBelow(chart, { enters: (folder) => path.relative(chart, folder).startsWith('templates') });
  const names = files.map((file) => path.relative(chart, file).replaceAll(path.sep, '/'));
  return Object.fromEntries(names.filter(isWanted).map((name) => [name, readText(path.join(chart, name))]));
}

function filesInArchive(file: string, isWanted: (name: string) => boolean): Files {
  const { list } = require('tar') as typeof import('tar');
  const pieces = new Map<string, Buffer[]>();
  let unpacked = 0;
  try {
    list({
      file,
      sync: true,
      strict: true,
      onReadEntry(entry) {
        unpacked += entry.size;
        if (unpacked > MAX_FILE_BYTES) throw new Error(`it unpacks to more than ${MAX_FILE_BYTES / 2 ** 20} MiB`);
        const name = entry.path.replace(/^[^/]*\//, '');
        if (!isWanted(name)) return;
        pieces.set(name, []);
        entry.on('data', (piece) => pieces.get(name)!.push(piece));
      },
    });
  } catch (error) {
    const fault = `this cannot be read as a chart's archive (${(error as Error).message})`;
    throw new InputError(`${file}: ${fault}. Give a chart's folder, or the .tgz that "helm package" writes.`);
  }
  return Object.fromEntries(Array.from(pieces, ([name, all]) => [name, new TextDecoder().decode(Buffer.concat(all))]));
}
