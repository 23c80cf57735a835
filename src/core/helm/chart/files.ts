import { gzipSync } from 'node:zlib';
import { parseReference } from '../../image/reference';
import { ImageVendor } from '../../image/vendor';
import { describeObject, groupKindOf, identityOf, KubeObject, Sourced } from '../../kube/object';
import { ROLLOUT_KINDS } from '../../kube/phases';
import { isCrd, kindDefinedBy } from '../../kube/scope';
import { namespaceObject } from '../../operator/install/target';
import { OperatorModel, operatorVersionOf } from '../../operator/model';
import { isVersion } from '../../operator/version-range';
import { groupBy } from '../../util/collections';
import { propError } from '../../util/errors';
import { deepEqual, Json, recordsIn, stringsIn } from '../../util/json';
import { GENERATED_MARK } from '../../util/owned-files';
import { toYaml } from '../../yaml/write';
import { Binding } from './bindings';
import { ChartImages } from './images';
import { chooserOf, declareSwitches, helpersOf, variantExpressions, watchedList } from './switches';
import { action, Slot, TemplateWriter, token, when } from './template';
import { ChartValues, markdownText } from './values';
import { NAMESPACE, Variant, variantsOf, WATCHED } from './variants';
import { ChartWorkloads } from './workloads';

/** A comment of YAML's would be rendered, as a document of its own where all else is switched off. */
const TEMPLATE_MARK = `{{- /* ${GENERATED_MARK.slice(2).trimEnd()} */}}\n`;
const MIB = 2 ** 20;
const LARGEST_FILE = 5 * MIB;
/** Helm keeps a release in one Secret. */
const LARGEST_RELEASE = MIB;
const LONGEST_FILE_STEM = 80;

export interface ChartSpec {
  /** Leads each message. */
  readonly where: string;
  readonly name: string;
  readonly version: string;
  readonly model: OperatorModel;
  readonly bindings: Readonly<Record<string, Binding>>;
  readonly vendors: readonly ImageVendor[];
  /** Changes the images of one install, in place. */
  rewrite(objects: Sourced[]): void;
}

/** The files of an operator's chart, by their paths in its folder. */
export function chartFiles(spec: ChartSpec): { files: Map<string, string>; warnings: string[] } {
  const { where, name, model } = spec;
  const variants = variantsOf(where, model, spec.rewrite);
  const plain = variants[0].objects.map(({ object }) => object);
  const rendered = JSON.stringify(plain);
  const values = new ChartValues();
  const { expressions, checks } = openToValues(spec, variants, values);
  const refusals = [...declareSwitches(values, name, model, variants), ...checks];

  const files = new Map([
    ['Chart.yaml', GENERATED_MARK + toYaml(metadataOf(spec))],
    ['values.yaml', `${GENERATED_MARK}\n${values.toValuesFile()}`],
    ['values.schema.json', `${JSON.stringify(values.toSchema(), null, 2)}\n`],
    ['README.md', readmeOf(spec, values)],
    ['.helmignore', `${GENERATED_MARK}.cdk8s-operator-kit*\n.git/\n.DS_Store\n`],
    ['templates/_helpers.tpl', TEMPLATE_MARK + helpersOf(name, variants)],
    ['templates/checks.yaml', TEMPLATE_MARK + refusals.join('')],
  ]);
  const writer = new TemplateWriter(new Map([...variantExpressions(name), ...expressions]));
  const forms = variants.flatMap((variant) => variant.objects.map(({ object }) => [variant, object] as const));
  for (const same of groupBy(forms, ([, object]) => identityOf(object)).values()) {
    // Of an object that the definition holds twice, the last counts.
    const distinct = [...new Map(same)];
    files.set(fileNameFor(distinct[0][1], files), TEMPLATE_MARK + templateOf(name, distinct, variants, writer));
  }
  const warnings = [...ownResourceWarnings(plain), ...sizeWarnings(files, rendered)];
  return { files, warnings: warnings.map((warning) => `${where}: ${warning}`) };
}

/** Puts tokens and slots in the variants' objects, and so declares the values. */
function openToValues(
  { where, name, model, bindings, vendors }: ChartSpec,
  variants: readonly Variant[],
  values: ChartValues,
): { expressions: ReadonlyMap<string, string>; checks: ReadonlySet<string> } {
  const images = new ChartImages(values, name, vendors);
  const workloads = new ChartWorkloads(values, name, bindings);
  const objects = variants.flatMap((variant) => variant.objects.map(({ object }) => object));
  const pods = objects.filter((object) => ROLLOUT_KINDS.includes(groupKindOf(object)) && object.spec?.template?.spec);
  const operators = pods.filter(({ metadata }) => metadata.name === model.main?.deployment);
  const [bound] = Object.keys(bindings);
  if (bound && operators.length === 0) {
    throw propError(where, `values.${bound}`, bindings[bound], 'The definition runs no container for it. Remove it.');
  }

  const { image } =
    recordsIn(operators[0]?.spec.template.spec.containers).find((one) => one.name === model.main?.container) ?? {};
  const reference = parseReference(image);
  if (reference) images.declare(image, reference, true);
  for (const object of objects) images.replaceIn(object);
  for (const workload of operators) workloads.openWorkload(workload, model.main!.container);
  for (const workload of pods.filter((one) => !operators.includes(one))) workloads.openWorkload(workload, undefined);
  for (const object of objects) {
    workloads.openMetadata(object, isCrd(object) ? declareCrds(values) : undefined);
    for (const { namespaceSelector } of recordsIn(object.webhooks)) {
      for (const term of recordsIn(namespaceSelector?.matchExpressions).filter((one) =>
        deepEqual(one.values, [WATCHED]),
      )) {
        term.values = new Slot((key, indent) => `${' '.repeat(indent)}${key}: {{ toJson ${watchedList(name)} }}\n`);
      }
    }
  }
  return { expressions: images.expressions, checks: workloads.checks };
}

/** Returns the expression for the annotation that keeps a CRD. */
function declareCrds(values: ChartValues): string {
  const declare = (name: string, description: string): string =>
    values.declare({ path: ['crds', name], description, schema: { type: 'boolean' }, initial: true });
  declare('enabled', 'Whether the release installs and upgrades the CRDs.');
  const keep = declare('keep', 'Whether the CRDs, and so all their custom resources, outlive the release.');
  return `(ternary (dict) (dict "helm.sh/resource-policy" "keep") (eq (toJson ${keep}) "false"))`;
}

function templateOf(
  chart: string,
  forms: [Variant, KubeObject][],
  variants: readonly Variant[],
  writer: TemplateWriter,
): string {
  const [[, first]] = forms;
  const choose = chooserOf(chart);
  const isInEachWatched = first.metadata.namespace === WATCHED;
  if (isInEachWatched) for (const [, { metadata }] of forms) metadata.namespace = token('each');
  let lines = writer.mergedFields(forms, 0, choose);
  if (isInEachWatched) {
    const range = `range $namespace := without ${watchedList(chart)} $.Release.Namespace`;
    lines = `${action(0, range)}---\n${lines}${action(0, 'end')}`;
  }
  if (forms.length < variants.length) {
    lines = when(
      0,
      choose(
        forms.map(([variant]) => variant),
        variants,
      ),
      lines,
    );
  }
  return when(0, isCrd(first) ? 'ne (toJson $.Values.crds.enabled) "false"' : undefined, lines);
}

function fileNameFor(object: KubeObject, taken: ReadonlyMap<string, string>): string {
  const { name = 'unnamed', namespace } = object.metadata;
  const words = `${isCrd(object) ? 'crd' : object.kind}-${name.replaceAll(NAMESPACE, '')}${namespace === WATCHED ? '-watched' : ''}`;
  const stem = `templates/${words
    .toLowerCase()
    .match(/[a-z\d]+/g)!
    .join('-')
    .slice(0, LONGEST_FILE_STEM)}`;
  let file = `${stem}.yaml`;
  for (let count = 2; taken.has(file); count++) file = `${stem}_${count}.yaml`;
  return file;
}

function metadataOf({ name, version, model }: ChartSpec): Json {
  const { minKubeVersion, keywords }: Json = model.csv.spec ?? {};
  return {
    apiVersion: 'v2',
    name,
    description: descriptionOf(model),
    type: 'application',
    version,
    appVersion: operatorVersionOf(model.csv),
    // Without a pre-release, the range would refuse a version such as 1.30.2-gke.1.
    kubeVersion: isVersion(minKubeVersion) ? `>=${minKubeVersion.split(/[-+]/)[0]}-0` : undefined,
    keywords: keywords && stringsIn(keywords),
  };
}

function descriptionOf({ name, csv }: OperatorModel): string {
  return String(csv.metadata.annotations?.description || csv.spec?.displayName || name)
    .replace(/\s+/g, ' ')
    .trim();
}

function readmeOf({ name, model }: ChartSpec, values: ChartValues): string {
  const labels = Object.entries(namespaceObject(model, name).metadata.labels ?? {});
  const security = labels
    .filter(([key]) => key.includes('pod-security'))
    .map(([key, value]) => markdownText(`${key}=${value}`));
  return [
    `<!-- ${GENERATED_MARK.slice(2).trimEnd()} -->`,
    `# ${name}`,
    markdownText(descriptionOf(model)),
    `\`\`\`sh\nhelm install ${name} . --namespace NAMESPACE --create-namespace\n\`\`\``,
    'The names of the objects do not depend on the name of the release, so install one release in a namespace.' +
      (security.length > 0 ? ` Give the namespace these labels first: ${security.join(', ')}.` : ''),
    '## Values',
    'Helm merges a map with its default, so set a key to `null` to remove it. A list replaces its default.',
    `${values.toTable()}\n`,
  ].join('\n\n');
}

function ownResourceWarnings(objects: readonly KubeObject[]): string[] {
  const defined = new Set(objects.filter(isCrd).map(kindDefinedBy));
  return objects
    .filter((object) => defined.has(groupKindOf(object)))
    .map((object) => describeObject({ ...object, metadata: { name: object.metadata.name } }))
    .map(
      (named) => `Helm cannot install ${named} in one release with its CRD. Leave it out of the definition with omit.`,
    );
}

/** A release holds the chart's files in base64 and what they render, all gzipped, and that in base64 again. */
function sizeWarnings(files: ReadonlyMap<string, string>, rendered: string): string[] {
  const fix = 'Leave the largest CRDs out of the definition with omit, and ship them apart.';
  const stored = Array.from(files.values(), (text) => Buffer.from(text).toString('base64')).join('');
  const size = ((gzipSync(stored).length + gzipSync(toYaml(JSON.parse(rendered))).length) * 4) / 3;
  return [
    ...[...files]
      .filter(([, text]) => Buffer.byteLength(text) > LARGEST_FILE)
      .map(([file]) => `${file} is over 5 MiB, so Helm will refuse the chart. ${fix}`),
    ...(size > LARGEST_RELEASE * 0.95
      ? [`a release of this chart takes about ${(size / MIB).toFixed(2)} MiB, and Helm can store 1 MiB. ${fix}`]
      : []),
  ];
}
