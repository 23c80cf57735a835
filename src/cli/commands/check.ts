import { BUNDLE_RULES } from '../../core/check/bundle';
import { bundleLayout } from '../../core/check/bundle/layout';
import { CATALOG_RULES } from '../../core/check/catalog';
import { checkCluster, ruleIdFix } from '../../core/check/cluster';
import { Finding, runRules } from '../../core/check/finding';
import { EVERY_RULE, isWaivedByAnnotation } from '../../core/check/waivers';
import { readBundle } from '../../core/olm/bundle/read';
import { InputError, show } from '../../core/util/errors';
import { displayName, STDIN } from '../../core/util/files';
import { VENDORS } from '../../core/vendors';
import { readCrds, readInputs } from '../check/inputs';
import { findingAsText, findingsAsJson, summary } from '../check/report';
import { Arguments, Command, ExitCode, Output, UsageError } from '../command';

export const command: Command = {
  positionals: ['PATH...'],
  description:
    'Runs the rules that synth runs, with no cluster. The objects under all paths count as one cluster;\n' +
    'each bundle and each catalog is checked by itself. Exits 1 on an error, and 0 on warnings alone.',
  flags: {
    crds: { value: 'PATH', repeatable: true, help: 'Also check custom resources against these CRDs' },
    each: { help: 'Take each file or folder directly under a path for a cluster of its own' },
    waive: { value: 'RULE', repeatable: true, help: 'Silence a rule' },
    json: { help: 'Print the findings as a JSON list' },
  },
  examples: [
    'check dist',
    'check dist --each',
    'check resources.yaml --crds vendor/crds',
    'check bundle catalog --json',
  ],

  run(args, output): ExitCode {
    const waivedIds = waivedIdsIn(args);
    if ([...args.positionals, ...args.values('crds')].filter((path) => path === STDIN).length > 1) {
      throw new UsageError('standard input can be read only once. Give - for one path at most.');
    }
    const installedCrds = args.values('crds').flatMap(readCrds);
    const inputs = readInputs(args.positionals, args.has('each'));
    const { clusters, bundleFolders, catalogs, strays } = inputs;
    for (const place of strays) output.err(`note: ${place}: this is not a Kubernetes object, and is passed over.`);
    if (clusters.length + bundleFolders.length + catalogs.length === 0) {
      const paths = args.positionals.map(displayName).join(', ');
      throw new InputError(`${paths}: there is no object, bundle or catalog to check. Give a path that has one.`);
    }

    const all = [
      ...clusters.flatMap((objects) => checkCluster(objects, VENDORS, { installedCrds })),
      ...bundleFolders.flatMap((folder) => checkBundle(folder, output)),
      ...catalogs.flatMap((documents) => runRules(CATALOG_RULES, documents)),
    ];
    const findings = all.filter(
      (finding) => !waivedIds.has(EVERY_RULE) && !waivedIds.has(finding.ruleId) && !isWaivedByAnnotation(finding),
    );
    if (args.has('json')) {
      output.out(findingsAsJson(findings));
    } else {
      output.out([...findings.map(findingAsText), summary(inputs, findings, all.length - findings.length)].join('\n'));
    }
    return findings.some(({ severity }) => severity === 'error') ? ExitCode.FOUND : ExitCode.OK;
  },
};

function waivedIdsIn(args: Arguments): Set<string> {
  for (const ruleId of args.values('waive')) {
    const fix = ruleIdFix(ruleId, VENDORS);
    if (fix) throw new UsageError(`--waive is ${show(ruleId)}. ${fix}`);
  }
  return new Set(args.values('waive'));
}

function checkBundle(folder: string, output: Output): Finding[] {
  try {
    const contents = readBundle(folder);
    for (const warning of contents.warnings) output.err(`warning: ${warning}`);
    return runRules(BUNDLE_RULES, contents);
  } catch (error) {
    // The reader names a file that it cannot read, and the folder when the files do not make a bundle.
    const place = `${folder}: `;
    if (!(error instanceof InputError) || !error.message.startsWith(place)) throw error;
    return runRules([bundleLayout], { folder, fault: error.message.slice(place.length) });
  }
}
