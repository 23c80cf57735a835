import { existsSync } from 'node:fs';
import { InputError, show } from '../util/errors';
import { readText } from '../util/files';
import { compareText, isRecord } from '../util/json';
import { describeOrigin, originAt } from '../util/origin';
import { documentsIn } from '../yaml/read';
import { DIGEST_FIX, isDigest, parseReference, pinKeyOf } from './reference';

/** Digests by normalised `repository:tag`. */
export type Pins = ReadonlyMap<string, string>;

export const LOCK_COMMAND = 'npx cdk8s-operator-kit lock';

const VERSION = 1;
const SHAPE = `{"version": ${VERSION}, "images": {…}}`;

/** Undefined when there is no such file. An empty one, as `touch` makes, has no pins. */
export function readLockFile(file: string): Pins | undefined {
  if (!existsSync(file)) return undefined;
  const text = readText(file);
  if (text.trim() === '') return new Map();
  if (/^<{7} /m.test(text)) {
    throw new InputError(`${file}: this holds a merge conflict. Resolve it, keeping either side.`);
  }

  const documents = documentsIn(text, file);
  const { object: lock, origin } = documents[0] ?? { origin: { file } };
  const fail = (path: string[], fault: string): never => {
    throw new InputError(`${describeOrigin(originAt(origin, path))}: ${fault}`);
  };
  if (Number.isInteger(lock?.version) && lock.version > VERSION) {
    const fault = `this lock file has version ${lock.version}, and this release reads version ${VERSION}`;
    fail(['version'], `${fault}. Upgrade cdk8s-operator-kit.`);
  }
  if (documents.length !== 1 || lock.version !== VERSION || !isRecord(lock.images)) {
    fail([], `this is not a lock file, which is ${SHAPE}. Check the path, or remove it and run "${LOCK_COMMAND}".`);
  }

  const pins = new Map<string, string>();
  for (const [image, digest] of Object.entries<string>(lock.images)) {
    const reference = parseReference(image);
    const path = ['images', image];
    if (!reference || reference.digest) return fail(path, `the key ${show(image)} is not "repository:tag". Remove it.`);
    if (!isDigest(digest)) fail(path, `the digest of ${image} is ${show(digest)}. ${DIGEST_FIX}`);
    const key = pinKeyOf(reference);
    if ((pins.get(key) ?? digest) !== digest) fail(path, `${key} has two entries that differ. Keep one.`);
    pins.set(key, digest);
  }
  return pins;
}

export function formatLockFile(pins: Pins): string {
  const images = Object.fromEntries([...pins].sort(([left], [right]) => compareText(left, right)));
  return `${JSON.stringify({ version: VERSION, images }, null, 2)}\n`;
}
