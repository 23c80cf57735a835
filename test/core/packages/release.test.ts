import * as fs from 'node:fs';
import { hashOfFolder, newestOf } from '../../../src/core/packages/folder';
import { readPackagesLock } from '../../../src/core/packages/lock-file';
import { openRelease } from '../../../src/core/packages/release';
import { tempFile, tempFolder } from '../../support/files';
import { digestOf } from '../../support/images';
import { inProject } from '../../support/import-fixtures';

const hashOf = (files: Record<string, string>) => hashOfFolder(tempFolder(files));
const inKiln = (body: () => void) => inProject('kiln', 'manifests', { 'v1.0.0': { 'manifests.yaml': 'a\n' } }, body);

test('the hash is as the manual describes it, so that stored ones hold', () => {
  const line = (text: string, name: string) => `${digestOf(text).slice(7)}  ${name}\n`;
  expect(hashOf({ 'a/b': 'x\n', 'a.txt': 'y' })).toBe(digestOf(line('y', 'a.txt') + line('x\n', 'a/b')));
});

test("git's line ends and hidden files are no difference, but in a binary file they are", () => {
  expect(hashOf({ a: 'x\r\ny\r\n', '.DS_Store': '' })).toBe(hashOf({ a: 'x\ny\n' }));
  expect(hashOf({ a: '\0\r\n' })).not.toBe(hashOf({ a: '\0\n' }));
});

test('a release opens with or without its "v"', () =>
  inKiln(() => expect(openRelease('kiln', '1.0.0').path).toBe('operators/kiln/v1.0.0/manifests.yaml')));

test('a release that is missing, edited or unknown says what to run', () =>
  inKiln(() => {
    expect(() => openRelease('kiln', '1.1.0')).toThrow('Run "npx cdk8s-operator-kit fetch"');
    expect(() => openRelease('clay', '1.0.0')).toThrow('add clay@1.0.0');
    expect(() => openRelease('kiln', '../1.0.0')).toThrow('Give one exact version');
    fs.writeFileSync('operators/kiln/v1.0.0/extra.yaml', '');
    expect(() => openRelease('kiln', '1.0.0')).toThrow('was edited');
  }));

test.each([
  ['{"version": 2, "packages": {}}', /Upgrade cdk8s-operator-kit/],
  ['{"version": 1, "images": {}}', /this is not \{"version"/],
  ['<<<<<<< HEAD\n', /merge conflict/],
  ['{"version": 1, "packages": {"..": {}}}', /not a package's name/],
  ['{"version": 1, "packages": {"a": {"source": "", "releases": {\n"1.0.0": {}}}}}', /:2: the entry of a 1.0.0/],
])('the lock file %j is refused', (text, reason) => {
  expect(() => readPackagesLock(tempFile(text))).toThrow(reason);
});

test('versions order by number, and a pre-release is the newest only when there is no other', () => {
  expect(newestOf(['1.9.0', 'v1.10.0+a-b', '2.0.0-rc.1'])).toBe('v1.10.0+a-b');
  expect(newestOf(['2.0.0-rc.2', '2.0.0-rc.10'])).toBe('2.0.0-rc.10');
});
