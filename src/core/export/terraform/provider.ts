import { immutableChanges } from '../../diff/immutable';
import { holdsData, keepMarkOf } from '../../kube/keep-marks';
import { describeObject, groupKindOf, identityOf, KubeObject, versionOf } from '../../kube/object';
import { isBuiltIn, isCrd, kindDefinedBy } from '../../kube/scope';
import { deepEqual, formatPointer, getOwn, isRecord, Json, JsonPath, recordsIn } from '../../util/json';
import { resourceName } from './modules';

/** The provider takes these from Kubernetes, or never sees them, whatever a CRD says. */
const ROOT_FIELDS = ['apiVersion', 'kind', 'metadata', 'status'];

/** The schema of a custom resource's version. Undefined where no CRD at hand gives one. */
export type SchemaOf = (object: KubeObject) => Json;

/** Of two CRDs for one kind, the later counts. */
export function schemasIn(objects: readonly KubeObject[]): SchemaOf {
  const crds = new Map(objects.filter(isCrd).map((crd) => [kindDefinedBy(crd), crd]));
  return (object) =>
    recordsIn(crds.get(groupKindOf(object))?.spec?.versions).find(({ name }) => name === versionOf(object))?.schema
      ?.openAPIV3Schema;
}

/** One line for each custom resource on which the provider's plan would fail. */
export function unplannable(objects: readonly KubeObject[], schemaOf: SchemaOf): string[] {
  return objects.flatMap((object) => {
    const schema = schemaOf(object);
    if (!hasFields(schema)) return [];
    const own = Object.fromEntries(Object.entries(object).filter(([key]) => !ROOT_FIELDS.includes(key)));
    const [fault] = typeFaults(own, schema, []);
    return fault ? [`${describeObject(object)}: ${fault}`] : [];
  });
}

function hasFields(schema: Json): boolean {
  return schema?.type === 'object' && isRecord(schema.properties) && Object.keys(schema.properties).length > 0;
}

/** The provider turns a schema into a Terraform type, which has no room for unknown fields or for mixed maps. */
function typeFaults(value: Json, schema: Json, path: JsonPath): string[] {
  if (Array.isArray(value)) {
    return schema?.type === 'array' ? value.flatMap((item, at) => typeFaults(item, schema.items, [...path, at])) : [];
  }
  if (!isRecord(value) || schema?.type !== 'object') return [];
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  if (hasFields(schema)) {
    return fields.flatMap(([key, field]) => {
      const declared = getOwn(schema.properties, key);
      if (declared) return typeFaults(field, declared, [...path, key]);
      return [`its CRD declares other fields beside ${formatPointer([...path, key])}, but not that one`];
    });
  }
  const { additionalProperties: each } = schema;
  if (!isRecord(each)) return [];
  if (new Set(fields.map(([, field]) => openShapeOf(field, each))).size > 1) {
    return [`the map ${formatPointer(path)} holds values of different shapes`];
  }
  return fields.flatMap(([key, field]) => typeFaults(field, each, [...path, key]));
}

/** The Terraform type of a value where its schema leaves that open. */
function openShapeOf(value: Json, schema: Json): string {
  const isOpen = schema.type === 'object' ? !hasFields(schema) && !isRecord(schema.additionalProperties) : !schema.type;
  const shape = (part: Json): Json => {
    if (Array.isArray(part)) return part.map(shape);
    if (!isRecord(part)) return typeof part;
    return Object.fromEntries(
      Object.keys(part)
        .sort()
        .map((key) => [key, shape(part[key])]),
    );
  };
  return isOpen && !schema['x-kubernetes-int-or-string'] ? JSON.stringify(shape(value)) : '';
}

/** What Terraform would do beyond updates in place. Each entry is a line that names an object. */
export interface Consequences {
  /** Objects that it would destroy and make again. */
  readonly replaced: string[];
  readonly warnings: string[];
}

/** Both lists hold manifests as the modules spell them. */
export function consequencesOf(
  before: readonly KubeObject[],
  after: readonly KubeObject[],
  schemaOf: SchemaOf,
): Consequences {
  const wanted = new Map(after.map((object) => [identityOf(object), object]));
  const result: Consequences = { replaced: [], warnings: [] };
  for (const old of before) {
    const next = wanted.get(identityOf(old));
    const named = `${describeObject(old)} (kubernetes_manifest.${resourceName(old)})`;
    if (!next) {
      if (!holdsData(old) && !keepMarkOf(old)) continue;
      const loss = holdsData(old) ? ' and the data that it holds' : `, in spite of its mark ${keepMarkOf(old)}`;
      result.warnings.push(
        `${named} left the input, so Terraform will destroy it${loss}. ` +
          'To keep it, remove it from the state with "state rm" before you apply.',
      );
    } else if (next.apiVersion !== old.apiVersion) {
      result.replaced.push(`${named}: its apiVersion goes from ${old.apiVersion} to ${next.apiVersion}`);
    } else if (isBuiltIn(next)) {
      const [refused] = immutableChanges(old, next);
      if (refused) result.warnings.push(`${named}: ${refused.message} Its apply will fail unless you pass -replace.`);
    } else if (!deepEqual(old, next)) {
      const schema = schemaOf(next);
      if (schema === undefined) {
        result.warnings.push(
          `${named} changes, and its CRD is not at hand. If that declares no fields, Terraform will destroy it and ` +
            'make it again. Pass --crds to have this checked.',
        );
      } else if (!hasFields(schema)) {
        result.replaced.push(`${named}: it changes, and its CRD declares no fields`);
      }
    }
  }
  return result;
}
