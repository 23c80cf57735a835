import { NAMESPACE_NAME_LABEL } from '../../kube/labels';
import { KubeObject, Sourced } from '../../kube/object';
import { isCrd, KindScopes } from '../../kube/scope';
import { Crd, Subject, Webhook } from '../../kube/types';
import { isPlain, isRecord, Json, JsonObject, recordsIn, setOwn } from '../../util/json';
import { Csv } from '../csv';
import { accountOfDeployment, deploymentsOf, OperatorModel, permissionsOf } from '../model';

/** `<service>.<namespace>`, with no `.svc`. */
const SHORT_HOST = /(?<![\w.-])([\w-]+)\.([\w-]+)(?![\w.-])/g;

/** Moves an operator's objects into the namespace that it is installed in, and with them what they say of each other. */
export class Relocation {
  private readonly scopes: KindScopes;
  private readonly accounts: Set<string>;
  private readonly services: Set<string>;
  private readonly from?: string;

  constructor(
    private readonly model: OperatorModel,
    private readonly to: string,
  ) {
    const objects = [...model.objects, ...(model.shipped?.webhooks?.objects ?? [])].map(({ object }) => object);
    const namesOf = (kind: string): string[] =>
      objects.filter((object) => object.kind === kind).map(({ metadata }) => metadata.name!);
    this.scopes = new KindScopes(objects);
    this.accounts = new Set([...serviceAccountsOf(model.csv), ...namesOf('ServiceAccount')]);
    this.services = new Set(namesOf('Service'));
    this.from = model.shipped?.namespace;
  }

  public all(entries: readonly Sourced[]): Sourced[] {
    return entries.map(({ object, origin }) => ({ object: this.object(object), origin }));
  }

  /** A copy in which each mention of upstream's namespace names the new one. */
  public mentions(value: Json, key?: string, parent?: JsonObject): Json {
    if (this.from === undefined || this.from === this.to) return value;
    if (typeof value === 'string') return this.text(value, key, parent);
    if (Array.isArray(value)) {
      return value.map((item, index) =>
        this.mentions(item, isNamespaceFlag(value[index - 1]) ? 'namespace' : key, parent),
      );
    }
    if (!isRecord(value) || !isPlain(value)) return value;
    const copy: JsonObject = {};
    for (const [field, child] of Object.entries(value)) setOwn(copy, field, this.mentions(child, field, value));
    return copy;
  }

  private object({ status: _status, ...original }: KubeObject): KubeObject {
    const object: KubeObject = isCrd(original) ? this.crd(original) : this.mentions(original);
    const { creationTimestamp: _created, namespace: ownNamespace, ...metadata } = object.metadata;
    // OLM ignores the namespace of a bundle's objects. Manifests may mean theirs, such as a binding in kube-system.
    const namespace = this.model.imported ? this.to : (ownNamespace ?? this.to);
    const moved: KubeObject = {
      ...object,
      metadata: this.scopes.isClusterScoped(object) ? metadata : { ...metadata, namespace },
    };
    if (object.kind.endsWith('RoleBinding') && object.subjects) {
      moved.subjects = recordsIn<Subject>(object.subjects).map((subject) => this.subject(subject));
    }
    if (object.kind.endsWith('WebhookConfiguration') && object.webhooks) {
      moved.webhooks = recordsIn(object.webhooks).map((webhook) => this.call(webhook));
    }
    return moved;
  }

  /** Leaves the schemas alone: they are large, and say nothing of where the operator is. */
  private crd(crd: Crd): KubeObject {
    const metadata = this.mentions(crd.metadata);
    const conversion = this.mentions(crd.spec?.conversion);
    if (!conversion?.webhook) return { ...crd, metadata };
    return {
      ...crd,
      metadata,
      spec: { ...crd.spec, conversion: { ...conversion, webhook: this.call(conversion.webhook) } },
    };
  }

  /** Where upstream's namespace is not known, what names one of the operator's own accounts or Services is moved. */
  private subject(subject: Subject): Subject {
    if (subject.kind !== 'ServiceAccount') return subject;
    const isOurs = this.from === undefined && this.accounts.has(subject.name);
    return isOurs || !subject.namespace ? { ...subject, namespace: this.to } : subject;
  }

  private call(call: Pick<Webhook, 'clientConfig'>): Pick<Webhook, 'clientConfig'> {
    const service = call.clientConfig?.service;
    if (this.from !== undefined || !this.services.has(service?.name!)) return call;
    return { ...call, clientConfig: { ...call.clientConfig, service: { ...service!, namespace: this.to } } };
  }

  private text(text: string, key = '', parent: JsonObject = {}): string {
    const { from, to } = this;
    if (text === from) return holdsNamespace(key, parent) ? to : text;
    if (key.startsWith('cert-manager.io/inject-ca-from') && text.startsWith(`${from}/`)) {
      return `${to}${text.slice(from!.length)}`;
    }
    const [flag] = text.split('=', 1);
    if (isNamespaceFlag(flag) && text === `${flag}=${from}`) return `${flag}=${to}`;
    return text
      .replace(SHORT_HOST, (host, service, namespace) =>
        namespace === from && this.services.has(service) ? `${service}.${to}` : host,
      )
      .replaceAll(`.${from}.svc`, `.${to}.svc`)
      .replaceAll(`system:serviceaccount:${from}:`, `system:serviceaccount:${to}:`);
  }
}

function isNamespaceFlag(argument: Json): boolean {
  return typeof argument === 'string' && /^-[\w-]*namespaces?$/.test(argument);
}

function holdsNamespace(key: string, parent: JsonObject): boolean {
  if (key === 'value') return /NAMESPACE/i.test(parent.name);
  if (key === 'values') return parent.key === NAMESPACE_NAME_LABEL;
  return ['namespace', 'matchNames', NAMESPACE_NAME_LABEL].includes(key);
}

/** Every account that a CSV runs as or grants to. */
export function serviceAccountsOf(csv: Csv): string[] {
  const entries = [...permissionsOf(csv, 'permissions'), ...permissionsOf(csv, 'clusterPermissions')];
  const names = [
    ...deploymentsOf(csv).map(accountOfDeployment),
    ...entries.map(({ serviceAccountName }) => serviceAccountName),
  ];
  return [...new Set<string>(names)].filter(Boolean);
}
