import { findDefaults, FoundImage, imageFinder, standInTest } from '../../core/image/find';
import { pulledNamesOf } from '../../core/image/places';
import { systemFault } from '../../core/image/policy';
import { isKubeObject, Sourced } from '../../core/kube/object';
import { ObjectSet } from '../../core/kube/object-set';
import { addToGroup } from '../../core/util/collections';
import { oneLine, show } from '../../core/util/errors';
import { compareText, Json } from '../../core/util/json';
import { describeOrigin, originAt } from '../../core/util/origin';
import { VENDORS } from '../../core/vendors';
import { readDocuments } from '../../core/yaml/read';
import { Command, ExitCode, UsageError } from '../command';

export const command: Command = {
  positionals: ['PATH...'],
  description:
    'Lists each image in manifests, bundles or catalogs, and where it sits: in containers, variables, flags,\n' +
    'custom resources, CSVs, CRD defaults, and YAML or JSON that is held as text.',
  flags: {
    json: { help: 'Print [{image, locations: [{file, path}]}]' },
    'node-os': { value: 'NAME', repeatable: true, help: "A node's operating system, for drivers whose tags end in it" },
    quiet: { help: 'Print only the images, one a line' },
  },
  examples: ['images dist', 'images --json bundle catalog', 'images --quiet - < operator.yaml'],

  run(args, output) {
    const systems = args.values('node-os');
    const stray = systems.find(systemFault);
    if (stray !== undefined) throw new UsageError(`--node-os is ${show(stray)}. ${systemFault(stray)}`);
    const warn = (message: string): void => output.err(`warning: ${message}`);
    const documents = args.positionals.flatMap((path) => readDocuments(path, { onRepeatedKey: warn }));
    const listing = { documents, systems, warn };
    if (args.has('json')) {
      const entries = byImage(listing, toLocation).map(([image, locations]) => ({ image, locations }));
      output.out(JSON.stringify(entries, null, 2));
      return ExitCode.OK;
    }
    const lines = args.has('quiet')
      ? byImage(listing, toLocation).map(([image]) => image)
      : byImage(listing, toLine).flat(2);
    if (lines.length > 0) output.out(lines.join('\n'));
    else output.err('No images found.');
    return ExitCode.OK;
  },
};

interface Listing {
  readonly documents: readonly Sourced<Json>[];
  readonly systems: readonly string[];
  warn(message: string): void;
}

/** Places are described document by document, since a line number costs a second parse of its document. */
function byImage<T>(
  { documents, systems, warn }: Listing,
  describe: (found: FoundImage, document: Sourced<Json>) => T,
): [image: string, places: T[]][] {
  const find = imageFinder({ vendors: VENDORS });
  const objects = new ObjectSet(documents.filter(({ object }) => isKubeObject(object)));
  const isStandIn = standInTest([objects], VENDORS);
  const defaults = findDefaults(objects, VENDORS);
  const images = new Map<string, T[]>();
  const warnings = new Set(
    VENDORS.flatMap((vendor) => vendor.images?.hiddenIn?.(objects) ?? []).map(
      ({ at, fault }) => `${describeOrigin(at.origin)}: ${fault}`,
    ),
  );
  for (const document of documents) {
    const own = defaults.get(document.object) ?? [];
    for (const { doubt } of own) if (doubt) warnings.add(`${describeOrigin(document.origin)}: ${doubt}`);
    for (const found of [...find(document.object, objects), ...own]) {
      if (isStandIn(document.object, found.image)) continue;
      for (const image of pulledNamesOf(found, systems)) {
        addToGroup(images, image, describe(found, document));
        if (systems.length > 0 || !found.nodeSuffix?.on || found.reference.digest || found.isDormant) continue;
        warnings.add(`the tag of ${image} depends on the node's operating system. Give it with --node-os.`);
      }
    }
  }
  for (const warning of warnings) warn(warning);
  return [...images].sort(([left], [right]) => compareText(left, right));
}

function toLocation({ pointer, textLine }: FoundImage, { origin }: Sourced<Json>): object {
  return { file: origin.file, path: pointer, line: textLine };
}

function toLine({ path, pointer, textLine, isDormant }: FoundImage, { origin }: Sourced<Json>): string {
  const within = textLine === undefined ? '' : ` (line ${textLine} of that text)`;
  return oneLine(`  ${describeOrigin(originAt(origin, path))} ${pointer}${within}${isDormant ? ' (not started)' : ''}`);
}
