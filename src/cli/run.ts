import { InputError, printable, show } from '../core/util/errors';
import { getOwn } from '../core/util/json';
import { parseArguments } from './arguments';
import { Command, ExitCode, Output, PROGRAM, UsageError } from './command';
import { COMMANDS } from './commands';

const HELP_FLAGS = ['--help', '-h'];

/** Runs one command line. It never throws: a failure is a message and an exit code. */
export async function run(argv: readonly string[], terminal: Output): Promise<ExitCode> {
  const output: Output = { out: (text) => terminal.out(printable(text)), err: (text) => terminal.err(printable(text)) };
  try {
    return await dispatch(argv, output);
  } catch (error) {
    const helpTopic = getOwn(COMMANDS, argv[0]) ? `${argv[0]} ` : '';
    const pointer = error instanceof UsageError ? ` See "${PROGRAM} ${helpTopic}--help".` : '';
    output.err(describeFailure(error) + pointer);
    return ExitCode.FAILED;
  }
}

export function describeFailure(error: unknown): string {
  if (error instanceof InputError) return `error: ${error.message}`;
  const detail = process.env.CDK8S_OPERATOR_KIT_DEBUG ? (error as Error).stack : String(error).split('\n')[0];
  return `error: unexpected failure (set CDK8S_OPERATOR_KIT_DEBUG=1 for a trace): ${detail}`;
}

function dispatch([name, ...rest]: readonly string[], output: Output): ExitCode | Promise<ExitCode> {
  if (name === undefined) {
    output.err(programHelp());
    return ExitCode.FAILED;
  }
  if (name === 'help') return dispatch([...rest.slice(0, 1), '--help'], output);
  if (HELP_FLAGS.includes(name) || name === '--version') {
    output.out(name === '--version' ? require('../../package.json').version : programHelp());
    return ExitCode.OK;
  }
  const command = getOwn(COMMANDS, name)?.load();
  if (!command) {
    throw new UsageError(`there is no command ${show(name)}. Use one of ${Object.keys(COMMANDS).join(', ')}.`);
  }
  if (rest.some((argument) => HELP_FLAGS.includes(argument))) {
    output.out(commandHelp(name, command));
    return ExitCode.OK;
  }
  return command.run(parseArguments(command, rest), output);
}

const OVERVIEW_EXAMPLES = ['images dist', 'check dist', 'diff dist.old dist', 'apply dist --prune prod'];

function programHelp(): string {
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

function commandHelp(name: string, command: Command): string {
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
