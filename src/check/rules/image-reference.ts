import { isRegistryHost, parseReference, referenceFault } from '../../image/reference';
import { JsonPath } from '../../manifest/json';
import { Json, KubeObject, Sourced } from '../../manifest/object';
import { CONTAINER_LISTS } from '../../manifest/pods';
import { isLiteral, OpenField, openFields } from '../open-fields';
import { Problem, Rule } from '../rule';
import { forEachContainer } from '../workloads';

/** Most references are short and of this form, and need no parsing. */
const PLAIN_REFERENCE = /^[a-z0-9]+(?:[./-][a-z0-9]+)*(?::\w[\w.-]*)?$/;
/** A URL, a path or a cloud's resource name: the image of a machine, or a picture. */
const OTHER_KIND_OF_IMAGE = /^(\w+:\/\/|\/|arn:|data:|projects\/)|^[^/:@]*$/;

export const imageReference: Rule = {
  id: 'image-reference',
  severity: 'error',
  summary:
    'An image is missing, or is not a reference that a node can pull. In a custom resource, a field that may mean something else only warns.',
  check(cluster): Problem[] {
    const problems: Problem[] = [];
    for (const { owner, path, template } of cluster.objects.pods) {
      forEachContainer(template.spec, ({ image }, containers, index) => {
        if (isReference(image) || isFilledInLater(owner.object)) return;
        problems.push(problem(owner, [...path, 'spec', containers, index, 'image'], image));
      });
    }
    const withOperands = new Set(cluster.operands.map(({ madeFrom }) => madeFrom));
    const fields = openFields(cluster, /(^i|I)mage$/).filter(({ value }) => isLiteral(value) && !isReference(value));
    return [...problems, ...fields.flatMap((field) => problemsInField(field, withOperands.has(field.at)))];
  },
};

function isReference(value: unknown): boolean {
  if (typeof value !== 'string') return false;
  return (value.length < 64 && PLAIN_REFERENCE.test(value)) || parseReference(value) !== undefined;
}

/** OpenShift sets the image from an ImageStream. */
function isFilledInLater({ kind, metadata }: KubeObject): boolean {
  return kind === 'DeploymentConfig' || metadata.annotations?.['image.openshift.io/triggers'] !== undefined;
}

function problemsInField({ at, path, value }: OpenField, makesPods: boolean): Problem[] {
  const hasHost = value.includes('/') && isRegistryHost(value.split('/')[0]);
  const isSure = makesPods || hasHost || CONTAINER_LISTS.includes(String(path.at(-3)));
  if (!isSure && OTHER_KIND_OF_IMAGE.test(value)) return [];
  return [{ ...problem(at, path, value), severity: isSure ? undefined : 'warning' }];
}

function problem(at: Sourced, path: JsonPath, value: Json): Problem {
  const message = value === undefined ? 'The container has no image.' : 'It is not a valid image reference.';
  return { at, path, value, message, fix: referenceFault(value)! };
}
