import * as fs from 'node:fs';
import * as path from 'node:path';
import { startScript } from './cli';
import { ROOT, tempFolder } from './files';

const FOLDER = path.join(ROOT, 'examples');

export const EXAMPLES = fs.readdirSync(FOLDER).filter((name) => fs.existsSync(path.join(FOLDER, name, 'cdk8s.yaml')));

/** Runs an example in a copy of its folder, so that all it writes stays out of the checkout. */
export async function synthExample(name: string) {
  const folder = tempFolder();
  fs.cpSync(path.join(FOLDER, name), folder, { recursive: true, filter: (file) => path.basename(file) !== 'dist' });
  const { code, stdout, stderr } = await startScript(path.join(FOLDER, name, 'main.ts'), [], { cwd: folder }).done;
  if (code !== 0) throw new Error(`The example ${name} failed:\n${stderr}`);
  return { folder, dist: path.join(folder, 'dist'), stdout, stderr };
}

/** What OpenShift and an install of OLM bring, and so no example makes. */
export const OLM_NAMESPACES = ['openshift-operators', 'olm'];
