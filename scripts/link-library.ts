/**
 * Shortens the start-up of the compiled library. Node spends more time finding and opening its modules than a
 * synth takes, so they are joined into one file, in which each still runs on first use. lib/index.js is rewritten to
 * load each public name on demand; jsii needs plain re-exports in the source.
 */
import * as fs from 'node:fs';
import * as path from 'node:path';
import { buildSync } from 'esbuild';
import { unicodeEscape } from '../src/core/util/json';

const LIB = path.resolve(__dirname, '../lib');
const JOINED = 'joined.js';
/** Needs only a few modules, and an app that uses nothing else should not pay for parsing the rest. */
const STANDALONE = 'FastApp';

const library: Record<string, unknown> = { ...require(LIB) };
const names = Object.keys(library).sort();

/** Re-exports are getters, so only the module that defines a name holds it as a value. */
function loaderOf(name: string): string {
  const owner = Object.values(require.cache).find(
    (loaded) =>
      loaded?.filename.startsWith(LIB) &&
      Object.getOwnPropertyDescriptor(loaded.exports, name)?.value === library[name],
  );
  if (!owner) throw new Error(`No module in lib/ defines ${name}.`);
  return `require("./${path.relative(LIB, owner.filename).replaceAll(path.sep, '/')}").${name}`;
}

const loaders = names.filter((name) => name !== STANDALONE).map((name) => `exports.${name} = () => ${loaderOf(name)};`);
const { outputFiles } = buildSync({
  stdin: { contents: loaders.join('\n'), resolveDir: LIB },
  bundle: true,
  platform: 'node',
  // Peers, and the libraries that are large and load only when used.
  external: [
    'cdk8s',
    'constructs',
    'js-yaml',
    're2js',
    '@bufbuild/*',
    'fastest-levenshtein',
    'tar',
    'ignore',
    'semver',
  ],
  write: false,
});
// Joining puts an underscore before the name of a class that mentions itself, and users see such names in errors.
const renamed = new Set(Array.from(outputFiles[0].text.matchAll(/ = class (_[A-Z]\w*)/g), ([, name]) => name));
const joined = outputFiles[0].text.replace(/\b_[A-Z]\w*/g, (name) => (renamed.has(name) ? name.slice(1) : name));
// One character beyond ASCII would make V8 hold and scan the whole source as UTF-16.
fs.writeFileSync(path.join(LIB, JOINED), joined.replace(/[\u0080-\uffff]/g, unicodeEscape));

const index = [
  '"use strict";',
  'Object.defineProperty(exports, "__esModule", { value: true });',
  '// Node finds the names for `import { … }` by looking for these assignments.',
  ...names.map((name) => `exports.${name} = undefined;`),
  'function lazy(name, load) {',
  '  let value;',
  '  Object.defineProperty(exports, name, { enumerable: true, configurable: true, get: () => (value ??= load()) });',
  '}',
  ...names.map(
    (name) => `lazy("${name}", () => ${name === STANDALONE ? loaderOf(name) : `require("./${JOINED}").${name}()`});`,
  ),
];
fs.writeFileSync(path.join(LIB, 'index.js'), `${index.join('\n')}\n`);
