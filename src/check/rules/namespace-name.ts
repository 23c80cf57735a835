import { JsonPath } from '../../manifest/json';
import { remembering } from '../../manifest/memo';
import { DNS_LABEL } from '../../manifest/names';
import { groupOf, Sourced } from '../../manifest/object';
import { OLM_V1_GROUP } from '../../manifest/olm';
import { isLiteral, OpenField, openFields } from '../open-fields';
import { Problem, Rule } from '../rule';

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
      if (namespace && !isValid(namespace)) problems.push(problem(at, ['metadata', 'namespace'], namespace));
    }
    for (const at of cluster.objects.ofKind('Namespace')) {
      const { name } = at.object.metadata;
      if (name && !isValid(name)) problems.push(problem(at, ['metadata', 'name'], name));
    }
    return [...problems, ...openFields(cluster, /(^n|N)amespaces?$/).flatMap(problemsInField)];
  },
};

function problemsInField({ at, path, key, value }: OpenField): Problem[] {
  const isSure = SURELY_KUBERNETES.test(key) || groupOf(at.object) === OLM_V1_GROUP;
  const isList = Array.isArray(value);
  return (isList ? value : [value]).flatMap((name, index) => {
    if (!isLiteral(name) || SEVERAL_OR_FOREIGN.test(name) || DNS_LABEL.accepts(name)) return [];
    // `allowedNamespaces: All` and the like are keywords.
    if (!isList && key.endsWith('s')) return [];
    return [{ ...problem(at, isList ? [...path, index] : path, name), severity: isSure ? undefined : 'warning' }];
  });
}

function problem(at: Sourced, path: JsonPath, value: string): Problem {
  return { at, path, value, message: 'It is not a valid namespace name.', fix: DNS_LABEL.fix };
}
