import { startCli } from '../../support/cli';
import { configMap } from '../../support/delivery';
import { tempFile, tempFolder } from '../../support/files';

/** With no kubectl on the PATH, nothing here can reach a cluster. */
const apply = (...argv: string[]) => startCli(['apply', ...argv], { env: { PATH: tempFolder() } }).done;

jest.setTimeout(60_000);

test.each([
  [['--timeout', 'soon'], '--timeout is "soon". Use seconds'],
  [['--prune', 'Prod'], '--prune is "Prod". Use at most'],
  [['--prune-data'], '--prune-data has no effect without --prune'],
  [['--timeout', '1h30m'], 'kubectl could not be started: it is not on the PATH'],
])('%j fails in one line: %s', async (flags, message) => {
  const { code, stderr } = await apply(tempFile([configMap('a')]), ...flags);
  expect([code, stderr.trim().split('\n')]).toEqual([2, [expect.stringContaining(message)]]);
});

test('pruning against an empty input is refused', async () => {
  const { code, stderr } = await apply(tempFolder({ 'a.yaml': '# nothing\n' }), '--prune', 'prod');
  expect([code, stderr]).toEqual([2, expect.stringContaining('Pruning against an empty input')]);
});
