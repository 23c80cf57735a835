import { isRecord, JsonPath } from '../../manifest/json';
import { remembering } from '../../manifest/memo';
import { LABEL_KEY, LABEL_VALUE } from '../../manifest/names';
import { Json, Sourced } from '../../manifest/object';
import { schemaAt } from '../custom-resources';
import { isFlatMap, isLiteral, OpenField, openFields } from '../open-fields';
import { Cluster, Problem, Rule } from '../rule';

const ROOT: JsonPath = [];
const LABEL_FIELD = /^(labels|matchLabels|podLabels|\w*[nN]odeSelector)$/;

export const labelSyntax: Rule = {
  id: 'label-syntax',
  severity: 'error',
  summary: 'A label or a node selector has a key or a value that Kubernetes refuses.',
  check(cluster): Problem[] {
    const isKey = remembering(LABEL_KEY.accepts);
    const problems: Problem[] = [];
    const checkMap = (at: Sourced, labels: Json, base: JsonPath, parent: string, field: string): void => {
      if (labels === undefined || labels === null) return;
      if (!isRecord(labels)) {
        const path = [...base, parent, field];
        problems.push({ at, path, value: labels, message: 'It is not a map.', fix: 'Write each label as key: value.' });
        return;
      }
      for (const key in labels) {
        const value = labels[key] ?? '';
        if (!isKey(key) || !LABEL_VALUE.accepts(value)) {
          problems.push(problem(at, [...base, parent, field], key, value));
        }
      }
    };
    for (const at of cluster.objects.all) checkMap(at, at.object.metadata.labels, ROOT, 'metadata', 'labels');
    for (const { owner, path, template } of cluster.objects.pods) {
      if (path.length > 0) checkMap(owner, template.metadata?.labels, path, 'metadata', 'labels');
      checkMap(owner, template.spec.nodeSelector, path, 'spec', 'nodeSelector');
    }
    const fields = openFields(cluster, LABEL_FIELD).filter((field) => !isStruct(cluster, field));
    return [...problems, ...fields.flatMap(problemsInField)];
  },
};

/** Some CRDs give these names to a struct, such as `nodeSelector: { key, value }`. */
function isStruct(cluster: Cluster, { at, path, value }: OpenField): boolean {
  if (isRecord(value) && 'key' in value && ('value' in value || 'operator' in value)) return true;
  return schemaAt(cluster, at, path)?.properties !== undefined;
}

/** A bare `labels` is often a metric's, and some network and policy engines extend what `matchLabels` takes. */
function problemsInField({ at, path, key: field, value: labels }: OpenField): Problem[] {
  if (!isFlatMap(labels) || (field === 'labels' && path.at(-2) !== 'metadata')) return [];
  return Object.entries(labels).flatMap(([key, value]) => {
    const isBadKey = isLiteral(key) && !LABEL_KEY.accepts(key.replace(/^(k8s|any|reserved):/, ''));
    if (!isBadKey && (!isLiteral(value) || LABEL_VALUE.accepts(value))) return [];
    return [{ ...problem(at, path, key, value), severity: field === 'matchLabels' ? 'warning' : undefined }];
  });
}

function problem(at: Sourced, labelsPath: JsonPath, key: string, value: Json): Problem {
  const path = [...labelsPath, key];
  if (!LABEL_KEY.accepts(key)) return { at, path, message: `"${key}" is not a valid label key.`, fix: LABEL_KEY.fix };
  const fix = typeof value === 'number' || typeof value === 'boolean' ? 'Quote it.' : LABEL_VALUE.fix;
  return { at, path, value, message: 'It is not a valid label value.', fix };
}
