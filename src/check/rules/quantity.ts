import { show } from '../../manifest/errors';
import { isRecord, JsonPath } from '../../manifest/json';
import { remembering } from '../../manifest/memo';
import { Json, JsonObject, Sourced } from '../../manifest/object';
import { parseQuantity } from '../../manifest/quantity';
import { isFlatMap, isLiteral, OpenField, openFields } from '../open-fields';
import { Problem, Rule } from '../rule';
import { forEachContainer } from '../workloads';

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
            problems.push(problem(owner, [...path, 'spec', containers, index, 'resources', list, name], amounts[name]));
          }
        }
        const { requests, limits } = resources;
        if (!isRecord(requests) || !isRecord(limits)) return;
        for (const name in requests) {
          const [request, limit] = [nanosOf(requests[name]), nanosOf(limits[name])];
          if (request === undefined || limit === undefined || limit < 0n || request <= limit) continue;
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
    return [...problems, ...openFields(cluster, /^(limits|requests|overhead)$/).flatMap(problemsInField)];
  },
};

function isAmount(value: unknown): boolean {
  // The server also reads a suffix alone, as zero.
  if (value === null || (typeof value === 'string' && /^[+-]?\.?([KMGTPE]i|[numkMGTPE])$/.test(value))) return true;
  return (parseQuantity(value)?.nanos ?? -1n) >= 0n;
}

function problemsInField({ at, path, value: amounts }: OpenField): Problem[] {
  if (!isFlatMap(amounts)) return [];
  // Some operators read a negative amount as "no limit".
  const isBad = (name: string): boolean => isLiteral(amounts[name]) && !parseQuantity(amounts[name]);
  const names = Object.keys(amounts).filter((name) => RESOURCE_NAME.test(name) && isBad(name));
  const severity = /resource/i.test(String(path.at(-2))) ? undefined : 'warning';
  return names.map((name) => ({ ...problem(at, [...path, name], amounts[name]), severity }));
}

function problem(at: Sourced, path: JsonPath, value: Json): Problem {
  const fix = 'Write a number of 0 or more, with a suffix such as m, k, M, G, Ki, Mi or Gi if it needs one.';
  return { at, path, value, message: 'It is not a valid quantity.', fix };
}
