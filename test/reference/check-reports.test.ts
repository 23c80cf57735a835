import * as fs from 'node:fs';
import * as path from 'node:path';
import { cli } from '../support/cli';
import { reference, tempFolder } from '../support/files';

const reports = JSON.parse(fs.readFileSync(reference('reports/commands.json'), 'utf8'));
const cases = (reports.cases ?? reports).filter(({ kind }: any) =>
  ['refused-crd', 'accepted-but-broken'].includes(kind),
);

test.each<any>(cases)(
  '$id is found, and its mended input is clean',
  async ({ files, mended, args, expect: wanted }) => {
    const [command, input, ...flags] = args;
    const check = (contents: any, ...more: string[]) =>
      cli(command, path.join(tempFolder(contents), input), ...flags, ...more);
    const { code, stdout } = await check(files);
    expect(wanted.exit).toContain(code);
    for (const mention of wanted.mentions) expect(stdout).toContain(mention);
    expect(await check(mended, '--json')).toMatchObject({ code: 0, stdout: '[]\n' });
  },
);
