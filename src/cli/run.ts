import { InputError, show } from '../manifest/errors';
import { getOwn } from '../manifest/json';
import { parseArguments } from './arguments';
import { ExitCode, Output, PROGRAM, UsageError } from './command';
import { COMMANDS } from './commands';
import { commandHelp, programHelp } from './help';

const HELP_FLAGS = ['--help', '-h'];

/** Runs one command line. It never throws: a failure is a message and an exit code. */
export async function run(argv: readonly string[], output: Output): Promise<ExitCode> {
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
