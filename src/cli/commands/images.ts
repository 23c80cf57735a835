import { FoundImage, imageFinder, standInTest } from '../../core/image/find';
import { isKubeObject, Sourced } from '../../core/kube/object';
import { ObjectSet } from '../../core/kube/object-set';
import { oneLine } from '../../core/util/errors';
import { compareText, Json } from '../../core/util/json';
import { describeOrigin, originAt } from '../../core/util/origin';
import { VENDORS } from '../../core/vendors';
import { readDocuments } from '../../core/yaml/read';
import { Command, ExitCode } from '../command';

export const command: Command = {
  positionals: ['PATH...'],
  description:
    'Lists each image in manifests, bundles or catalogs, and where it sits: in containers, variables, flags,\n' +
    'custom resources, CSVs, CRD defaults, and YAML or JSON that is held as text.',
  flags: {
    json: { help: 'Print [{image, locations: [{file, path}]}]' },
    quiet: { help: 'Print only the images, one a line' },
  },
  examples: ['images dist', 'images --json bundle catalog', 'images --quiet - < operator.yaml'],

  run(args, output) {
    const onRepeatedKey = (message: string): void => output.err(`warning: ${message}`);
    const documents = args.positionals.flatMap((path) => readDocuments(path, { onRepeatedKey }));
    if (args.has('json')) {
      const entries = byImage(documents, toLocation).map(([image, locations]) => ({ image, locations }));
      output.out(JSON.stringify(entries, null, 2));
      return ExitCode.OK;
    }
    const lines = args.has('quiet')
      ? byImage(documents, toLocation).map(([image]) => image)
      : byImage(documents, toLine).flat(2);
    if (lines.length > 0) output.out(lines.join('\n'));
    else output.err('No images found.');
    return ExitCode.OK;
  },
};

/** Places are described document by document, since a line number costs a second parse of its document. */
function byImage<T>(
  documents: readonly Sourced<Json>[],
  describe: (found: FoundImage, document: Sourced<Json>) => T,
): [image: string, places: T[]][] {
  const find = imageFinder({ vendors: VENDORS });
  const isStandIn = standInTest([new ObjectSet(documents.filter(({ object }) => isKubeObject(object)))], VENDORS);
  const images = new Map<string, T[]>();
  for (const document of documents) {
    for (const found of find(document.object)) {
      if (isStandIn(document.object, found.image)) continue;
      if (!images.has(found.image)) images.set(found.image, []);
      images.get(found.image)!.push(describe(found, document));
    }
  }
  return [...images].sort(([left], [right]) => compareText(left, right));
}

function toLocation({ pointer, textLine }: FoundImage, { origin }: Sourced<Json>): object {
  return { file: origin.file, path: pointer, line: textLine };
}

function toLine({ path, pointer, textLine }: FoundImage, { origin }: Sourced<Json>): string {
  const within = textLine === undefined ? '' : ` (line ${textLine} of that text)`;
  return oneLine(`  ${describeOrigin(originAt(origin, path))} ${pointer}${within}`);
}
