import * as fs from 'node:fs';
import * as path from 'node:path';
import { isKubeObject, KubeObject } from '../../kube/object';
import { InputError } from '../../util/errors';
import { readText } from '../../util/files';
import { Json, JsonObject, parseJsonObject } from '../../util/json';
import { replaceFiles } from '../../util/transaction';
import { MARKER, RootModule } from './modules';

const FILE_NAME = 'main.tf.json';

/** The manifests in a module's Terraform JSON. */
export function manifestsIn(configuration: JsonObject): KubeObject[] {
  const resources = Object.values<Json>(configuration.resource?.kubernetes_manifest ?? {});
  return resources.map((resource) => resource?.manifest).filter(isKubeObject);
}

/** The manifests that an earlier run wrote for these modules. */
export function manifestsWritten(modules: readonly RootModule[], out: string): KubeObject[] {
  const files = modules.map(({ folder }) => path.join(out, folder, FILE_NAME)).filter((file) => fs.existsSync(file));
  return files.flatMap((file) => {
    const text = readText(file);
    if (!text.includes(MARKER)) {
      throw new InputError(`${file}: this file was not written by this command. Rename it, or choose another --out.`);
    }
    const configuration = parseJsonObject(text);
    if (configuration) return manifestsIn(configuration);
    throw new InputError(
      `${file}: this is no longer JSON, so what would be destroyed is unknown. Restore or remove it.`,
    );
  });
}

/**
 * Writes one file in the folder of each module, all or none, and touches no other. Returns the modules written.
 * A module that has lost all its objects is written empty, so that applying it destroys what its state holds.
 */
export function writeModules(modules: readonly RootModule[], out: string): RootModule[] {
  const due = modules.filter((module) => module.resourceCount > 0 || fs.existsSync(path.join(out, module.folder)));
  const files = due.map(
    ({ folder, configuration }) => [`${folder}/${FILE_NAME}`, `${JSON.stringify(configuration, null, 2)}\n`] as const,
  );
  replaceFiles(out, new Map(files), { outlivesKill: true });
  return due;
}
