#!/usr/bin/env node
import { ExitCode } from './command';
import { describeFailure, run } from './run';

let isOutputLost = false;

// The command still finishes, so that `apply | head` does not stop between phases.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  const reason = error.code === 'EPIPE' ? 'the pipe was closed' : error.message;
  if (!isOutputLost) process.stderr.write(`error: not all results were written: ${reason}.\n`);
  isOutputLost = true;
  process.exitCode = ExitCode.FAILED;
});
process.stderr.on('error', () => {});
process.on('uncaughtException', (error) => {
  process.stderr.write(`${describeFailure(error)}\n`);
  process.exit(ExitCode.FAILED);
});

void run(process.argv.slice(2), {
  out: (text) => process.stdout.write(`${text}\n`),
  err: (text) => process.stderr.write(`${text}\n`),
}).then((code) => {
  process.exitCode = isOutputLost ? ExitCode.FAILED : code;
});
