import * as fs from 'node:fs';
import * as path from 'node:path';
import { startCli } from './support/cli';
import { readTree, ROOT, tempFolder } from './support/files';

const EXAMPLE = path.join(ROOT, 'examples/added-operators');

test("the example's operators/ and lock file are what the command in its comment writes", async () => {
  const [, command] = /npx cdk8s-operator-kit (add .* --from dir:upstream)/.exec(readTree(EXAMPLE)['main.ts'])!;
  const folder = tempFolder();
  fs.cpSync(path.join(EXAMPLE, 'upstream'), path.join(folder, 'upstream'), { recursive: true });
  expect(await startCli(command.split(' '), { cwd: folder }).done).toMatchObject({ code: 0 });
  const committed = Object.entries(readTree(EXAMPLE)).filter(([name]) => /^(operators|upstream)/.test(name));
  expect(readTree(folder)).toEqual(Object.fromEntries(committed));
});
