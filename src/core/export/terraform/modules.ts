import { createHash } from 'node:crypto';
import { groupKindOf, groupOf, identityOf, KubeObject } from '../../kube/object';
import { FIELD_MANAGER, Phase, phaseOf, ROLLOUT_KINDS, WEBHOOK_KINDS } from '../../kube/phases';
import { podTemplatesOf } from '../../kube/pods';
import { CRD_KIND, isBuiltIn } from '../../kube/scope';
import { InputError } from '../../util/errors';
import { isRecord, Json, JsonObject, recordsIn, setOwn, unicodeEscape } from '../../util/json';
import { storedForm } from './stored-form';

const PROVIDER = 'registry.terraform.io/hashicorp/kubernetes';
const RESOURCE_TYPE = 'kubernetes_manifest';
const TEMPLATE_START = /[$%]\{/;
const SPEC_HASH = 'cdk8s-operator-kit/spec-hash';
/** The server or a controller rewrites an annotation of these whenever their spec changes. */
const SELF_ANNOTATING_KINDS = ['DaemonSet.apps', 'Deployment.apps'];
/** Where the server adds to a list or map that the object has set. */
const EXTENDED_FIELDS = new Map([
  ['Pod', 'spec'],
  ['Job.batch', 'spec.template.metadata.labels'],
]);

/** Starts each file that we write, and tells it from the user's. `//` is the comment of Terraform JSON. */
export const MARKER = 'Written by cdk8s-operator-kit terraform.';

// The provider needs a kind's CRD when it plans, so the phases cannot share a state.
const FOLDERS: Record<Phase, string> = {
  [Phase.DEFINITIONS]: '10-definitions',
  [Phase.PREREQUISITES]: '20-prerequisites',
  [Phase.WORKLOADS]: '30-workloads',
  [Phase.CUSTOM_RESOURCES]: '40-custom-resources',
};

export interface RootModule {
  readonly folder: string;
  readonly resourceCount: number;
  /** Terraform JSON. */
  readonly configuration: JsonObject;
}

interface ModuleOptions {
  readonly waitForRollouts: boolean;
}

/** One root module for each phase, empty ones too, in the order to apply. The objects have their final namespaces. */
export function rootModules(objects: readonly KubeObject[], options: ModuleOptions): RootModule[] {
  return Object.values(Phase).map((phase) => {
    const members = objects.filter((object) => phaseOf(object) === phase);
    const resources = resourcesFor(members, options);
    const configuration = {
      '//': `${MARKER} Edits will be lost; add your own files beside it.`,
      terraform: { required_providers: { kubernetes: { source: PROVIDER } } },
      resource: members.length > 0 ? resources : undefined,
    };
    return { folder: FOLDERS[phase], resourceCount: members.length, configuration };
  });
}

function resourcesFor(objects: readonly KubeObject[], options: ModuleOptions): JsonObject {
  const byName = new Map<string, KubeObject>();
  for (const object of objects) {
    const name = resourceName(object);
    if (byName.has(name)) {
      throw new InputError(`two objects would share the address ${RESOURCE_TYPE}.${name}. Rename one of them.`);
    }
    byName.set(name, object);
  }
  const dependenciesOf = dependenciesAmong(objects, options.waitForRollouts);
  const resources = [...byName.keys()].sort().map((name) => {
    const object = byName.get(name)!;
    const needs = dependenciesOf(object).map((other) => `${RESOURCE_TYPE}.${resourceName(other)}`);
    return [name, { ...resourceFor(object, options), depends_on: needs.length > 0 ? needs.sort() : undefined }];
  });
  return { [RESOURCE_TYPE]: Object.fromEntries(resources) };
}

function resourceFor(object: KubeObject, options: ModuleOptions): JsonObject {
  const extended = EXTENDED_FIELDS.get(groupKindOf(object));
  return {
    manifest: literal(withSpecHash(storedForm(object))),
    field_manager: { name: FIELD_MANAGER, force_conflicts: true },
    // The first two are the provider's default, which the list replaces.
    computed_fields: extended && ['metadata.labels', 'metadata.annotations', extended],
    wait: waitFor(object, options),
  };
}

function waitFor(object: KubeObject, { waitForRollouts }: ModuleOptions): JsonObject | undefined {
  const groupKind = groupKindOf(object);
  if (groupKind === CRD_KIND) return { condition: [{ type: 'Established', status: 'True' }] };
  const rolls =
    ROLLOUT_KINDS.includes(groupKind) && !object.spec?.paused && object.spec?.updateStrategy?.type !== 'OnDelete';
  return waitForRollouts && rolls ? { rollout: true } : undefined;
}

/** The provider lets the server change annotations only in an apply that changes them too. */
function withSpecHash(object: KubeObject): KubeObject {
  if (!SELF_ANNOTATING_KINDS.includes(groupKindOf(object))) return object;
  const hash = shortHash(JSON.stringify(literal(object.spec ?? {})));
  const annotations = { ...object.metadata.annotations, [SPEC_HASH]: hash };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** Terraform reads every string, keys too, as a template. Keys are sorted, so that their order changes nothing. */
function literal(value: Json): Json {
  if (typeof value === 'string') return literalText(value);
  if (Array.isArray(value)) return value.map(literal);
  if (!isRecord(value)) return value;
  const result: JsonObject = {};
  for (const key of Object.keys(value).sort()) setOwn(result, literal(key), literal(value[key]));
  return result;
}

function literalText(text: string): string {
  // The parser drops a leading byte-order mark, and reads no escape after a lone carriage return.
  const needsQuoting = text.startsWith('\ufeff') || (/\r(?!\n)/.test(text) && TEMPLATE_START.test(text));
  if (!needsQuoting) return text.replace(/([$%])\{/g, '$1$1{');
  const escaped = text.replace(/[$%"\\\r\n]/g, unicodeEscape);
  return `\${"${escaped}"}`;
}

const PLAIN_PART = /^[a-z0-9-]*$/;
const HASH_LENGTH = 10;

/**
 * The name of an object's resource, such as `deployment-apps_ops_search`. It depends on the object's identity alone.
 * A change here would make Terraform destroy what earlier releases made.
 */
export function resourceName(object: KubeObject): string {
  const { namespace, name } = object.metadata;
  const groupKind = groupKindOf(object).toLowerCase();
  const parts = [groupKind, ...(namespace ? [namespace] : []), name!];
  const readable = parts.map((part) => part.replace(/[^a-z0-9-]/g, '-')).join('_');
  // "a.b" and "a-b" read the same, so a name that lost characters gains a hash.
  return PLAIN_PART.test(name!) ? readable : `${readable}__${shortHash(identityOf(object))}`;
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, HASH_LENGTH);
}

/**
 * What must exist before an object, among those of its own module.
 * Only real references count: tying whole steps together would make the state grow with the square of the objects.
 */
function dependenciesAmong(
  objects: readonly KubeObject[],
  waitForRollouts: boolean,
): (object: KubeObject) => KubeObject[] {
  const byIdentity = new Map(objects.map((object) => [identityOf(object), object]));
  const workloads = objects.filter((object) => isBuiltIn(object) && podTemplatesOf(object).length > 0);
  return (object) => {
    if (!WEBHOOK_KINDS.includes(groupKindOf(object))) {
      const named = byIdentity.get(identityNamedBy(object) ?? '');
      return named ? [named] : [];
    }
    // A webhook that is not up yet could refuse a workload. But its own pod may wait for it before turning ready.
    const homes = recordsIn(object.webhooks).map(({ clientConfig }) => clientConfig?.service?.namespace);
    return workloads.filter(({ metadata }) => !waitForRollouts || !homes.includes(metadata.namespace));
  };
}

function identityNamedBy(object: KubeObject): string | undefined {
  if (!isBuiltIn(object)) return undefined;
  const { kind, metadata, roleRef, spec } = object;
  if (roleRef) {
    return `${roleRef.kind}.${groupOf(object)}/${roleRef.kind === 'Role' ? metadata.namespace : ''}/${roleRef.name}`;
  }
  if (spec?.policyName) return `${kind.replace(/Binding$/, '')}.${groupOf(object)}//${spec.policyName}`;
  const account = kind === 'Secret' ? metadata.annotations?.['kubernetes.io/service-account.name'] : undefined;
  return account && `ServiceAccount/${metadata.namespace}/${account}`;
}
