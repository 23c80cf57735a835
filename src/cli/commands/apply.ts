import { DNS_LABEL, DNS_SUBDOMAIN } from '../../core/kube/names';
import { Sourced } from '../../core/kube/object';
import { InputError, show } from '../../core/util/errors';
import { dryRun } from '../apply/dry-run';
import { Execution } from '../apply/execute';
import { INVENTORY_PREFIX } from '../apply/inventory-format';
import { Kubectl, KubectlError } from '../apply/kubectl';
import { makePlan } from '../apply/plan';
import { Outcome, outcomesOf, reportAsJson, reportAsText } from '../apply/report';
import { ApplyFailure, ApplyOptions, PruneOptions, Session } from '../apply/session';
import { Arguments, Command, ExitCode, namespaceFlag, Output, UsageError } from '../command';
import { readDeliverable } from '../deliverable';

const DEFAULT_TIMEOUT = '5m';
const DURATION = /^(?:(\d+)h)?(?:(\d+)m(?!s))?(?:(\d+(?:\.\d+)?)s?|(\d+)ms)?$/;
const PRUNE_FLAGS = ['prune-data', 'adopt', 'inventory-namespace'];

export const command: Command = {
  positionals: ['PATH'],
  description:
    'Applies objects server-side with your kubectl: CRDs and namespaces, then what workloads need, then workloads,\n' +
    'then custom resources. A change to an immutable field stops the run before anything is changed.',
  flags: {
    context: { value: 'NAME', help: "The kubeconfig context (default: kubectl's current one)" },
    namespace: { value: 'NAME', help: "For objects that name none (default: the context's)" },
    'dry-run': { help: 'Have the server judge the objects, and change nothing' },
    timeout: { value: 'TIME', help: `The longest that one wait may take, as 90s or 10m (default: ${DEFAULT_TIMEOUT})` },
    'no-wait': { help: 'Do not wait for webhooks, workloads and CSVs' },
    recreate: { help: 'Delete and make again what cannot be changed in place, unless it holds data' },
    prune: { value: 'NAME', help: 'Delete what an earlier apply under this name made and this one lacks' },
    'prune-data': { help: 'Prune what holds data, such as CRDs and claims, and what is marked to keep too' },
    adopt: { help: 'Let later runs prune objects of the input that something else made' },
    'inventory-namespace': { value: 'NAME', help: 'Where the inventory of --prune is kept (default: kube-system)' },
    json: { help: 'Print the result as JSON' },
  },
  examples: ['apply dist', 'apply dist --prune prod --recreate', 'apply dist --context staging --dry-run'],
  run,
};

async function run(args: Arguments, output: Output): Promise<ExitCode> {
  const options = readOptions(args);
  const danger = options.prune ? ' Pruning against an empty input would delete everything, so it is refused.' : '';
  const entries = readDeliverable(args.positionals[0], danger);
  const session = new Session(await Kubectl.inContext(args.value('context')), options, output.err);
  try {
    const outcomes = await deliver(session, entries);
    const { dryRun: isDryRun } = options;
    output.out(
      args.has('json') ? JSON.stringify(reportAsJson(outcomes, isDryRun), null, 2) : reportAsText(outcomes, isDryRun),
    );
    return ExitCode.OK;
  } catch (error) {
    if (error instanceof KubectlError) throw new InputError(`${session.phase}: ${session.hide(error.message)}`);
    if (!(error instanceof ApplyFailure)) throw error;
    output.err(`error: ${error.message}`);
    return error.exitCode;
  }
}

async function deliver(session: Session, entries: readonly Sourced[]): Promise<Outcome[]> {
  const plan = await makePlan(session, entries);
  if (!session.options.dryRun) return outcomesOf(plan, [], await new Execution(session, plan).run());
  const unchecked = await dryRun(session, plan);
  return outcomesOf(
    plan,
    unchecked.map(({ object, reason }) => ({ object, reason: session.hide(reason) })),
  );
}

export function readOptions(args: Arguments): ApplyOptions {
  return {
    namespace: namespaceFlag(args, 'namespace'),
    dryRun: args.has('dry-run'),
    wait: !args.has('no-wait'),
    timeoutSeconds: parseSeconds(args.value('timeout') ?? DEFAULT_TIMEOUT),
    recreate: args.has('recreate'),
    prune: readPruneOptions(args),
  };
}

function readPruneOptions(args: Arguments): PruneOptions | undefined {
  const name = args.value('prune');
  if (name === undefined) {
    const stray = PRUNE_FLAGS.find((flag) => args.has(flag));
    if (stray) throw new UsageError(`--${stray} has no effect without --prune. Add --prune NAME.`);
    return undefined;
  }
  if (!DNS_SUBDOMAIN.accepts(name) || !DNS_SUBDOMAIN.accepts(INVENTORY_PREFIX + name)) {
    throw new UsageError(`--prune is ${show(name)}. ${DNS_LABEL.fix}`);
  }
  return {
    name,
    inventoryNamespace: namespaceFlag(args, 'inventory-namespace') ?? 'kube-system',
    includeData: args.has('prune-data'),
    adopt: args.has('adopt'),
  };
}

function parseSeconds(text: string): number {
  const match = DURATION.exec(text);
  if (!match) throw new UsageError(`--timeout is ${show(text)}. Use seconds, or a time such as 90s, 10m or 1h30m.`);
  const [hours, minutes, seconds, milliseconds] = match.slice(1).map((part) => Number(part ?? 0));
  return hours * 3600 + minutes * 60 + seconds + milliseconds / 1000;
}
