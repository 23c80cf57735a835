import { isRecord, JsonPath } from '../../manifest/json';
import { LABEL_KEY, LABEL_VALUE } from '../../manifest/names';
import { Json, JsonObject, Sourced } from '../../manifest/object';
import { TAINT_EFFECTS } from '../../manifest/taints';
import { isLiteral, openFields } from '../open-fields';
import { Problem, Rule } from '../rule';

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
