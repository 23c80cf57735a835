import { withServerFindings } from '../../core/check/built-in';
import { BUNDLE_RULES } from '../../core/check/bundle';
import { bundleLayout } from '../../core/check/bundle/layout';
import { checkCatalog } from '../../core/check/catalog';
import { checkCluster } from '../../core/check/cluster';
import { Finding, runRules } from '../../core/check/finding';
import { parseKubernetesVersion, readCrds, Target } from '../../core/check/target';
import { DNS_SUBDOMAIN } from '../../core/kube/names';
import { readBundle } from '../../core/olm/bundle/read';
import { InputError, show } from '../../core/util/errors';
import { displayName, STDIN } from '../../core/util/files';
import { VENDORS } from '../../core/vendors';
import { readInputs } from '../check/inputs';
import { findingAsText, findingsAsJson, summary } from '../check/report';
import { waiversIn } from '../check/waive';
import { Arguments, Command, ExitCode, Output, UsageError } from '../command';

export const command: Command = {
  positionals: ['PATH...'],
  description:
    'Runs the rules that synth runs, with no cluster. The objects under all paths count as one cluster;\n' +
    'each bundle and each catalog is checked by itself. Exits 1 on an error, and 0 on warnings alone.',
  flags: {
    kubernetes: { value: 'VERSION', help: 'Make an error of what this version of Kubernetes would refuse' },
    complete: { help: 'Take the objects for all that the cluster will have, so that an absent one is an error' },
    provides: { value: 'GROUP', repeatable: true, help: 'An API group that the cluster has already' },
    strict: { help: 'Exit 1 on a warning too' },
    crds: { value: 'PATH', repeatable: true, help: 'Also check custom resources against these CRDs' },
    each: { help: 'Take each file or folder directly under a path for a cluster of its own' },
    waive: { value: 'RULE', repeatable: true, help: 'Silence a rule' },
    json: { help: 'Print the findings as a JSON list' },
  },
  examples: [
    'check dist',
    'check dist --kubernetes 1.34 --complete',
    'check dist --each',
    'check resources.yaml --crds vendor/crds',
    'check bundle catalog --json',
  ],

  run(args, output): ExitCode {
    const isWaived = waiversIn(args);
    if ([...args.positionals, ...args.values('crds')].filter((path) => path === STDIN).length > 1) {
      throw new UsageError('standard input can be read only once. Give - for one path at most.');
    }
    const target = targetIn(args);
    const inputs = readInputs(args.positionals, args.has('each'));
    const { clusters, malformed, bundleFolders, catalogs, strays } = inputs;
    for (const place of strays) output.err(`note: ${place}: this is not a Kubernetes object, and is passed over.`);
    if (clusters.length + malformed.length + bundleFolders.length + catalogs.length === 0) {
      const paths = args.positionals.map(displayName).join(', ');
      throw new InputError(`${paths}: there is no object, bundle or catalog to check. Give a path that has one.`);
    }

    const all = [
      ...(malformed.length > 0 ? checkCluster([], VENDORS, { malformed }) : []),
      ...clusters.flatMap((objects) =>
        checkCluster(objects, VENDORS, { installedCrds: target.crds, targetOf: () => target }),
      ),
      ...bundleFolders.flatMap((folder) => checkBundle(folder, target, output)),
      ...catalogs.flatMap(checkCatalog),
    ];
    const findings = all.filter((finding) => !isWaived(finding));
    if (args.has('json')) {
      output.out(findingsAsJson(findings));
    } else {
      output.out([...findings.map(findingAsText), summary(inputs, findings, all.length - findings.length)].join('\n'));
    }
    const fails = findings.some(({ severity }) => severity === 'error' || args.has('strict'));
    return fails ? ExitCode.FOUND : ExitCode.OK;
  },
};

function targetIn(args: Arguments): Target {
  const [version] = args.values('kubernetes');
  const kubernetes = parseKubernetesVersion(version);
  if (version !== undefined && !kubernetes) {
    throw new UsageError(`--kubernetes is ${show(version)}. Give a version such as 1.34 or 1.34.3.`);
  }
  const provides = args.values('provides');
  const notGroup = provides.find((group) => !DNS_SUBDOMAIN.accepts(group));
  if (notGroup !== undefined) {
    throw new UsageError(
      `--provides is ${show(notGroup)}. Give an API group with no version, such as cert-manager.io.`,
    );
  }
  const crds = args.values('crds').flatMap((path) => readCrds(path, '--crds'));
  return { kubernetes, complete: args.has('complete'), provides, crds };
}

function checkBundle(folder: string, target: Target, output: Output): Finding[] {
  try {
    const contents = readBundle(folder);
    for (const warning of contents.warnings) output.err(`warning: ${warning}`);
    return withServerFindings(
      runRules(BUNDLE_RULES, contents, () => target),
      contents,
      target,
    );
  } catch (error) {
    // The reader names a file that it cannot read, and the folder when the files do not make a bundle.
    const place = `${folder}: `;
    if (!(error instanceof InputError) || !error.message.startsWith(place)) throw error;
    return runRules([bundleLayout], { folder, fault: error.message.slice(place.length) });
  }
}
