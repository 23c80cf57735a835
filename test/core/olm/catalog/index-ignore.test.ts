import { indexIgnoreMatcher } from '../../../../src/core/olm/catalog/index-ignore';

const read = (ignoreFiles: Record<string, string>, files: string[]) => {
  const ignores = indexIgnoreMatcher(new Map(Object.entries(ignoreFiles)));
  return files.filter((file) => !ignores(file));
};

test('an ignore file is never read itself, and other hidden files are', () => {
  expect(read({}, ['.indexignore', 'a/.indexignore', 'a/.hidden.yaml'])).toEqual(['a/.hidden.yaml']);
});

test('patterns hold below their own folder, and the deeper file wins', () => {
  const ignoreFiles = { a: '!keep.md\r\n/top.yaml\r\n', '': '# notes\n*.md\n' };
  const files = ['keep.md', 'a/keep.md', 'ab/keep.md', 'a/top.yaml', 'a/b/top.yaml', 'a/X.MD'];
  expect(read(ignoreFiles, files)).toEqual(['a/keep.md', 'a/b/top.yaml', 'a/X.MD']);
});

test('a file can be brought back from an ignored folder', () => {
  const ignoreFiles = { '': '**/*\n!*.json\n!*.yaml\n**/objects/*.json\n' };
  const files = ['p/catalog.yaml', 'p/README.md', 'p/objects/csv.json', 'p/deep/more.json'];
  expect(read(ignoreFiles, files)).toEqual(['p/catalog.yaml', 'p/deep/more.json']);
});
