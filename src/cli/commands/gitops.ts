import * as fs from 'node:fs';
import * as path from 'node:path';
import { argoCdLayout, fluxLayout, fluxNamesIn, FluxOptions } from '../../core/export/gitops';
import { DNS_LABEL, DNS_SUBDOMAIN } from '../../core/kube/names';
import { InputError, show } from '../../core/util/errors';
import { writeOwnedFiles } from '../../core/util/owned-files';
import { Arguments, Command, ExitCode, namespaceFlag, Output, UsageError } from '../command';
import { readExportInput } from '../export-input';

const FLUX_FLAGS = ['source', 'path', 'name', 'flux-namespace'];
const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'Bucket', 'ExternalArtifact'];
/** Flux puts a Kustomization's name in a label, and we add "-custom-resources". */
const LONGEST_NAME = 46;

export const command: Command = {
  positionals: ['PATH'],
  description:
    'Writes objects for Argo CD or Flux to deploy from git. The controller then applies them phase by phase,\n' +
    'and prunes no kind that holds data.',
  flags: {
    for: { value: 'argocd|flux', help: 'The controller (required)' },
    out: { value: 'DIR', help: 'The folder to write (required). Files of your own in it are left alone' },
    namespace: { value: 'NAME', help: "For objects that name none (default: the Application's; for Flux, default)" },
    crds: { value: 'PATH', repeatable: true, help: 'CRDs that the cluster has already, for the scope of their kinds' },
    source: { value: 'KIND/NAME', help: "Flux's source that holds DIR (default: GitRepository/flux-system)" },
    path: { value: 'PATH', help: "For Flux, where DIR lies in that source (default: its path in DIR's git checkout)" },
    name: { value: 'NAME', help: "Starts the names of Flux's Kustomizations (default: cdk8s)" },
    'flux-namespace': { value: 'NAME', help: 'Holds the source and the Kustomizations (default: flux-system)' },
  },
  examples: ['gitops dist --for argocd --out deploy', 'gitops dist --for flux --out clusters/prod/operators'],
  run,
};

function run(args: Arguments, output: Output): ExitCode {
  const controller = args.value('for');
  if (controller !== 'argocd' && controller !== 'flux') {
    throw new UsageError(`--for is ${controller ? show(controller) : 'missing'}. Write --for argocd or --for flux.`);
  }
  const stray = controller === 'argocd' && FLUX_FLAGS.find((flag) => args.value(flag) !== undefined);
  if (stray) throw new UsageError(`--${stray} is only for Flux. Remove it.`);
  const { entries, out, ...placing } = readExportInput(args, controller === 'flux' ? 'default' : undefined);
  const flux = controller === 'flux' ? fluxFlags(args, out, output) : undefined;
  requireSameKustomizations(out, flux);
  const layout = flux ? fluxLayout(entries, { ...placing, ...flux }) : argoCdLayout(entries, placing);
  writeOwnedFiles(out, 'layout', layout.files);
  for (const warning of layout.warnings) output.err(`warning: ${warning}`);
  output.out(`Wrote ${layout.files.size} file${layout.files.size === 1 ? '' : 's'} to ${out}.`);
  return ExitCode.OK;
}

/** A forgotten flag must not remove a Kustomization, since Flux then deletes all that it has applied. */
function requireSameKustomizations(out: string, next?: Pick<FluxOptions, 'name' | 'fluxNamespace'>): void {
  const earlier = fluxNamesIn(out);
  if (!earlier || (earlier.name === next?.name && earlier.fluxNamespace === next.fluxNamespace)) return;
  throw new InputError(
    `${out} was written with --for flux --name ${earlier.name} --flux-namespace ${earlier.fluxNamespace}. With other ` +
      'values Flux would prune all that it has applied from there, so nothing was written. Give the same ones, or ' +
      'delete the folder first if you mean to start again.',
  );
}

function fluxFlags(
  args: Arguments,
  out: string,
  output: Output,
): Pick<FluxOptions, 'name' | 'fluxNamespace' | 'source' | 'path'> {
  const name = args.value('name') ?? 'cdk8s';
  if (!DNS_LABEL.accepts(name) || name.length > LONGEST_NAME) {
    throw new UsageError(`--name is ${show(name)}. Use at most ${LONGEST_NAME} lower-case letters, digits and "-".`);
  }
  const given = args.value('source') ?? 'flux-system';
  const [, kind = SOURCE_KINDS[0], sourceName] = /^(?:([^/]*)\/)?(.*)$/s.exec(given)!;
  if (!SOURCE_KINDS.includes(kind) || !DNS_SUBDOMAIN.accepts(sourceName)) {
    throw new UsageError(
      `--source is ${show(given)}. Write KIND/NAME, where KIND is one of ${SOURCE_KINDS.join(', ')}.`,
    );
  }
  const place = args.value('path') ?? pathInCheckout(out);
  if (place === undefined) {
    output.err(
      `warning: ${out} is in no git checkout, so it is taken as the root of Flux's source. If it is not, pass --path.`,
    );
  }
  const steps = (place ?? '').split(/[\\/]/).filter((step) => step !== '' && step !== '.');
  if (steps.includes('..')) {
    throw new UsageError(`--path is ${show(place)}. Give a path inside the source, with no "..".`);
  }
  const fluxNamespace = namespaceFlag(args, 'flux-namespace') ?? 'flux-system';
  return { name, fluxNamespace, source: { kind, name: sourceName }, path: steps.join('/') };
}

function pathInCheckout(out: string): string | undefined {
  for (let folder = path.resolve(out); ; folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, '.git'))) return path.relative(folder, out);
    if (folder === path.dirname(folder)) return undefined;
  }
}
