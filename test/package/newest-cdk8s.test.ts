import * as fs from 'node:fs';
import * as path from 'node:path';
import { start } from '../support/cli';
import { ROOT, tempFolder } from '../support/files';

const TIMEOUT_MS = 900_000;

// The checkout holds the lowest cdk8s that we accept, so the unit tests cover that one.
test(
  "the adapter's tests pass against the newest cdk8s and constructs",
  async () => {
    const folder = tempFolder();
    fs.writeFileSync(path.join(folder, 'package.json'), '{"name": "newest", "private": true}');
    const installed = await start('npm', ['install', 'cdk8s@latest', 'constructs@latest'], { cwd: folder }).done;
    expect(installed).toMatchObject({ code: 0 });

    const modules = path.join(folder, 'node_modules');
    const config = {
      rootDir: ROOT,
      transform: require('../../package.json').jest.transform,
      testTimeout: TIMEOUT_MS,
      testMatch: [
        '<rootDir>/test/constructs/cdk8s-adapter/*.test.ts',
        '<rootDir>/test/constructs/app/fast-app.test.ts',
      ],
      moduleNameMapper: { '^(cdk8s|constructs)(/.*)?$': `${modules}/$1$2` },
    };
    const env = { EXPECTED_CDK8S: require(path.join(modules, 'cdk8s/package.json')).version };
    const argv = [require.resolve('jest/bin/jest'), '--runInBand', '--config', JSON.stringify(config)];
    const { code, stderr } = await start(process.execPath, argv, { cwd: ROOT, env }).done;
    expect(stderr).toMatch(/^Tests: +\d+ passed/m);
    expect(code).toBe(0);
  },
  TIMEOUT_MS,
);
