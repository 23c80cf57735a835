import { toYaml } from '../../manifest/yaml-write';
import { Problem } from '../rule';
import { BundleRule } from './rule';

/** OLM unpacks a bundle into one ConfigMap, with each file gzipped and then in base64. */
const LIMIT = 1024 * 1024;
const BASE64_GROWTH = 4 / 3;
/** YAML is larger than JSON, but not by this much once both are gzipped. */
const SAFETY_FACTOR = 2;

export const size: BundleRule = {
  id: 'bundle-size',
  severity: 'error',
  summary: 'A bundle is over 1 MiB when packed, which is more than OLM can unpack.',
  *check({ csv, objects, metadataFiles }): Iterable<Problem> {
    const documents = [csv, ...objects].map(({ object }) => object);
    const texts = Object.values(metadataFiles);
    // Most bundles are far below the limit, and two cheap bounds show it.
    const json = [...documents.map((object) => JSON.stringify(object)), ...texts];
    if (sum(json.map((text) => Buffer.byteLength(text))) * SAFETY_FACTOR < LIMIT) return;
    if (packedSize(json, 1) * SAFETY_FACTOR < LIMIT) return;
    const bytes = packedSize([...documents.map(toYaml), ...texts], 6);
    if (bytes <= LIMIT) return;
    yield {
      at: csv,
      message: `The bundle packs to ${Math.ceil(bytes / 1024)} KiB, and OLM unpacks at most ${LIMIT / 1024} KiB.`,
      fix: "Shorten the CRDs' descriptions, or use a smaller icon.",
    };
  },
};

function packedSize(texts: readonly string[], level: number): number {
  const zlib = require('node:zlib') as typeof import('node:zlib');
  return sum(texts.map((text) => zlib.gzipSync(text, { level }).length)) * BASE64_GROWTH;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
