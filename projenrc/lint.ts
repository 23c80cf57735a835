import { typescript } from 'projen';

const CORE = [
  'util',
  'kube',
  'yaml',
  'image',
  'operator',
  'olm',
  'helm',
  'packages',
  'check',
  'diff',
  'export',
  'vendors',
];
const CONSTRUCTS = ['cdk8s-adapter', 'props', 'app', 'operator', 'device-plugin', 'olm', 'helm', 'vendors'];

interface Zone {
  readonly target: string;
  readonly from: string[];
}

export function addLintRules(project: typescript.TypeScriptProject): void {
  const eslint = project.eslint!;
  const zones = [
    zone('core', ['constructs', 'cli', 'index.ts']),
    zone('constructs', ['cli', 'index.ts']),
    zone('cli', ['constructs', 'index.ts']),
    ...inOrder('core', CORE),
    ...inOrder('constructs', CONSTRUCTS),
  ];
  eslint.addRules({
    'import/no-restricted-paths': ['error', { zones }],
    'import/order': [
      'error',
      {
        groups: ['builtin', 'external', 'parent', 'sibling'],
        // The library's own name would otherwise sort by whether lib/ has been compiled.
        pathGroups: [{ pattern: 'cdk8s-operator-kit', group: 'external' }],
        pathGroupsExcludedImportTypes: [],
        alphabetize: { order: 'asc' },
      },
    ],
    // Heavy modules are loaded where they are first used, and synth is synchronous.
    '@typescript-eslint/no-require-imports': 'off',
  });
  eslint.addOverride({
    files: ['src/core/**', 'src/cli/**'],
    rules: { 'no-restricted-imports': ['error', { patterns: ['cdk8s*', 'constructs'] }] },
  });
  eslint.addOverride({
    files: ['src/**'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-restricted-imports': [
        'error',
        { paths: [{ name: 'cdk8s-plus-27', allowTypeImports: true, message: 'Loading it slows every synth.' }] },
      ],
    },
  });
  eslint.addOverride({
    files: ['examples/**', 'scripts/**', 'bench/**'],
    rules: {
      'import/no-extraneous-dependencies': 'off',
      'import/no-unresolved': ['error', { ignore: ['^cdk8s-operator-kit$'] }],
    },
  });
}

/** Each folder of a part imports only from those before it. */
function inOrder(part: string, folders: string[]): Zone[] {
  const paths = folders.map((folder) => `${part}/${folder}`);
  return paths.slice(0, -1).map((folder, index) => zone(folder, paths.slice(index + 1)));
}

function zone(folder: string, forbidden: string[]): Zone {
  return { target: `src/${folder}`, from: forbidden.map((name) => `src/${name}`) };
}
