import { formatLockFile, readLockFile } from '../../../src/core/image/lock-file';
import { tempFile } from '../../support/files';
import { digestOf, lockText } from '../../support/images';

const DIGEST = digestOf('a');
const TEXT = formatLockFile(
  new Map([
    ['quay.example/app:2.10', DIGEST],
    ['docker.io/library/nginx:0042', DIGEST],
  ]),
);
const read = (content: string | Buffer) => readLockFile(tempFile(content, 'lock.json'));

test('a lock file is sorted JSON with a version', () => {
  expect(TEXT).toBe(
    `{\n  "version": 1,\n  "images": {\n    "docker.io/library/nginx:0042": "${DIGEST}",\n    "quay.example/app:2.10": "${DIGEST}"\n  }\n}\n`,
  );
});

test.each([
  ['as written', TEXT],
  ['with CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['with a BOM', `\ufeff${TEXT}`],
  ['as UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['with a short key', TEXT.replace('docker.io/library/', '')],
])('it reads back the same %s', (_, content) => {
  expect(formatLockFile(read(content)!)).toBe(TEXT);
});

test('a missing file is undefined, and an empty one has no pins', () => {
  expect(readLockFile(`${tempFile('')}.absent`)).toBeUndefined();
  expect(read('')).toEqual(new Map());
});

test.each([
  ['{"version": 2, "pins": []}', /lock.json:1: .*version 2, and this release reads version 1. Upgrade/],
  ['{"images": {}}', /this is not a lock file/],
  ['[]', /lock.json: this is not a lock file/],
  [TEXT.slice(0, 60), /lock.json:4: /],
  [TEXT.replace(DIGEST, 'sha256:abc'), /lock.json:4: the digest of docker.io\/library\/nginx:0042 is "sha256:abc"/],
  [lockText({ 'Not A Key': DIGEST }), /the key "Not A Key" is not "repository:tag"/],
  [lockText({ 'a:1': DIGEST, 'library/a:1': digestOf('b') }), /two entries that differ/],
  [`{\n<<<<<<< HEAD\n=======\n>>>>>>> other\n}`, /merge conflict/],
])('%j is refused with its cause', (content, message) => {
  expect(() => read(content)).toThrow(message);
});
