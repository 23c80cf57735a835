import { hasLabels, NAMESPACE_NAME_LABEL, selects } from '../../core/kube/labels';
import { groupKindOf, groupOf, KubeObject, versionOf } from '../../core/kube/object';
import { CSV_KIND } from '../../core/kube/olm';
import { ROLLOUT_KINDS, WEBHOOK_KINDS } from '../../core/kube/phases';
import { ClientConfig, LabelSelector } from '../../core/kube/types';
import { groupBy } from '../../core/util/collections';
import { JsonObject, recordsIn } from '../../core/util/json';
import { Input } from './input';
import { ServedKinds } from './served-kinds';

/** Works out which webhooks the server will call for an object, and which workloads answer them. */
export class Webhooks {
  private readonly namespaces: Map<string, KubeObject[]>;
  private readonly sources: KubeObject[];
  private readonly backends = new Map<JsonObject, KubeObject[]>();

  constructor(
    private readonly input: Input,
    private readonly served: Pick<ServedKinds, 'of'>,
  ) {
    this.namespaces = groupBy(input.ofKind('Namespace'), ({ metadata }) => metadata.name!);
    this.sources = input.ofKind(...WEBHOOK_KINDS, CSV_KIND);
  }

  /** The workloads and CSVs of the input that must be up before the object can be written. */
  public backendsFor(object: KubeObject): KubeObject[] {
    const converter = this.input.crdOf(object)?.spec.conversion?.webhook?.clientConfig?.service;
    const admitters = this.sources.flatMap((source) => {
      const matching = this.matching(source, object);
      if (groupKindOf(source) === CSV_KIND) return matching.length > 0 ? [source] : [];
      return matching.flatMap(({ clientConfig }) => this.behind(clientConfig?.service));
    });
    return [...new Set([...this.behind(converter), ...admitters])];
  }

  /** Whether a webhook configuration, or a CSV, has a webhook for the object. */
  public intercepts(source: KubeObject, object: KubeObject): boolean {
    return this.matching(source, object).length > 0;
  }

  private matching(source: KubeObject, object: KubeObject): JsonObject[] {
    const plural = this.input.crdOf(object)?.spec.names.plural ?? this.served.of(object)?.plural;
    const hooks = groupKindOf(source) === CSV_KIND ? source.spec?.webhookdefinitions : source.webhooks;
    return recordsIn(hooks).filter(
      (hook) =>
        includes(hook.conversionCRDs, `${plural}.${groupOf(object)}`) ||
        (recordsIn(hook.rules).some((rule) => ruleMatches(rule, object, plural, hook.matchPolicy === 'Exact')) &&
          selects(hook.objectSelector, object.metadata.labels) &&
          this.maySelectNamespace(hook.namespaceSelector, object.metadata.namespace)),
    );
  }

  /** Of a namespace outside the input we know only the label that holds its name. */
  private maySelectNamespace(selector: LabelSelector | undefined, namespace: string | undefined): boolean {
    if (namespace === undefined) return true;
    const known = this.namespaces.get(namespace)?.[0];
    if (known) return selects(selector, { ...known.metadata.labels, [NAMESPACE_NAME_LABEL]: namespace });
    const matchExpressions = recordsIn(selector?.matchExpressions).filter(({ key }) => key === NAMESPACE_NAME_LABEL);
    const named = selector?.matchLabels?.[NAMESPACE_NAME_LABEL] ?? namespace;
    return named === namespace && selects({ matchExpressions }, { [NAMESPACE_NAME_LABEL]: namespace });
  }

  private behind(reference: ClientConfig['service']): KubeObject[] {
    if (!reference) return [];
    if (!this.backends.has(reference)) {
      const beside = (...kinds: readonly string[]): KubeObject[] =>
        this.input.ordinary(...kinds).filter(({ metadata }) => metadata.namespace === reference.namespace);
      const selector = beside('Service').find(({ metadata }) => metadata.name === reference.name)?.spec?.selector ?? {};
      const workloads = Object.keys(selector).length > 0 ? beside(...ROLLOUT_KINDS) : [];
      const selected = workloads.filter(({ spec }) => hasLabels(spec?.template?.metadata?.labels, selector));
      this.backends.set(reference, selected);
    }
    return this.backends.get(reference)!;
  }
}

function ruleMatches(rule: JsonObject, object: KubeObject, plural: string | undefined, isExact: boolean): boolean {
  return (
    includes(rule.apiGroups, '*', groupOf(object)) &&
    includes(rule.resources, '*', '*/*', plural, `${plural}/*`) &&
    includes(rule.operations, '*', 'CREATE', 'UPDATE') &&
    (!isExact || includes(rule.apiVersions, '*', versionOf(object))) &&
    rule.scope !== (object.metadata.namespace ? 'Cluster' : 'Namespaced')
  );
}

function includes(list: unknown, ...anyOf: (string | undefined)[]): boolean {
  return Array.isArray(list) && anyOf.some((value) => list.includes(value));
}
