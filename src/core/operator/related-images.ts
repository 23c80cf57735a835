import { imageNameOf } from '../image/reference';
import { allContainersOf } from '../kube/pods';
import { recordsIn } from '../util/json';
import { Csv } from './csv';

const PREFIX = 'RELATED_IMAGE_';

/** The variable that holds an operand's image by convention: `log-shipper` is in `RELATED_IMAGE_LOG_SHIPPER`. */
export function relatedImageVariable(operand: string): string {
  return `${PREFIX}${operand.toUpperCase().replace(/\W/g, '_')}`;
}

/**
 * Adds to `spec.relatedImages` each image that the CSV runs or hands on and does not list yet.
 *
 * @param operandEnv the variable of each operand, for those that are not `RELATED_IMAGE_*`
 * @param others further images, from elsewhere in the bundle
 */
export function completeRelatedImages(
  csv: Csv,
  operandEnv: Readonly<Record<string, string>> = {},
  others: readonly string[] = [],
): void {
  const listed = recordsIn(csv.spec?.relatedImages);
  const images = new Set(listed.map(({ image }) => image));
  const names = new Set(listed.map(({ name }) => name));
  const add = (wanted: string, image: unknown): void => {
    if (typeof image !== 'string' || !/^[^\s$]+$/.test(image) || images.has(image)) return;
    let name = wanted;
    for (let count = 2; names.has(name); count++) name = `${wanted}-${count}`;
    names.add(name);
    images.add(image);
    csv.spec!.relatedImages = [...recordsIn(csv.spec!.relatedImages), { name, image }];
  };
  const operands = new Map(Object.entries(operandEnv).map(([operand, variable]) => [variable, operand]));
  const containers = allContainersOf(csv);
  for (const { name, value } of containers.flatMap(({ env }) => recordsIn(env))) {
    const operand = operands.get(name) ?? operandNamedBy(String(name));
    // Mirroring tools take no scheme.
    if (operand) add(operand, typeof value === 'string' ? value.replace(/^oci:\/\//, '') : value);
  }
  for (const { name, image } of containers) add(name, image);
  for (const image of others) add(imageNameOf(image)!, image);
}

function operandNamedBy(variable: string): string | undefined {
  return variable.startsWith(PREFIX) ? variable.slice(PREFIX.length).toLowerCase().replaceAll('_', '-') : undefined;
}
