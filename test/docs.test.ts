import * as fs from 'node:fs';
import * as path from 'node:path';
import * as ts from 'typescript';
import { parseArguments } from '../src/cli/arguments';
import { COMMANDS } from '../src/cli/commands';
import { documentsIn } from '../src/core/yaml/read';
import { SOURCE_ENV, startScript } from './support/cli';
import { readTree, ROOT } from './support/files';
import { below, naming, newProject } from './support/packages';

const EXAMPLE = path.join(ROOT, 'examples/added-operators');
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
  // `add` writes this module when test/cluster/tutorial.test.ts runs the tutorial.
  sources.set(path.join(ROOT, 'docs/added.d.ts'), "declare module '*/operators/limitador-operator';");
  const options: ts.CompilerOptions = {
    module: ts.ModuleKind.Node16,
    target: ts.ScriptTarget.ES2022,
    strict: true,
    skipLibCheck: true,
    types: ['node'],
    rootDirs: [path.join(ROOT, 'docs'), EXAMPLE],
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

test("the README's app keeps the four promises, with the output that is shown", async () => {
  const [source, refusal, plan] = blocksIn('ts', 'text').map(({ code }) => code);
  const [, add] = /^npx cdk8s-operator-kit (add [^#]*?) *#/m.exec(read('README.md'))!;
  const project = await newProject(below('upstream', readTree(path.join(EXAMPLE, 'upstream'))));
  const include = ['.', path.join(ROOT, 'src')];
  fs.writeFileSync(project.file('tsconfig.json'), JSON.stringify({ extends: SOURCE_ENV.TSX_TSCONFIG_PATH, include }));
  const synth = (code: string, CDK8S_OUTDIR: string) => {
    fs.writeFileSync(project.file('main.ts'), code);
    const env = { CDK8S_OUTDIR, NODE_PATH: path.join(ROOT, 'node_modules'), TSX_TSCONFIG_PATH: 'tsconfig.json' };
    return startScript('main.ts', [], { cwd: project.folder, env }).done;
  };
  const expectShown = (shown: string, output: string) => {
    for (const piece of shown.split(/[\n…]/)) expect(output).toContain(piece.trim());
  };

  expect(await project.run(...add.split(' '))).toMatchObject({ code: 0 });
  expect(await synth(source, 'old')).toMatchObject({ code: 0, stderr: '' });
  for (const file of ['old/prod.k8s.yaml', 'out/chart/values.yaml']) {
    expect(project.files()[file]).toContain('mirror.corp.example/pottery/glaze');
    expect(project.files()[file]).not.toContain('registry.example');
  }
  expectShown(refusal, (await synth(source.replace('1280', '1500'), 'refused')).stderr);
  expect(await project.run('fetch', ...naming('kiln/1.2.0'))).toMatchObject({ code: 0 });
  expect(await synth(source.replace('1.1.0', '1.2.0'), 'new')).toMatchObject({ code: 0, stderr: '' });
  expectShown(plan, (await project.run('diff', 'old', 'new')).stdout);
});
