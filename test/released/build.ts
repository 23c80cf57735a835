import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { ROOT } from '../support/files';
import { RELEASES } from './releases';

const CACHE = path.join(ROOT, '.cache/released');

/** Jest's global setup, so that each release is built once, before any test file starts. */
export default function buildReleases() {
  for (const commit of RELEASES) {
    if (!fs.existsSync(path.join(CACHE, commit))) build(commit);
  }
}

/** The folder in which a release is installed and compiled. */
export function builtRelease(commit: string) {
  const folder = path.join(CACHE, commit);
  if (!fs.existsSync(folder)) throw new Error(`The release ${commit} is not built. Run "npm run test:released".`);
  return folder;
}

export function requireCommit(commit: string, repository = ROOT) {
  if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: repository }).status === 0) return;
  throw new Error(`The git history lacks the release ${commit}. In a shallow clone, run "git fetch --unshallow".`);
}

/** The folder gets its name last, so a build that was cut short is never taken for a whole one. */
function build(commit: string) {
  requireCommit(commit);
  console.error(`\nBuilding the release ${commit} in ${path.relative(ROOT, CACHE)}.`);
  fs.mkdirSync(CACHE, { recursive: true });
  const scratch = fs.mkdtempSync(path.join(CACHE, 'building-'));
  // `npm run` puts the checkout's programs on the path, and a release must be built with its own.
  const folders = process.env.PATH!.split(path.delimiter).filter((folder) => !folder.includes('node_modules'));
  const env = { ...process.env, PATH: folders.join(path.delimiter) };
  try {
    const input = execFileSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: Infinity });
    execFileSync('tar', ['-xf', '-'], { cwd: scratch, input });
    // This installs from the release's own lock file, and its `prepare` script compiles.
    const npm = spawnSync('npm', ['ci', '--include=dev', '--prefer-offline', '--no-audit'], { cwd: scratch, env });
    if (npm.status !== 0) throw new Error(`${commit} did not build:\n${npm.error ?? `${npm.stdout}${npm.stderr}`}`);
    fs.renameSync(scratch, path.join(CACHE, commit));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
