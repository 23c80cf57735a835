import { Command, PROGRAM } from './command';
import { COMMANDS } from './commands';

const OVERVIEW_EXAMPLES = ['images dist', 'check dist', 'diff dist.old dist', 'apply dist --prune prod'];

export function programHelp(): string {
  return [
    `Usage: ${PROGRAM} COMMAND [ARGUMENTS]`,
    `Commands:\n${table(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))}`,
    `Flags:\n${table([
      ['--help', 'Show this, or after a command, its own help'],
      ['--version', 'Print the version'],
    ])}`,
    examples(OVERVIEW_EXAMPLES),
    'A path is a file, a folder, or - for standard input.\n' +
      'Exit codes: 0 all is well, 1 an error or a breaking change was found, 2 the job could not be done.',
  ].join('\n\n');
}

export function commandHelp(name: string, command: Command): string {
  const flags = Object.entries(command.flags).map(([flag, { value, help }]) => [
    value ? `--${flag} ${value}` : `--${flag}`,
    help,
  ]);
  return [
    ['Usage:', PROGRAM, name, ...command.positionals, '[FLAGS]'].join(' '),
    command.description,
    `Flags:\n${table([...flags, ['--help', 'Show this help']])}`,
    examples(command.examples),
  ].join('\n\n');
}

function examples(lines: readonly string[]): string {
  return `Examples:\n${lines.map((line) => `  ${PROGRAM} ${line}`).join('\n')}`;
}

function table(rows: readonly string[][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}
