import { cdk8s, javascript } from 'projen';
import { addLintRules } from './projenrc/lint';
import { addTestTasks } from './projenrc/tests';

const project = new cdk8s.ConstructLibraryCdk8s({
  name: 'cdk8s-operator-kit',
  description: 'Typed cdk8s constructs and a command line for running and shipping Kubernetes operators',
  keywords: ['cdk8s', 'kubernetes', 'operator', 'olm', 'device-plugin'],
  license: 'Apache-2.0',
  author: 'The cdk8s-operator-kit maintainers',
  authorOrganization: true,
  // jsii demands both addresses; the project has no public home yet.
  authorAddress: 'https://example.com/cdk8s-operator-kit',
  repositoryUrl: 'https://example.com/cdk8s-operator-kit.git',
  defaultReleaseBranch: 'main',
  github: false,
  release: false,
  sampleCode: false,
  artifactsDirectory: 'artifacts',

  projenrcTs: true,
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: '20.16.0',
  // Later projen and jsii-rosetta releases need Node 22.
  projenVersion: '0.104.9',
  jsiiVersion: '~5.9.63',
  typescriptVersion: '~5.9.3',
  cdk8sVersion: '2.70.106',
  constructsVersion: '10.3.0',
  peerDeps: ['cdk8s-plus-27@^2.9.5'],
  bundledDeps: [
    '@bufbuild/cel@^0.6.2',
    // A peer of the above, which npm would leave out of the tarball.
    '@bufbuild/protobuf@^2.17.0',
    'fastest-levenshtein@^1.0.16',
    'fzstd@^0.1.1',
    'ignore@^7',
    'js-yaml@^5.6.0',
    're2js@^2.10.0',
    'semver@^7',
    'tar@^7',
    // Later majors need a newer Node.
    'undici@^6',
  ],
  devDeps: ['@types/semver@^7', 'cdk8s-plus-33@^2', 'esbuild@^0.28', 'fast-check@^4.11.0', 'tsx@^4'],
  bin: { 'cdk8s-operator-kit': 'lib/cli/main.js' },
  publishToPypi: { distName: 'cdk8s-operator-kit', module: 'cdk8s_operator_kit' },

  prettier: true,
  prettierOptions: { settings: { singleQuote: true, printWidth: 120 } },
  eslintOptions: { dirs: ['src'], devdirs: ['test', 'examples', 'scripts', 'bench'], commandOptions: { fix: false } },
  jestOptions: {
    updateSnapshot: javascript.UpdateSnapshot.NEVER,
    junitReporting: false,
    jestConfig: { collectCoverage: false, testTimeout: 300_000, modulePathIgnorePatterns: ['<rootDir>/.cache/'] },
  },
});
project.addDevDeps('jsii-rosetta@5.9.72');
project.tasks.addEnvironment('JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION', '20');
project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');

// `exports` also lets the examples import the library by its own name.
project.package.addField('exports', {
  '.': { types: './lib/index.d.ts', default: './lib/index.js' },
  './package.json': './package.json',
  './.jsii': './.jsii',
});
project.gitignore.exclude('/examples/*/dist/', '/examples/*/out/', '/.tools/', '/artifacts/');

// The Python package needs pip and PyPI, so it is built only on request.
project.packageTask.reset();
project.packageTask.spawn(project.tasks.tryFind('package:js')!);
project.compileTask.exec('tsx scripts/link-library.ts');
project.postCompileTask.exec('tsx scripts/rules-doc.ts');
// lib/ is not in git, so an install from a git URL has to compile it.
project.setScript('prepare', 'projen compile');
project.setScript('start', 'ts-node -T examples/accelerator-cluster/main.ts');
project.addTask('typecheck', {
  description: 'Type-check the source, the examples and the scripts',
  steps: ['.', 'examples', 'scripts', 'bench'].map((folder) => ({ exec: `tsc --noEmit -p ${folder}` })),
});
project.addTask('bench', {
  description: 'Compare speed and memory with peers',
  exec: 'tsx bench/main.ts',
  receiveArgs: true,
});
project.npmignore!.exclude('/.cache/', '/.ci/', '/.tools/', 'artifacts', '/bench/', '/examples/', '/scripts/');

addTestTasks(project);
addLintRules(project);

project.synth();
