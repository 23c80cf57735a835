import { typescript } from 'projen';

const PURE_FOLDERS = ['manifest', 'image', 'csv', 'check', 'upgrade', 'vendors', 'terraform'];
const CONSTRUCT_FOLDERS = ['synth', 'operator', 'olm', 'systems'];
/** Each folder imports only from those before it. */
const LAYERS = [...PURE_FOLDERS, ...CONSTRUCT_FOLDERS];

export function addLintRules(project: typescript.TypeScriptProject): void {
  const eslint = project.eslint!;
  const zones = LAYERS.map((folder, index) => zone(folder, [...LAYERS.slice(index + 1), 'cli', 'index.ts']));
  eslint.addRules({
    'import/no-restricted-paths': ['error', { zones: [...zones, zone('cli', [...CONSTRUCT_FOLDERS, 'index.ts'])] }],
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
    files: [...PURE_FOLDERS, 'cli'].map((folder) => `src/${folder}/**`),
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

function zone(folder: string, forbidden: string[]): { target: string; from: string[] } {
  return { target: `src/${folder}`, from: forbidden.map((name) => `src/${name}`) };
}
