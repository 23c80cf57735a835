/**
 * Shortens the start-up of the compiled library. Node spends more time finding and opening its modules than a synth
 * takes, and scans all of a file that it opens. So the modules are joined into a few parts, in which each still runs on
 * first use. lib/index.js is rewritten to load each public name on demand; jsii needs plain re-exports in the source.
 */
import * as fs from 'node:fs';
import * as path from 'node:path';
import { transformSync } from 'esbuild';
import { groupBy } from '../src/core/util/collections';
import { unicodeEscape } from '../src/core/util/json';

const LIB = path.resolve(__dirname, '../lib');
const LINKED = path.join(LIB, 'linked');

/** A part holds these modules and all that they import, less what an earlier part holds. Any other goes by its folder. */
const PARTS: Readonly<Record<string, readonly string[]>> = {
  app: ['constructs/app/fast-app'],
  checks: ['constructs/app/checks', 'core/check/built-in/verdicts'],
  images: ['constructs/app/image-policy', 'core/image/rewrite-run'],
  yaml: ['core/yaml/parse', 'core/yaml/read-once'],
  operators: ['constructs/operator/operator', 'constructs/operator/operator-definition'],
  cel: ['core/check/cel/index'],
};

const OWN_REQUIRE = /\brequire\((['"])(\.[^'"]*)\1\)/g;
/** How the compiler writes an import. Any other `require` is in a function, and loads on demand. */
const IMPORT = /^(?:const|var) \w+ = (?:\w+\()?require\("(\.[^"]*)"\)/gm;
/** For `import * as fs`, the compiler would copy each of its names, in every module that has it. */
const BUILT_IN_NAMESPACE = /__importStar\((require\("node:[^"]*"\))\)/g;

const fileOf = (id: string): string => path.join(LIB, `${id}.js`);
const idOf = (file: string): string => path.relative(LIB, file).replaceAll(path.sep, '/').replace(/\.js$/, '');
const resolve = (from: string, request: string): string =>
  idOf(require.resolve(path.resolve(path.dirname(fileOf(from)), request)));

const library: Record<string, unknown> = { ...require(LIB) };
const names = Object.keys(library).sort();

/** Re-exports are getters, so only the module that defines a name holds it as a value. */
function ownerOf(name: string): string {
  const owner = Object.values(require.cache).find(
    (loaded) =>
      loaded?.filename.startsWith(LIB) &&
      Object.getOwnPropertyDescriptor(loaded.exports, name)?.value === library[name],
  );
  if (!owner) throw new Error(`No module in lib/ defines ${name}.`);
  return idOf(owner.filename);
}

const sources = new Map<string, string>();
const partOf = new Map<string, string>();

function sourceOf(id: string): string {
  if (!sources.has(id)) sources.set(id, fs.readFileSync(fileOf(id), 'utf8').replace(/^\/\/# source.*/m, ''));
  return sources.get(id)!;
}

function addWithImports(id: string, part: string): void {
  if (partOf.has(id)) return;
  partOf.set(id, part);
  for (const [, request] of sourceOf(id).matchAll(IMPORT)) addWithImports(resolve(id, request), part);
}

for (const [part, ids] of Object.entries(PARTS)) for (const id of ids) addWithImports(id, part);
const reached = new Set(names.map(ownerOf));
for (const id of reached) {
  for (const [, , request] of sourceOf(id).matchAll(OWN_REQUIRE)) reached.add(resolve(id, request));
  if (!partOf.has(id)) partOf.set(id, /^\w+\/(vendors\/)?[\w-]+/.exec(id)![0].replaceAll('/', '-'));
}

const loaderOf = (id: string): string => `linked("${partOf.get(id)}", "${id}")`;

function linkedModule(id: string, part: string): string {
  const body = sourceOf(id)
    .replace(BUILT_IN_NAMESPACE, '$1')
    .replace(OWN_REQUIRE, (_, _quote, request) => loaderOf(resolve(id, request)));
  const { code } = transformSync(body, { target: 'es2022' });
  const wrapper = `function (exports, linked) {\n${code}}`;
  // V8 compiles a function in brackets at once, and so reads it only once. Nearly all of a listed part will run.
  return `exports["${id}"] = ${part in PARTS ? `(${wrapper})` : wrapper};\n`;
}

const parts = groupBy(reached, (id) => partOf.get(id)!);
fs.rmSync(LINKED, { recursive: true, force: true });
fs.mkdirSync(LINKED);
for (const [part, ids] of parts) {
  const text = ids.map((id) => linkedModule(id, part)).join('');
  // One character beyond ASCII would make V8 hold and scan the whole source as UTF-16.
  fs.writeFileSync(path.join(LINKED, `${part}.js`), text.replace(/[\u0080-\uffff]/g, unicodeEscape));
}

const index = `"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
// Node finds the names for \`import { … }\` by looking for these assignments.
${names.map((name) => `exports.${name} = undefined;`).join('\n')}
const openers = {
${Array.from(parts.keys(), (part) => `  "${part}": () => require("./linked/${part}.js"),`).join('\n')}
};
const parts = new Map();
const modules = new Map();
function linked(part, id) {
  if (modules.has(id)) return modules.get(id);
  if (!parts.has(part)) parts.set(part, openers[part]());
  const exported = {};
  modules.set(id, exported);
  try {
    parts.get(part)[id](exported, linked);
  } catch (error) {
    modules.delete(id);
    throw error;
  }
  return exported;
}
function lazy(name, load) {
  let value;
  Object.defineProperty(exports, name, { enumerable: true, configurable: true, get: () => (value ??= load()[name]) });
}
${names.map((name) => `lazy("${name}", () => ${loaderOf(ownerOf(name))});`).join('\n')}
`;
fs.writeFileSync(path.join(LIB, 'index.js'), index);
