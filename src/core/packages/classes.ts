import { defaultSettingOf, renderChart } from '../helm/render';
import { heldBackCrds } from '../helm/render-doubts';
import { ChartInput, plainCrdsIn, readChart } from '../helm/render-input';
import { Sourced } from '../kube/object';
import { isCrd } from '../kube/scope';
import { readBundle } from '../olm/bundle/read';
import { InputError } from '../util/errors';
import { JsonObject, parseJsonObject } from '../util/json';
import { readObjects } from '../yaml/read';
import { declareKind, kindClassesOf, METADATA_DECLARATION } from './classes-kinds';
import { docComment, literal, Names, pascalCase } from './classes-text';
import { TypeWriter } from './classes-types';
import { PACKAGES_FOLDER, ReleaseName } from './folder';
import { Release } from './release';

const ANY_VALUES = '{ [key: string]: unknown }';

export interface GeneratedClasses {
  /** All of `operators/NAME/index.ts`. */
  readonly text: string;
  readonly operatorClass: string;
  readonly kindClasses: readonly string[];
  /** The values without which a chart leaves out its CRDs, as they are written in code. */
  readonly crdValues?: string;
  readonly warnings: readonly string[];
}

export interface Contents {
  readonly objects: readonly Sourced[];
  readonly chart?: ChartInput;
  readonly crdValues?: string;
  readonly warnings: readonly string[];
}

/** The operator's class, and one for each served version of each custom kind. */
export function generateClasses(release: Release): GeneratedClasses {
  const { objects, chart, crdValues, warnings } = contentsOf(release);
  const names = new Names();
  const kinds = kindClassesOf(objects.map(({ object }) => object).filter(isCrd), names);
  const wished = operatorClassOf(release.name);
  const operatorClass = names.claim(wished, `${wished}Install`);
  const [operatorProps, ...kindProps] = [operatorClass, ...kinds.map(({ name }) => name)].map((name) =>
    names.claim(`${name}Props`),
  );
  const types = new TypeWriter(names);
  const values = chart && valuesTypeOf(chart, operatorClass, types);
  const declarations = [
    header(release, kinds.length > 0),
    declareOperator(release, operatorClass, operatorProps, values),
    ...kinds.map((kind, index) => declareKind(kind, kindProps[index], types)),
    ...(kinds.length > 0 ? [METADATA_DECLARATION] : []),
    ...types.declarations,
  ];
  const kindClasses = kinds.map(({ name }) => name);
  return { text: declarations.join('\n'), operatorClass, kindClasses, crdValues, warnings };
}

/** The name of a package's operator class, unless one of its kinds has that name. */
export function operatorClassOf(packageName: string): string {
  const name = pascalCase(packageName).replace(/(Operator)?$/, 'Operator');
  return /^\d/.test(name) ? `Package${name}` : name;
}

export function linesToPaste(
  { name, version }: ReleaseName,
  { operatorClass, crdValues }: Pick<GeneratedClasses, 'operatorClass' | 'crdValues'>,
): { import: string; construct: string } {
  const values = crdValues ? `, values: ${crdValues}` : '';
  return {
    import: `import { ${operatorClass} } from ${literal(`./${PACKAGES_FOLDER}/${name}`)};`,
    construct: `new ${operatorClass}(chart, ${literal(name)}, { version: ${literal(version)}${values} });`,
  };
}

export function contentsOf(release: Release): Contents {
  if (release.form === 'chart') return chartContents(release);
  const objects = release.form === 'bundle' ? readBundle(release.path).objects : readObjects(release.path);
  return { objects, warnings: [] };
}

/** A chart may need values before it renders, and is still worth adding. */
function chartContents({ name, version, path }: Release): Contents {
  const chart = readChart(path);
  const warnings: string[] = [];
  if (chart.valuesSchema?.trim() && !parseJsonObject(chart.valuesSchema)) {
    warnings.push(`${name} ${version}: its values.schema.json is not a JSON object, so values has no type.`);
  }
  const setting = defaultSettingOf(chart);
  try {
    const objects = renderChart(chart, setting);
    const heldBack = heldBackCrds(chart, setting, objects);
    if (heldBack) warnings.push(`${name} ${version} installs its CRDs only with values: ${heldBack.values}.`);
    return { objects: [...objects, ...(heldBack?.crds ?? [])], chart, crdValues: heldBack?.values, warnings };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const reason = error.message.replace(`${path}: `, '');
    warnings.push(`${name} ${version} has classes only for the CRDs in its crds/ folder: ${reason}`);
    return { objects: plainCrdsIn(path), chart, warnings };
  }
}

function valuesTypeOf(chart: ChartInput, operatorClass: string, types: TypeWriter): string {
  const root: JsonObject | undefined = parseJsonObject(chart.valuesSchema ?? '');
  if (!root) return ANY_VALUES;
  const owner = `${operatorClass.replace(/Operator$/, '') || operatorClass}Values`;
  const type = types.typeOf({ ...root, type: 'object' }, { dialect: 'values', root, owner, fields: [] });
  // Anything but an interface or a map would not be a type of values.
  return /^([A-Z]\w*|\{.*\})$/.test(type) ? type : ANY_VALUES;
}

function header({ name, version }: Release, hasKinds: boolean): string {
  return [
    `// Generated by cdk8s-operator-kit from ${name} ${version}. Do not edit: "add" and "fetch" write it again.`,
    '/* eslint-disable */',
    ...(hasKinds ? ["import type * as cdk8s from 'cdk8s';"] : []),
    "import * as kit from 'cdk8s-operator-kit';",
    "import type * as constructs from 'constructs';\n",
  ].join('\n');
}

/** `version` is any string, since a bump must compile before `fetch` can learn of it. */
function declareOperator({ name, version }: Release, className: string, propsName: string, values?: string): string {
  const valuesMember = `  /** The chart's values, merged over its defaults. */\n  values?: ${values};\n`;
  return [
    `${docComment(`Installs ${name}.`)}export class ${className} extends kit.PackagedOperator {`,
    `  constructor(scope: constructs.Construct, id: string, props: ${propsName}) {`,
    `    super(scope, id, ${literal(name)}, props);`,
    '  }',
    '}',
    '',
    `export interface ${propsName} extends kit.${values ? 'PackagedOperatorProps' : 'OperatorOptions'} {`,
    `${docComment(`The release to install, such as ${literal(version)}.`, '  ')}  version: string;`,
    `${values ? valuesMember : ''}}\n`,
  ].join('\n');
}
