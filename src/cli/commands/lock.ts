import { existsSync, realpathSync } from 'node:fs';
import { relative } from 'node:path';
import { formatLockFile, LOCK_COMMAND } from '../../core/image/lock-file';
import { parseReference } from '../../core/image/reference';
import { writeFileAtomically } from '../../core/util/files';
import { compareText } from '../../core/util/json';
import { Command, ExitCode, Output } from '../command';
import { changesOf, isTolerated, LockChange, LockPlan, planLocks, withChanges } from '../mirroring/lock-plan';
import { fetchForApp, releaseFaultsOf } from '../packages/app-releases';
import { RegistryClient } from '../registry/client';
import { httpOptionsOf, NETWORK_FLAGS, positiveNumber } from '../registry/flags';
import { HttpOptions, RegistryError } from '../registry/http';
import { accept, APP_FLAG, imagesOf, runApp } from '../run-app';

const DEFAULT_CONCURRENCY = 8;
const FAULTS = { added: 'missing', updated: 'moved', removed: 'unused' };

export const command: Command = {
  positionals: [],
  description:
    "Runs the app, asks the registries for the digest of each tag, and writes them to the ImagePolicy's lockFile.\n" +
    'Existing pins stay and unused ones go. It first fetches the releases that the app lacks, as "fetch" does.',
  flags: {
    app: APP_FLAG,
    update: { help: 'Look up the tags that are already pinned too' },
    check: { help: 'Write nothing; exit 1 if the file is out of date. Offline, unless with --update' },
    'from-mirror': { help: "Ask each image's mirror instead of its source" },
    ...NETWORK_FLAGS,
    concurrency: { value: 'N', help: `How many tags to look up at once (default: ${DEFAULT_CONCURRENCY})` },
    json: { help: 'Print {changes: [{file, image, change, digest, previous}], failures: [{image, reason}]}' },
  },
  examples: ['lock', 'lock --update', 'lock --check', 'lock --from-mirror --app "python main.py"'],

  async run(args, output) {
    const concurrency = Math.ceil(positiveNumber(args, 'concurrency', DEFAULT_CONCURRENCY));
    const options = { ...httpOptionsOf(args), concurrency };
    const isCheck = args.has('check');
    const run = isCheck
      ? await runApp(args, output, { recordsReleases: true })
      : await fetchForApp(args, output, (line) => output.err(line));
    const faults = isCheck ? releaseFaultsOf(run) : [];
    for (const fault of faults) output.err(`error: ${fault}`);
    if (faults.length > 0) return ExitCode.FOUND;
    accept(run, output);
    const onlyFetches = run.releases.length > 0 && run.collected.every(({ lockFile }) => !lockFile);
    if (onlyFetches) output.err('The releases are fetched. No ImagePolicy has a lockFile, so no image is pinned.');
    const plans = onlyFetches ? [] : planLocks(imagesOf(run), args.has('from-mirror'));
    const asked = (plan: LockPlan): string[] =>
      [...plan.needed].flatMap(([key, tag]) => (args.has('update') || !(isCheck || plan.pins?.has(key)) ? tag : []));
    const { digests, failures } = await resolveTags(plans.flatMap(asked), options, output);

    const changes = plans.flatMap((plan) => {
      // Another file's look-up must not move a pin that this file already has.
      const own = new Map(asked(plan).flatMap((tag) => (digests.has(tag) ? [[tag, digests.get(tag)!] as const] : [])));
      return isCheck
        ? faultsOf(plan, changesOf(plan, own), output)
        : write(plan, changesOf(plan, own), failures.length > 0);
    });
    if (args.has('json')) output.out(JSON.stringify({ changes, failures }, null, 2));
    else for (const change of changes) output.out(describe(change, isCheck));

    for (const { image, reason } of failures) output.err(`error: ${image}: ${reason}`);
    if (failures.length > 0) {
      output.err(`${failures.length} of ${failures.length + digests.size} tags failed. Every earlier pin is kept.`);
      if (args.has('from-mirror')) {
        output.err('The mirror must have each image first. "copy-list" prints what to copy.');
      }
      return ExitCode.FAILED;
    }
    return summarize(plans, changes, isCheck, output);
  },
};

/** The changes that fail a check. It only warns of those that a better search has brought. */
function faultsOf(plan: LockPlan, changes: readonly LockChange[], output: Output): LockChange[] {
  for (const { image, change } of changes.filter((each) => isTolerated(plan, each))) {
    const fault = change === 'added' ? `lacks ${image}, so it is not pinned` : `holds ${image}, which no pod pulls`;
    output.err(`warning: ${relative('', plan.file)} ${fault}. Run "${LOCK_COMMAND}".`);
  }
  return changes.filter((each) => !isTolerated(plan, each));
}

/** After a failure nothing is removed: the unused pin may be what the user has to go back to. */
function write({ file, pins }: LockPlan, wanted: readonly LockChange[], hasFailed: boolean): LockChange[] {
  const changes = wanted.filter(({ digest }) => digest !== undefined || !hasFailed);
  if (changes.length > 0 || (!pins && !hasFailed)) {
    writeFileAtomically(existsSync(file) ? realpathSync(file) : file, formatLockFile(withChanges(pins, changes)));
  }
  return changes;
}

function describe({ image, change, digest }: LockChange, isCheck: boolean): string {
  return [(isCheck ? FAULTS[change] : change).padEnd(7), image, digest].filter(Boolean).join(' ');
}

function summarize(plans: LockPlan[], changes: readonly LockChange[], isCheck: boolean, output: Output): ExitCode {
  let code = ExitCode.OK;
  for (const plan of plans) {
    const { file, pins, needed } = plan;
    const name = relative('', file);
    const own = changes.filter((change) => change.file === file);
    if (isCheck && (own.length > 0 || !pins)) {
      const flag = own.some(({ change }) => change === 'updated') ? ' --update' : '';
      output.err(`error: ${name} ${pins ? 'is out of date' : 'does not exist'}. Run "${LOCK_COMMAND}${flag}".`);
      code = ExitCode.FOUND;
    } else if (!isCheck || changesOf(plan, new Map()).length === 0) {
      output.err(`${name} is up to date, with ${needed.size} ${needed.size === 1 ? 'pin' : 'pins'}.`);
    }
  }
  return code;
}

export interface ResolveOptions extends HttpOptions {
  readonly concurrency: number;
}

interface Resolved {
  readonly digests: ReadonlyMap<string, string>;
  readonly failures: readonly { readonly image: string; readonly reason: string }[];
}

/** Looks up each `repository:tag`, a few at a time. One failure does not stop the others. */
async function resolveTags(tags: readonly string[], options: ResolveOptions, output: Output): Promise<Resolved> {
  const waiting = [...new Set(tags)].sort();
  const total = waiting.length;
  const digests = new Map<string, string>();
  const failures: { image: string; reason: string }[] = [];
  const client = new RegistryClient(options, (message) => output.err(message));

  const work = async (): Promise<void> => {
    for (let image; (image = waiting.shift());) {
      try {
        digests.set(image, await client.digestOf(parseReference(image)!));
      } catch (error) {
        if (!(error instanceof RegistryError)) throw error;
        const isUnreachable = /^(ENOTFOUND|EAI_AGAIN|E\w+UNREACH|ECONNREFUSED)$/.test(error.code ?? '');
        failures.push({ image, reason: error.message + (isUnreachable ? ' Or try --from-mirror.' : '') });
      }
      output.err(`[${digests.size + failures.length}/${total}] ${image}${digests.has(image) ? '' : ' failed'}`);
    }
  };
  await Promise.all(Array.from({ length: Math.min(options.concurrency, total) }, work));
  return { digests, failures: failures.sort((left, right) => compareText(left.image, right.image)) };
}
