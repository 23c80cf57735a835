import * as path from 'node:path';
import { PASSED_OVER_HOOKS, placeOffline, warningsOf } from '../../core/export/placed';
import { rootModules } from '../../core/export/terraform/modules';
import { consequencesOf, schemasIn, unplannable } from '../../core/export/terraform/provider';
import { terraformWarnings } from '../../core/export/terraform/warnings';
import { manifestsIn, manifestsWritten, writeModules } from '../../core/export/terraform/write';
import { isNeverInstalled } from '../../core/kube/helm-hooks';
import { InputError } from '../../core/util/errors';
import { Arguments, Command, ExitCode, Output } from '../command';
import { readExportInput } from '../export-input';

export const command: Command = {
  positionals: ['PATH'],
  description:
    'Writes objects as kubernetes_manifest resources in Terraform JSON. Each sub-folder of DIR is a root module;\n' +
    'apply them in the order of their names. The provider finds the cluster through KUBE_CONFIG_PATH.',
  flags: {
    out: { value: 'DIR', help: 'The folder for the modules (required). State and other files in it are left alone' },
    wait: { help: 'Make the modules wait for rollouts, and not only for CRDs' },
    namespace: { value: 'NAME', help: 'For objects that name none (default: default)' },
    crds: {
      value: 'PATH',
      repeatable: true,
      help: 'CRDs that the cluster has already, for the scope and fields of their kinds',
    },
    recreate: { help: 'Allow a change that makes Terraform destroy an object and make it again' },
    json: { help: 'Print the modules as JSON' },
  },
  examples: ['terraform dist --out terraform', 'terraform dist --out terraform --wait'],
  run,
};

function run(args: Arguments, output: Output): ExitCode {
  const { entries, out, ...placing } = readExportInput(args, 'default');
  const installed = entries.filter(({ object }) => !isNeverInstalled(object));
  const { objects, warnings } = placeOffline(installed, placing);
  const modules = rootModules(objects, { waitForRollouts: args.has('wait') });
  const before = manifestsWritten(modules, out);
  const schemaOf = schemasIn([...placing.crds, ...objects]);
  refuse(
    unplannable(objects, schemaOf),
    "Terraform's provider cannot plan these, so nothing was written",
    'Remove what is named, or leave these objects out and deliver them with "apply".',
  );
  const after = modules.flatMap(({ configuration }) => manifestsIn(configuration));
  const { replaced, warnings: consequences } = consequencesOf(before, after, schemaOf);
  refuse(
    args.has('recreate') ? [] : replaced,
    'Terraform would destroy these and make them again, so nothing was written',
    'Undo the change, or pass --recreate to allow it.',
  );
  const written = writeModules(modules, out);
  const cautions = [
    ...warningsOf(
      [PASSED_OVER_HOOKS],
      entries.map(({ object }) => object),
    ),
    ...terraformWarnings(objects),
    ...replaced.map((line) => `Terraform will destroy and make again ${line}.`),
  ];
  for (const warning of [...warnings, ...cautions, ...consequences]) output.err(`warning: ${warning}`);
  const listed = written.map(({ folder, resourceCount }) => ({
    path: path.join(out, folder),
    resources: resourceCount,
  }));
  output.out(args.has('json') ? JSON.stringify(listed, null, 2) : listed.map((module) => module.path).join('\n'));
  return ExitCode.OK;
}

function refuse(lines: readonly string[], heading: string, fix: string): void {
  if (lines.length > 0) throw new InputError(`${heading}:\n${lines.map((line) => `  ${line}.\n`).join('')}${fix}`);
}
