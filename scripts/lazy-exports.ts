/**
 * Rewrites lib/index.js so that each public name loads its module on first use. Loading the whole library would cost
 * an app that wants only FastApp a third of its start-up, and jsii needs plain re-exports in the source.
 */
import * as fs from 'node:fs';
import * as path from 'node:path';

const index = path.resolve(__dirname, '../lib/index.js');
const library: Record<string, unknown> = { ...require(index) };

/** Re-exports are getters, so only the module that defines a name holds it as a value. */
function definingModule(name: string): string {
  const owner = Object.values(require.cache).find(
    (loaded) =>
      loaded?.filename.startsWith(path.dirname(index)) &&
      Object.getOwnPropertyDescriptor(loaded.exports, name)?.value === library[name],
  );
  if (!owner) throw new Error(`No module in lib/ defines ${name}.`);
  return `./${path.relative(path.dirname(index), owner.filename).replaceAll(path.sep, '/')}`;
}

const names = Object.keys(library).sort();
const lines = [
  '"use strict";',
  'Object.defineProperty(exports, "__esModule", { value: true });',
  '// Node finds the names for `import { … }` by looking for these assignments.',
  ...names.map((name) => `exports.${name} = undefined;`),
  'function lazy(name, load) {',
  '  let value;',
  '  Object.defineProperty(exports, name, { enumerable: true, configurable: true, get: () => (value ??= load()[name]) });',
  '}',
  ...names.map((name) => `lazy("${name}", () => require("${definingModule(name)}"));`),
];
fs.writeFileSync(index, `${lines.join('\n')}\n`);
