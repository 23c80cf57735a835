import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { toYamlStream } from '../../src/core/yaml/write';

export const ROOT = path.resolve(__dirname, '../..');

const made: string[] = [];
// The benchmark loads this file too, outside jest.
globalThis.afterAll?.(() => {
  for (const folder of made) fs.rmSync(folder, { recursive: true, force: true });
});

/** A folder that lasts for one test file. A list of objects is written as a YAML stream. */
export function tempFolder(files: Record<string, string | Buffer | object[]> = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'operator-kit-')));
  made.push(folder);
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, Array.isArray(content) ? toYamlStream(content) : content);
  }
  return folder;
}

export function tempFile(content: string | Buffer | object[], name = 'objects.yaml') {
  return path.join(tempFolder({ [name]: content }), name);
}

/** Every file below a folder, by relative path. */
export function readTree(folder: string): Record<string, string> {
  const names = (fs.readdirSync(folder, { recursive: true }) as string[]).sort();
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]));
}

/** A path in upstream's data, which lies beside the checkout. */
export function reference(...parts: string[]) {
  const folder = path.resolve(ROOT, '../shared/reference');
  if (!fs.existsSync(folder)) throw new Error(`This test reads upstream's data from ${folder}, which is missing.`);
  return path.join(folder, ...parts);
}

/** A program in the folder that KUBEBUILDER_ASSETS names. */
export function tool(name: string) {
  const file = path.join(process.env.KUBEBUILDER_ASSETS ?? '', name);
  if (!process.env.KUBEBUILDER_ASSETS || !fs.existsSync(file)) {
    throw new Error(`This test runs ${name}. Set KUBEBUILDER_ASSETS to a folder that has it; see docs/development.md.`);
  }
  return file;
}
