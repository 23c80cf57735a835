import { isRegistryHost, parseReference, referenceFault } from '../../image/reference';
import { LABEL_KEY, LABEL_VALUE } from '../../kube/names';
import { KubeObject, Sourced } from '../../kube/object';
import { CONTAINER_LISTS } from '../../kube/pods';
import { parseQuantity } from '../../kube/quantity';
import { TAINT_EFFECTS } from '../../kube/taints';
import { ContainerList } from '../../kube/types';
import { remembering } from '../../util/collections';
import { show } from '../../util/errors';
import { isRecord, Json, JsonObject, JsonPath } from '../../util/json';
import { isFlatMap, isLiteral, OpenField, openFields } from '../open-fields';
import { Problem, Rule } from '../rule';
import { forEachContainer } from '../workloads';

/** Kubernetes 1.35 adds the last two, behind a feature gate. */
const OPERATORS = ['Equal', 'Exists', 'Lt', 'Gt'];

export const toleration: Rule = {
  id: 'toleration',
  severity: 'error',
  summary: 'A toleration, in a pod or a custom resource, has an effect, operator, key or value that no pod may have.',
  check(cluster): Problem[] {
    const inPods = cluster.objects.pods
      .filter(({ template }) => template.spec.tolerations !== undefined)
      .flatMap(({ owner, path, template }) =>
        problemsInList(owner, [...path, 'spec', 'tolerations'], template.spec.tolerations, () => true),
      );
    const inResources = openFields(cluster, /(^t|T)olerations$/).flatMap(({ at, path, value }) =>
      problemsInList(at, path, value, isFinal),
    );
    return [...inPods, ...inResources];
  },
};

/** Whether an entry in a custom resource has the shape of a toleration, and awaits no expansion. */
function isFinal(entry: JsonObject): boolean {
  const texts = [entry.key, entry.operator, entry.value, entry.effect].filter(Boolean);
  // Schedulers of whole clusters borrow the shape, with effects of their own, and with seconds that need no effect.
  const isForClusters = /NoSelect/.test(entry.effect) || (entry.tolerationSeconds !== undefined && !entry.effect);
  return texts.length > 0 && texts.every(isLiteral) && !isForClusters;
}

function problemsInList(at: Sourced, path: JsonPath, list: Json, counts: (entry: JsonObject) => boolean): Problem[] {
  if (!Array.isArray(list)) return [];
  return list.flatMap((entry, index) => {
    const fault = isRecord(entry) && counts(entry) ? faultIn(entry) : undefined;
    if (!fault) return [];
    const [field, message, fix] = fault;
    return [{ at, path: [...path, index, field], value: entry[field], message, fix }];
  });
}

function faultIn(entry: JsonObject): [field: string, message: string, fix: string] | undefined {
  const { key, operator, value, effect, tolerationSeconds } = entry;
  if (effect && !TAINT_EFFECTS.includes(effect)) {
    return ['effect', 'No taint has this effect.', `Use one of ${TAINT_EFFECTS.join(', ')}.`];
  }
  if (operator && !OPERATORS.includes(operator)) {
    return ['operator', 'A toleration has no such operator.', 'Use Equal or Exists.'];
  }
  if (key && !LABEL_KEY.accepts(key)) return ['key', 'It is not a valid taint key.', LABEL_KEY.fix];
  if (!key && operator !== 'Exists') {
    return ['operator', 'A toleration without a key must use Exists.', 'Set the key, or use Exists for every taint.'];
  }
  if (value && operator === 'Exists') return ['value', 'Exists takes no value.', 'Remove it, or use Equal.'];
  if (!LABEL_VALUE.accepts(value ?? '')) return ['value', 'It is not a valid taint value.', LABEL_VALUE.fix];
  if (typeof tolerationSeconds === 'number' && effect !== 'NoExecute') {
    return ['tolerationSeconds', 'It needs the effect NoExecute.', 'Remove it, or set that effect.'];
  }
  return undefined;
}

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
        problems.push(imageProblem(owner, [...path, 'spec', containers, index, 'image'], image));
      });
    }
    const withOperands = new Set(cluster.operands.map(({ madeFrom }) => madeFrom));
    const fields = openFields(cluster, /(^i|I)mage$/).filter(({ value }) => isLiteral(value) && !isReference(value));
    return [...problems, ...fields.flatMap((field) => imageProblemsIn(field, withOperands.has(field.at)))];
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

function imageProblemsIn({ at, path, value }: OpenField, makesPods: boolean): Problem[] {
  const hasHost = value.includes('/') && isRegistryHost(value.split('/')[0]);
  const isSure = makesPods || hasHost || CONTAINER_LISTS.includes(String(path.at(-3)) as ContainerList);
  if (!isSure && OTHER_KIND_OF_IMAGE.test(value)) return [];
  return [{ ...imageProblem(at, path, value), severity: isSure ? undefined : 'warning' }];
}

function imageProblem(at: Sourced, path: JsonPath, value: Json): Problem {
  const message = value === undefined ? 'The container has no image.' : 'It is not a valid image reference.';
  return { at, path, value, message, fix: referenceFault(value)! };
}

const RESOURCE_LISTS = ['limits', 'requests'];
/** Under `limits` a custom resource may hold anything, such as rates. These names are Kubernetes' own. */
const RESOURCE_NAME = /^(cpu|memory|storage|ephemeral-storage|hugepages-.+|.+\..+\/.+)$/;

export const quantity: Rule = {
  id: 'quantity',
  severity: 'error',
  summary:
    'A resource request or limit, in a pod or a custom resource, is not a quantity or is negative, or a pod requests more than its limit.',
  check(cluster): Problem[] {
    const isValid = remembering(isAmount);
    const nanosOf = remembering((amount) => parseQuantity(amount)?.nanos);
    const problems: Problem[] = [];
    for (const { owner, path, template } of cluster.objects.pods) {
      forEachContainer(template.spec, ({ resources }: JsonObject, containers, index) => {
        if (!resources) return;
        for (const list of RESOURCE_LISTS) {
          const amounts = resources[list];
          if (!isRecord(amounts)) continue;
          for (const name in amounts) {
            if (isValid(amounts[name])) continue;
            problems.push(
              quantityProblem(owner, [...path, 'spec', containers, index, 'resources', list, name], amounts[name]),
            );
          }
        }
        const { requests, limits } = resources;
        if (!isRecord(requests) || !isRecord(limits)) return;
        for (const name in requests) {
          const limit = nanosOf(limits[name]);
          if (limit === undefined || limit < 0n || (nanosOf(requests[name]) ?? 0n) <= limit) continue;
          problems.push({
            at: owner,
            path: [...path, 'spec', containers, index, 'resources', 'requests', name],
            value: requests[name],
            message: `It is more than the limit, ${show(limits[name])}.`,
            fix: 'Lower the request, or raise the limit.',
          });
        }
      });
    }
    return [...problems, ...openFields(cluster, /^(limits|requests|overhead)$/).flatMap(quantityProblemsIn)];
  },
};

function isAmount(value: unknown): boolean {
  // The server also reads a suffix alone, as zero.
  if (value === null || (typeof value === 'string' && /^[+-]?\.?([KMGTPE]i|[numkMGTPE])$/.test(value))) return true;
  return (parseQuantity(value)?.nanos ?? -1n) >= 0n;
}

function quantityProblemsIn({ at, path, value: amounts }: OpenField): Problem[] {
  if (!isFlatMap(amounts)) return [];
  // Some operators read a negative amount as "no limit".
  const isBad = (name: string): boolean => isLiteral(amounts[name]) && !parseQuantity(amounts[name]);
  const names = Object.keys(amounts).filter((name) => RESOURCE_NAME.test(name) && isBad(name));
  const severity = /resource/i.test(String(path.at(-2))) ? undefined : 'warning';
  return names.map((name) => ({ ...quantityProblem(at, [...path, name], amounts[name]), severity }));
}

function quantityProblem(at: Sourced, path: JsonPath, value: Json): Problem {
  const fix = 'Write a number of 0 or more, with a suffix such as m, k, M, G, Ki, Mi or Gi if it needs one.';
  return { at, path, value, message: 'It is not a valid quantity.', fix };
}
