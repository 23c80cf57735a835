import { Command } from './command';

interface CommandEntry {
  readonly summary: string;
  /** Only the command that runs is loaded. */
  load(): Command;
}

export const COMMANDS: Readonly<Record<string, CommandEntry>> = {
  add: { summary: 'Fetch an operator and generate its classes', load: () => require('./commands/add').command },
  fetch: { summary: 'Fetch the releases that the app names', load: () => require('./commands/fetch').command },
  outdated: { summary: 'List the operators with newer releases', load: () => require('./commands/outdated').command },
  images: { summary: 'List each image and where it sits', load: () => require('./commands/images').command },
  check: { summary: 'Run the rules that synth runs, on any YAML', load: () => require('./commands/check').command },
  diff: { summary: 'Say what a change restarts or breaks', load: () => require('./commands/diff').command },
  apply: { summary: 'Apply with kubectl, phase by phase', load: () => require('./commands/apply').command },
  terraform: { summary: 'Write objects as Terraform JSON', load: () => require('./commands/terraform').command },
  gitops: { summary: 'Write objects for Argo CD or Flux', load: () => require('./commands/gitops').command },
  push: { summary: 'Push a written bundle, catalog or chart', load: () => require('./commands/push').command },
  lock: { summary: "Pin the app's images in its lock file", load: () => require('./commands/lock').command },
  'copy-list': { summary: 'Print what to copy to the mirror', load: () => require('./commands/copy-list').command },
};
