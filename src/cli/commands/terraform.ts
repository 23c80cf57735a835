import * as path from 'node:path';
import { rootModules } from '../../core/export/terraform/modules';
import { nameSome, terraformWarnings } from '../../core/export/terraform/warnings';
import { writeModules } from '../../core/export/terraform/write';
import { groupKindOf, KubeObject, Sourced } from '../../core/kube/object';
import { Phase, phaseOf } from '../../core/kube/phases';
import { placeObjects } from '../../core/kube/placement';
import { isBuiltIn, isCrd, kindDefinedBy, KindScopes } from '../../core/kube/scope';
import { InputError } from '../../core/util/errors';
import { displayName, isFolder } from '../../core/util/files';
import { VENDORS_CLUSTER_SCOPED_KINDS } from '../../core/vendors';
import { readObjects } from '../../core/yaml/read';
import { Arguments, Command, ExitCode, namespaceFlag, Output, UsageError } from '../command';

export const command: Command = {
  positionals: ['PATH'],
  description:
    'Writes objects as kubernetes_manifest resources in Terraform JSON. Each sub-folder of DIR is a root module;\n' +
    'apply them in the order of their names. The provider finds the cluster through KUBE_CONFIG_PATH.',
  flags: {
    out: { value: 'DIR', help: 'The folder for the modules (required). State and other files in it are left alone' },
    wait: { help: 'Make the modules wait for rollouts, and not only for CRDs' },
    namespace: { value: 'NAME', help: 'For objects that name none (default: default)' },
    crds: { value: 'PATH', repeatable: true, help: 'CRDs that the cluster has already, for the scope of their kinds' },
    json: { help: 'Print the modules as JSON' },
  },
  examples: ['terraform dist --out terraform', 'terraform dist --out terraform --wait'],
  run,
};

function run(args: Arguments, output: Output): ExitCode {
  const [source] = args.positionals;
  const out = args.value('out');
  if (out === undefined) throw new UsageError('--out is missing. Write --out DIR.');
  const way = path.relative(source, out);
  // The reader passes over hidden folders, and ".." leads outside.
  if (isFolder(source) && !way.startsWith('.') && !path.isAbsolute(way)) {
    throw new UsageError(`--out lies in ${source}, where the next run would read it as input. Choose another folder.`);
  }
  const entries = readObjects(source);
  if (entries.length === 0) {
    throw new InputError(`${displayName(source)}: there are no objects here. Check the path, or run synth first.`);
  }
  const objects = place(entries, args, output);
  const written = writeModules(rootModules(objects, { waitForRollouts: args.has('wait') }), out);
  for (const warning of terraformWarnings(objects)) output.err(`warning: ${warning}`);
  const modules = written.map(({ folder, resourceCount }) => ({
    path: path.join(out, folder),
    resources: resourceCount,
  }));
  output.out(args.has('json') ? JSON.stringify(modules, null, 2) : modules.map((module) => module.path).join('\n'));
  return ExitCode.OK;
}

/** With no cluster to ask, the scope of a custom resource is known only from its CRD. */
function place(entries: readonly Sourced[], args: Arguments, output: Output): KubeObject[] {
  const fallback = namespaceFlag(args, 'namespace') ?? 'default';
  const all = [...args.values('crds').flatMap((crds) => readObjects(crds)), ...entries].map(({ object }) => object);
  const scopes = new KindScopes(all, VENDORS_CLUSTER_SCOPED_KINDS);
  const defined = new Set(all.filter(isCrd).map(kindDefinedBy));
  const guessed: KubeObject[] = [];
  const placed = placeObjects(entries, (object) => {
    if (scopes.isClusterScoped(object)) return undefined;
    if (object.metadata.namespace) return object.metadata.namespace;
    // The kinds with an earlier phase are well known, and so is their scope.
    if (isBuiltIn(object) || defined.has(groupKindOf(object)) || phaseOf(object) !== Phase.CUSTOM_RESOURCES) {
      return fallback;
    }
    guessed.push(object);
    return undefined;
  });
  if (guessed.length > 0) {
    output.err(
      `warning: these have no namespace and no known CRD, so they were written as cluster-scoped: ${nameSome(guessed)}. ` +
        'If that is wrong, set their namespace or pass --crds.',
    );
  }
  return placed.map(({ object }) => object);
}
