import { spawnSync, SpawnSyncReturns } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { InputError, show } from '../../../core/util/errors';
import { cached } from '../cache';
import { SourceContext } from './source';
import { TreeFiles } from './tree';

const COMMIT = /^[0-9a-f]{40}$/;
const KEPT_REF = 'refs/heads/fetched';
/** A git hook sets these for the user's own repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|PREFIX)$/;
/** Files come out as they were committed, whatever the user's settings and the repository's attributes. */
const AS_COMMITTED = '* -text -eol -filter -ident -working-tree-encoding\n';

/** One commit of a repository, from `URL` or `URL#REF`. Only the folders that are read get checked out. */
export async function gitFiles(location: string, context: SourceContext): Promise<TreeFiles> {
  const [url, ref = 'HEAD'] = location.split('#');
  const patience = ['http.lowSpeedLimit=1', `http.lowSpeedTime=${Math.ceil(context.network.timeoutMs / 1000)}`];
  const remote = patience.flatMap((setting) => ['-c', setting]);
  const wanted = COMMIT.test(ref) ? ref : lookUp(git([...remote, 'ls-remote', '--', url, ref]), ref);

  const repository = await cached(`git-${wanted}`, (folder) => {
    context.notify(`Fetching ${location}`);
    git(['init', '--quiet', '--bare', '--template=', folder]);
    fs.mkdirSync(path.join(folder, 'info'), { recursive: true });
    fs.writeFileSync(path.join(folder, 'info/attributes'), AS_COMMITTED);
    const fetch = [...remote, `--git-dir=${folder}`, 'fetch', '--no-tags'];
    const source = ['--', url, `${wanted}:refs/tags/fetched`];
    // A plain file server cannot send a part of the history.
    if (run([...fetch, '--depth=1', ...source], { showsProgress: true }).status !== 0) git([...fetch, ...source]);
    git([`--git-dir=${folder}`, 'update-ref', KEPT_REF, 'refs/tags/fetched^{commit}']);
  });

  const root = context.scratch();
  const env = { GIT_INDEX_FILE: path.join(context.scratch(), 'index'), GIT_LITERAL_PATHSPECS: '1' };
  const inRepository = [`--git-dir=${repository}`, `--work-tree=${root}`, '-C', root, '-c', 'core.hooksPath=/dev/null'];
  const commit = git([...inRepository, 'rev-parse', KEPT_REF]).trim();
  const opened = new Set<string>();
  return {
    root,
    commit,
    foldersIn: (folder) => {
      const paths = git([...inRepository, 'ls-tree', '-d', '-z', '--name-only', commit, '--', folder || '.'], env);
      return paths
        .split('\0')
        .map((each) => each.slice(folder.length))
        .filter((name) => /^[^.]/.test(name));
    },
    open: (folder) => {
      if (!opened.has(folder)) git([...inRepository, 'checkout', '--quiet', commit, '--', folder], env);
      opened.add(folder);
      return path.join(root, folder);
    },
    filesHolding: (text) => {
      context.notify(`Searching ${url} for ${text}`);
      const search = run([...inRepository, 'grep', '--no-color', '-l', '-z', '-F', '-e', text, commit], { env });
      const hits = search.status === 1 ? '' : outputOf(search);
      return hits.split('\0').map((hit) => hit.slice(commit.length + 1));
    },
  };
}

/** `ls-remote` also lists refs that only end in the name. */
function lookUp(listed: string, ref: string): string {
  const ids = new Map(listed.split('\n').map((line) => line.split('\t').reverse() as [string, string]));
  const id = ids.get(ref) ?? ids.get(`refs/tags/${ref}`) ?? ids.get(`refs/heads/${ref}`);
  if (id) return id;
  throw new InputError(`the repository has no ${show(ref)}. After "#", give a branch, a tag or a whole commit id.`);
}

function git(args: readonly string[], env?: NodeJS.ProcessEnv): string {
  return outputOf(run(args, { env }));
}

function run(
  args: readonly string[],
  { env, showsProgress }: { env?: NodeJS.ProcessEnv; showsProgress?: boolean },
): SpawnSyncReturns<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const result = spawnSync('git', args, {
    env: { GIT_TERMINAL_PROMPT: process.stdin.isTTY ? '1' : '0', ...Object.fromEntries(inherited), ...env },
    stdio: ['ignore', 'pipe', showsProgress && process.stderr.isTTY ? 'inherit' : 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (result.error) throw new InputError(`git could not be started (${result.error.message}). Install it.`);
  return result;
}

function outputOf({ status, stdout, stderr }: SpawnSyncReturns<string>): string {
  if (status === 0) return stdout;
  const reason = /^(?:fatal|error): (.*?)\.?$/m.exec(stderr)?.[1] ?? stderr.trim().split('\n')[0];
  throw new InputError(`git failed: ${reason}. Check the URL, and that "git clone" can read it.`);
}
