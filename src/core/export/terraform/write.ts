import * as fs from 'node:fs';
import * as path from 'node:path';
import { InputError, withFileErrors } from '../../util/errors';
import { readText, writeFileAtomically } from '../../util/files';
import { MARKER, RootModule } from './modules';

const FILE_NAME = 'main.tf.json';

/**
 * Writes one file in the folder of each module, and touches no other. Returns the modules written.
 * A module that has lost all its objects is written empty, so that applying it destroys what its state holds.
 */
export function writeModules(modules: readonly RootModule[], out: string): RootModule[] {
  const fileOf = ({ folder }: RootModule): string => path.join(out, folder, FILE_NAME);
  const due = modules.filter((module) => module.resourceCount > 0 || fs.existsSync(path.join(out, module.folder)));
  for (const file of due.map(fileOf)) {
    if (fs.existsSync(file) && !readText(file).includes(MARKER)) {
      throw new InputError(`${file}: this file was not written by this command. Rename it, or choose another --out.`);
    }
  }
  for (const folder of due.map(fileOf).map(path.dirname)) {
    withFileErrors(folder, () => fs.mkdirSync(folder, { recursive: true }));
  }
  for (const module of due) writeFileAtomically(fileOf(module), `${JSON.stringify(module.configuration, null, 2)}\n`);
  return due;
}
