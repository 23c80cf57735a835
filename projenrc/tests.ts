import { typescript } from 'projen';

/** Suites that need more than a checkout, by their folder in test/. */
const SUITES: Record<string, string> = {
  reference: "Compare with upstream's manifests and recordings in ../shared/reference",
  cluster: 'Run against a real API server, registry and OpenTofu from KUBEBUILDER_ASSETS',
  package: 'Install the packed library outside the checkout, and use it',
  released: 'Build each release from the git history, and hold the compiled library and command to it',
};

export function addTestTasks(project: typescript.TypeScriptProject): void {
  const others = Object.keys(SUITES).join('|');
  project.testTask.reset(`jest --ci --testPathIgnorePatterns='<rootDir>/test/(${others})/' --`, { receiveArgs: true });
  for (const [suite, description] of Object.entries(SUITES)) {
    const setup = suite === 'released' ? ' --globalSetup=./test/released/build.ts' : '';
    const exec = `jest --ci --roots=test/${suite}${setup} --`;
    project.addTask(`test:${suite}`, { description, exec, receiveArgs: true });
  }
  // This suite reads lib/ and .jsii, and stale ones would hide a break.
  project.tasks.tryFind('test:released')!.prependSpawn(project.compileTask);
}
