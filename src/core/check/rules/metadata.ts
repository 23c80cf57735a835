import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE, NameFormat } from '../../kube/names';
import { groupOf, Sourced } from '../../kube/object';
import { OLM_V1_GROUP } from '../../kube/olm';
import { KindScopes } from '../../kube/scope';
import { remembering } from '../../util/collections';
import { deepEqual, isRecord, Json, JsonPath } from '../../util/json';
import { objectFault } from '../../yaml/read';
import { crdsOf, schemaAt } from '../custom-resources';
import { describeSourced } from '../finding';
import { isFlatMap, isLiteral, OpenField, openFields } from '../open-fields';
import { Cluster, Problem, Rule } from '../rule';
import { scalarOnly } from '../schema/fault';

export const malformedObject: Rule = {
  id: 'malformed-object',
  severity: 'error',
  summary: 'A document lacks its apiVersion or kind, or its metadata, name or namespace is of the wrong type.',
  check: ({ malformed = [] }) =>
    malformed.map((at) => {
      const { path, fault, fix } = objectFault(at.object)!;
      return { at, path, message: `Its ${fault}, so nothing else in it is checked.`, fix };
    }),
};

/** Kinds that are not listed may take other names, as those of RBAC do. */
const BUILT_IN_FORMATS: readonly [string, NameFormat][] = [
  ['Service', DNS_LABEL],
  ...'ConfigMap Secret ServiceAccount Pod Deployment.apps DaemonSet.apps StatefulSet.apps Job.batch CronJob.batch'
    .split(' ')
    .map((groupKind): [string, NameFormat] => [groupKind, DNS_SUBDOMAIN]),
];

export const objectName: Rule = {
  id: 'object-name',
  severity: 'error',
  summary:
    'A custom resource, workload, Service, ConfigMap, Secret or ServiceAccount has a name that the server refuses.',
  check(cluster): Problem[] {
    const custom = Array.from(crdsOf(cluster).keys(), (groupKind) => [groupKind, DNS_SUBDOMAIN] as const);
    return [...BUILT_IN_FORMATS, ...custom].flatMap(([groupKind, { accepts, fix }]) =>
      cluster.objects
        .ofKind(groupKind)
        .filter(({ object: { metadata } }) => (metadata.name ? !accepts(metadata.name) : !metadata.generateName))
        .map((at) => {
          const value = at.object.metadata.name;
          return {
            at,
            path: ['metadata', 'name'],
            value,
            message: value ? 'It is not a valid name.' : 'It is missing.',
            fix,
          };
        }),
    );
  },
};

/** Under other names the word may mean a namespace of Vault, of a metrics service or of a registry. */
const SURELY_KUBERNETES = /^(target|watch(ed)?|source|install|operator)Namespaces?$/;
const SEVERAL_OR_FOREIGN = /[/,|^]/;

export const namespaceName: Rule = {
  id: 'namespace-name',
  severity: 'error',
  summary:
    'A namespace has a name that none can have. In a custom resource, a field that may mean something else only warns.',
  check(cluster): Problem[] {
    const isValid = remembering(DNS_LABEL.accepts);
    const problems: Problem[] = [];
    for (const at of cluster.objects.all) {
      const { namespace } = at.object.metadata;
      if (namespace && !isValid(namespace)) problems.push(namespaceProblem(at, ['metadata', 'namespace'], namespace));
    }
    for (const at of cluster.objects.ofKind('Namespace')) {
      const { name } = at.object.metadata;
      if (name && !isValid(name)) problems.push(namespaceProblem(at, ['metadata', 'name'], name));
    }
    return [...problems, ...openFields(cluster, /(^n|N)amespaces?$/).flatMap(namespaceProblemsIn)];
  },
};

function namespaceProblemsIn({ at, path, key, value }: OpenField): Problem[] {
  const isSure = SURELY_KUBERNETES.test(key) || groupOf(at.object) === OLM_V1_GROUP;
  const isList = Array.isArray(value);
  return (isList ? value : [value]).flatMap((name, index) => {
    if (!isLiteral(name) || SEVERAL_OR_FOREIGN.test(name) || DNS_LABEL.accepts(name)) return [];
    // `allowedNamespaces: All` and the like are keywords.
    if (!isList && key.endsWith('s')) return [];
    return [
      { ...namespaceProblem(at, isList ? [...path, index] : path, name), severity: isSure ? undefined : 'warning' },
    ];
  });
}

function namespaceProblem(at: Sourced, path: JsonPath, value: string): Problem {
  return { at, path, value, message: 'It is not a valid namespace name.', fix: DNS_LABEL.fix };
}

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
          problems.push(labelProblem(at, [...base, parent, field], key, value));
        }
      }
    };
    for (const at of cluster.objects.all) checkMap(at, at.object.metadata.labels, ROOT, 'metadata', 'labels');
    for (const { owner, path, template } of cluster.objects.pods) {
      if (path.length > 0) checkMap(owner, template.metadata?.labels, path, 'metadata', 'labels');
      checkMap(owner, template.spec.nodeSelector, path, 'spec', 'nodeSelector');
    }
    const fields = openFields(cluster, LABEL_FIELD).filter((field) => !isStruct(cluster, field));
    return [...problems, ...fields.flatMap(labelProblemsIn)];
  },
};

/** Some CRDs give these names to a struct, such as `nodeSelector: { key, value }`. */
function isStruct(cluster: Cluster, { at, path, value }: OpenField): boolean {
  if (isRecord(value) && 'key' in value && ('value' in value || 'operator' in value)) return true;
  return schemaAt(cluster, at, path)?.properties !== undefined;
}

/** A bare `labels` is often a metric's, and some network and policy engines extend what `matchLabels` takes. */
function labelProblemsIn({ at, path, key: field, value: labels }: OpenField): Problem[] {
  if (!isFlatMap(labels) || (field === 'labels' && path.at(-2) !== 'metadata')) return [];
  return Object.entries(labels).flatMap(([key, value]) => {
    const isBadKey = isLiteral(key) && !LABEL_KEY.accepts(key.replace(/^(k8s|any|reserved):/, ''));
    if (!isBadKey && (!isLiteral(value) || LABEL_VALUE.accepts(value))) return [];
    return [{ ...labelProblem(at, path, key, value), severity: field === 'matchLabels' ? 'warning' : undefined }];
  });
}

function labelProblem(at: Sourced, labelsPath: JsonPath, key: string, value: Json): Problem {
  const path = [...labelsPath, key];
  if (!LABEL_KEY.accepts(key)) return { at, path, message: `"${key}" is not a valid label key.`, fix: LABEL_KEY.fix };
  const fix = typeof value === 'number' || typeof value === 'boolean' ? 'Quote it.' : LABEL_VALUE.fix;
  return { at, path, value, message: 'It is not a valid label value.', fix };
}

export const annotationSyntax: Rule = {
  id: 'annotation-syntax',
  severity: 'error',
  summary: 'An annotation has a key that Kubernetes refuses, or a value that is not a string.',
  check({ objects }): Problem[] {
    // Unlike a label's, an annotation's prefix may have capitals.
    const isKey = remembering((key) => LABEL_KEY.accepts(String(key).toLowerCase()));
    const problems: Problem[] = [];
    const checkMap = (at: Sourced, annotations: Json, base: JsonPath): void => {
      if (!isRecord(annotations)) return;
      for (const key in annotations) {
        const value = annotations[key] ?? '';
        if (isKey(key) && typeof value === 'string') continue;
        const path = [...base, 'metadata', 'annotations', key];
        problems.push(
          isKey(key)
            ? { at, path, value: scalarOnly(value), message: 'An annotation must be a string.', fix: 'Quote it.' }
            : { at, path, message: `"${key}" is not a valid annotation key.`, fix: LABEL_KEY.fix },
        );
      }
    };
    for (const at of objects.all) checkMap(at, at.object.metadata.annotations, []);
    for (const { owner, path, template } of objects.pods) {
      if (path.length > 0) checkMap(owner, template.metadata?.annotations, path);
    }
    return problems;
  },
};

/** Separate installs each bring these along, and equal copies do no harm. */
const OFTEN_SHARED = ['Namespace', 'CustomResourceDefinition'];

export const duplicateObject: Rule = {
  id: 'duplicate-object',
  severity: 'error',
  summary:
    'One object is defined twice, so one definition overwrites the other. Equal copies of a Namespace or a CRD only warn.',
  check(cluster): Problem[] {
    const scopes = new KindScopes(Array.from(crdsOf(cluster).values(), ({ object }) => object));
    const problems: Problem[] = [];
    for (const groupKind of cluster.objects.groupKinds) {
      const entries = cluster.objects.ofKind(groupKind);
      // The server ignores a namespace on a cluster-scoped object.
      const isNamespaced = !scopes.isClusterScoped(entries[0].object);
      const byNamespace = new Map<string, Map<string, Sourced>>();
      for (const at of entries) {
        const { name, namespace } = at.object.metadata;
        if (!name) continue;
        const scope = (isNamespaced && namespace) || '';
        const byName = byNamespace.get(scope) ?? byNamespace.set(scope, new Map()).get(scope)!;
        const first = byName.get(name);
        if (first) problems.push(duplicateProblem(first, at));
        else byName.set(name, at);
      }
    }
    return problems;
  },
};

function duplicateProblem(first: Sourced, at: Sourced): Problem {
  const isHarmless = OFTEN_SHARED.includes(at.object.kind) && deepEqual(first.object, at.object);
  const apart =
    at.origin.constructPath === undefined ? 'check them apart (see --each)' : 'mark each with markCluster()';
  const omit = at.origin.constructPath === undefined ? '' : ', or leave it out of its operator with omit';
  return {
    at,
    related: [first],
    message: `It is defined twice. The first is ${describeSourced(first)}.`,
    fix: `Remove or rename one${omit}. If they are for different clusters, ${apart}.`,
    severity: isHarmless ? 'warning' : undefined,
  };
}
