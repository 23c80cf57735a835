import * as fs from 'node:fs';
import * as path from 'node:path';
import * as ts from 'typescript';
import { parseArguments } from '../src/cli/arguments';
import { COMMANDS } from '../src/cli/commands';
import { documentsIn } from '../src/core/yaml/read';
import { cli, startScript } from './support/cli';
import { ROOT, tempFolder } from './support/files';

const PAGES = ['README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const read = (page: string) => fs.readFileSync(path.join(ROOT, page), 'utf8');

const BLOCKS = PAGES.flatMap((page) =>
  Array.from(read(page).matchAll(/^ *```(\w*)\n([^]*?)^ *```$/gm), (match) => ({
    place: `${page}:${read(page).slice(0, match.index).split('\n').length}`,
    language: match[1],
    code: match[2],
  })),
);
const blocksIn = (...languages: string[]) => BLOCKS.filter(({ language }) => languages.includes(language));

test('every code block names a language that is checked here, or is plain text', () => {
  const known = ['ts', 'sh', 'yaml', 'json', 'text'];
  expect(BLOCKS.filter(({ language }) => !known.includes(language)).map(({ place }) => place)).toEqual([]);
});

test('every TypeScript block compiles', () => {
  const fileOf = (name: string) => path.join(ROOT, 'docs', `${name.replace(/\W/g, '-')}.ts`);
  const sources = new Map(blocksIn('ts').map(({ place, code }) => [fileOf(place), `${code}\nexport {};`]));
  sources.set(
    fileOf('globals'),
    "import { App, Chart } from 'cdk8s'; declare global { const app: App; const chart: Chart; }",
  );
  const options: ts.CompilerOptions = {
    module: ts.ModuleKind.Node16,
    target: ts.ScriptTarget.ES2022,
    strict: true,
    skipLibCheck: true,
    types: ['node'],
    paths: { 'cdk8s-operator-kit': [path.join(ROOT, 'src/index.ts')] },
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => sources.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...sources.keys()], options, host);
  const diagnostics = [...sources.keys()].flatMap((file) =>
    ts.getPreEmitDiagnostics(program, program.getSourceFile(file)),
  );
  expect(sources.size).toBeGreaterThan(10);
  expect(ts.formatDiagnostics(diagnostics, host)).toBe('');
});

test('every YAML and JSON block parses', () => {
  for (const { place, code } of blocksIn('yaml', 'json')) expect(documentsIn(code, place)).not.toEqual([]);
});

test('every command line, in the docs and in help, has real flags and the right number of arguments', () => {
  const documented = blocksIn('sh').flatMap(({ code }) =>
    Array.from(code.replaceAll('\\\n', '').matchAll(/(?:^|npx |[|&] )cdk8s-operator-kit (\w.*)/gm), ([, line]) => line),
  );
  const lines = [...documented, ...Object.values(COMMANDS).flatMap((entry) => entry.load().examples)];
  const refused = lines.filter((line) => {
    const [name, ...argv] = line
      .replace(/"[^"]*"|'[^']*'|<\([^)]*\)/g, 'text')
      .split(/ [|<>#&]|;/)[0]
      .trim()
      .split(/ +/);
    try {
      return !argv.includes('--help') && !parseArguments(COMMANDS[name].load(), argv);
    } catch {
      return true;
    }
  });
  expect(documented.length).toBeGreaterThan(10);
  expect(refused).toEqual([]);
});

test('every link leads to a file and a heading that exist, and the README links every page', () => {
  const anchorsOf = (page: string) =>
    Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g))
      .filter(([, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        return !fs.existsSync(path.join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test("the README's app runs, and its bump gives the diff that is shown", async () => {
  const [app, shown] = blocksIn('ts', 'text').map(({ code }) => code);
  const source = app.replace("'cdk8s-operator-kit'", JSON.stringify(path.join(ROOT, 'src')));
  const folder = tempFolder({ 'old.ts': source, 'new.ts': source.replace('0.35.0', '0.36.0') });
  for (const name of ['old', 'new']) {
    const env = { CDK8S_OUTDIR: name, NODE_PATH: path.join(ROOT, 'node_modules') };
    expect(await startScript(`${name}.ts`, [], { cwd: folder, env }).done).toMatchObject({ code: 0, stderr: '' });
  }
  const { stdout } = await cli('diff', path.join(folder, 'old'), path.join(folder, 'new'));
  for (const piece of shown.split(/[\n…]/)) expect(stdout).toContain(piece.trim());
});
