import * as fs from 'node:fs';
import * as path from 'node:path';
import { GENERATED_MARK, writeOwnedFiles } from '../../../src/core/util/owned-files';
import { readTree, tempFolder } from '../../support/files';

const LEDGER = '.cdk8s-operator-kit';

function write(folder: string, files: Record<string, string>, kind = 'bundle') {
  return writeOwnedFiles(folder, kind, new Map(Object.entries(files)));
}

function visible(folder: string) {
  return Object.fromEntries(Object.entries(readTree(folder)).filter(([name]) => name !== LEDGER));
}

afterEach(() => jest.restoreAllMocks());

test("a later write replaces its own files, removes its stale ones and reports other people's", () => {
  const folder = tempFolder({ 'README.md': 'mine', 'a/mine.yaml': 'mine' });
  write(folder, { 'a/kept.yaml': '1', 'a/stale.yaml': '1', 'b/c/stale.yaml': '1' });
  expect(write(folder, { 'a/kept.yaml': '2' })).toEqual([path.join(folder, 'a/mine.yaml')]);
  expect(visible(folder)).toEqual({ 'README.md': 'mine', 'a/mine.yaml': 'mine', 'a/kept.yaml': '2' });
  expect(fs.readdirSync(folder).sort()).toEqual([LEDGER, 'README.md', 'a']);
});

test('a file that is up to date is not touched', () => {
  const folder = tempFolder();
  write(folder, { same: '1', other: '1' });
  const { ino } = fs.statSync(path.join(folder, 'same'));
  write(folder, { same: '1', other: '2' });
  expect(fs.statSync(path.join(folder, 'same')).ino).toBe(ino);
});

test("another's file in the way is refused before anything changes", () => {
  const folder = tempFolder({ Dockerfile: 'mine' });
  expect(() => write(folder, { first: '1', Dockerfile: 'ours' })).toThrow(/Dockerfile: this is in the way/);
  expect(readTree(folder)).toEqual({ Dockerfile: 'mine' });
});

test("another's file with the wanted content is used, and stays theirs", () => {
  const folder = tempFolder({ 'tests/config.yaml': 'same\r\n' });
  write(folder, { 'tests/config.yaml': 'same\n', a: '1' });
  write(folder, { a: '1' });
  expect(visible(folder)).toEqual({ 'tests/config.yaml': 'same\r\n', a: '1' });
});

test('a generated file is still ours when the list is lost', () => {
  const folder = tempFolder({ a: `${GENERATED_MARK}old` });
  write(folder, { a: `${GENERATED_MARK}new` });
  expect(visible(folder).a).toBe(`${GENERATED_MARK}new`);
});

test('the list of files still counts after a checkout gave it CRLF', () => {
  const folder = tempFolder();
  write(folder, { stale: '1' });
  fs.writeFileSync(path.join(folder, LEDGER), readTree(folder)[LEDGER].replaceAll('\n', '\r\n'));
  write(folder, { fresh: '1' });
  expect(visible(folder)).toEqual({ fresh: '1' });
});

test('a catalog cannot go where a bundle is, nor anything where a file is', () => {
  const folder = tempFolder();
  write(folder, { a: '1' });
  expect(() => write(folder, { b: '1' }, 'catalog')).toThrow('this folder holds a bundle');
  expect(() => write(path.join(folder, 'a'), { b: '1' })).toThrow('this is a file');
});

test('no name, listed file or link leads out of the folder', () => {
  const root = tempFolder({ 'outside/a': 'mine', [`out/${LEDGER}`]: '../outside/a\n' });
  const folder = path.join(root, 'out');
  write(folder, { b: '1' });
  expect(() => write(folder, { '../outside/b': '1' })).toThrow('cannot write');
  fs.symlinkSync(path.join(root, 'outside'), path.join(folder, 'link'));
  expect(() => write(folder, { 'link/b': '1' })).toThrow(/link: this is in the way/);
  expect(readTree(path.join(root, 'outside'))).toEqual({ a: 'mine' });
});

describe('when the disk fails part of the way through', () => {
  function failAt(method: 'renameSync' | 'writeFileSync', call: number) {
    const actual = jest.requireActual('node:fs');
    const original = actual[method];
    let calls = 0;
    jest.spyOn(actual, method).mockImplementation((...args) => {
      if (++calls === call) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
      return original(...args);
    });
  }

  test.each([1, 2, 3, 4, 5, 6])('a failure of rename %i leaves the folder as it was', (call) => {
    const folder = tempFolder();
    write(folder, { 'a/changed': '1', 'b/stale': '1' });
    const before = [readTree(folder), fs.readdirSync(folder)];
    failAt('renameSync', call);
    expect(() => write(folder, { 'a/changed': '2', 'c/new': '2' })).toThrow('no space left');
    expect([readTree(folder), fs.readdirSync(folder)]).toEqual(before);
  });

  test('a folder that was absent stays absent', () => {
    const root = tempFolder();
    failAt('writeFileSync', 2);
    expect(() => write(path.join(root, 'new/out'), { a: '1', b: '1' })).toThrow('no space left');
    expect(fs.readdirSync(root)).toEqual([]);
  });
});
