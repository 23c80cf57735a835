import { Crd, CrdVersion } from '../kube/types';
import { groupBy } from '../util/collections';
import { compareText, isRecord, JsonObject, recordsIn, stringsIn } from '../util/json';
import { docComment, literal, Names, pascalCase } from './classes-text';
import { Dialect, propertiesOf, TypeWriter } from './classes-types';

/** One served version of a custom kind. */
interface Api {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly isClusterScoped: boolean;
  /** The storage version, or the first served one where that is not served. */
  readonly isMain: boolean;
  readonly hasStatusSubresource: boolean;
  readonly dialect: Dialect;
  readonly schema: JsonObject;
}

export interface KindClass extends Api {
  readonly name: string;
}

/** A class for each served version. The order of the files decides no name. */
export function kindClassesOf(crds: readonly Crd[], names: Names): KindClass[] {
  const all = new Map(crds.flatMap(apisOf).map((api) => [`${api.group}/${api.version}/${api.kind}`, api]));
  const apis = [...all.values()].sort(
    (left, right) =>
      compareText(left.kind, right.kind) ||
      left.group.split('.').length - right.group.split('.').length ||
      compareText(left.group, right.group) ||
      Number(right.isMain) - Number(left.isMain),
  );
  const byKind = groupBy(apis, ({ kind }) => kind);
  const wishes = new Map(apis.map((api) => [api, wishedName(api, byKind.get(api.kind)![0].group)]));
  // A kind keeps its own name even where another kind's version or group would spell the same.
  const exactFirst = [...apis.filter((api) => wishes.get(api) === api.kind), ...apis];
  const claimed = new Map(Array.from(new Set(exactFirst), (api) => [api, names.claim(wishes.get(api)!)]));
  return apis.map((api) => ({ ...api, name: claimed.get(api)! }));
}

/** Of the groups that have one kind, the shortest gets the bare name. The others put what sets them apart before it. */
function wishedName({ group, version, kind, isMain }: Api, firstGroup: string): string {
  const shared = firstGroup.split('.');
  const own = group.split('.').filter((label) => !shared.includes(label));
  const suffix = isMain ? '' : pascalCase(version.replace(/\d+/g, '$&-'));
  const name = pascalCase(own.join('.')) + pascalCase(kind) + suffix;
  return /^[A-Z]/.test(name) ? name : `Kind${name}`;
}

function apisOf({ apiVersion, spec }: Crd): Api[] {
  if (typeof spec?.group !== 'string' || typeof spec.names?.kind !== 'string') return [];
  const listed: CrdVersion[] = spec.versions ? recordsIn(spec.versions) : [{ name: spec.version! }];
  const served = listed.filter((version) => version.served !== false && typeof version.name === 'string');
  const main = served.find(({ storage }) => storage) ?? served[0];
  const prunes = !(spec.preserveUnknownFields ?? apiVersion.endsWith('/v1beta1'));
  return served.map((version) => {
    const schema = (version.schema ?? spec.validation)?.openAPIV3Schema;
    return {
      group: spec.group,
      version: version.name,
      kind: spec.names.kind,
      isClusterScoped: spec.scope === 'Cluster',
      isMain: version === main,
      hasStatusSubresource: isRecord(version.subresources?.status),
      dialect: prunes && isRecord(schema) ? 'crd' : 'unpruned-crd',
      schema: isRecord(schema) ? schema : {},
    };
  });
}

/** cdk8s's own type takes any field, and so a misspelt one. No name that is made of a schema has an underscore. */
export const METADATA_DECLARATION = `export interface Metadata_ {
  name?: string;
  generateName?: string;
  namespace?: string;
  labels?: { [key: string]: string };
  annotations?: { [key: string]: string };
  finalizers?: string[];
  ownerReferences?: cdk8s.OwnerReference[];
}
`;

/** The class and its props. */
export function declareKind(api: KindClass, propsName: string, types: TypeWriter): string {
  const { name, kind, dialect, isClusterScoped } = api;
  const apiVersion = `${api.group}/${api.version}`;
  const schema = fieldsSchemaOf(api);
  const members = types.membersOf(schema, { dialect, root: schema, owner: name, fields: [] });
  const needsProps = stringsIn(schema.required).some(
    (field) => Object.hasOwn(schema.properties, field) && schema.properties[field]?.default === undefined,
  );
  const type = `apiVersion: ${literal(apiVersion)}, kind: ${literal(kind)}${isClusterScoped ? ', clusterScoped: true' : ''}`;
  const { description } = api.schema;
  const about = [...stringsIn([description]), `${kind} of ${apiVersion}.`].join('\n\n').trim();
  // A CommonJS module cannot declare a class of this name, and may still export one.
  const isReserved = name === 'Object';
  return [
    `${docComment(about)}${isReserved ? 'class Object_' : `export class ${name}`} extends kit.CustomResource {`,
    `  constructor(scope: constructs.Construct, id: string, props${needsProps ? '' : '?'}: ${propsName}) {`,
    `    super(scope, id, { ${type} }, props);`,
    '  }',
    isReserved ? '}\nexport { Object_ as Object };' : '}',
    '',
    `export interface ${propsName} {`,
    '  /** Its `name` defaults to the id of the construct. */',
    '  metadata?: Metadata_;',
    `${members}}\n`,
  ].join('\n');
}

/** The kind's own top-level fields. A status that only the operator can write is often half of a schema. */
function fieldsSchemaOf({ schema, hasStatusSubresource }: Api): JsonObject {
  const { apiVersion: _apiVersion, kind: _kind, metadata: _metadata, ...properties } = propertiesOf(schema);
  if (!hasStatusSubresource || properties.status === undefined) return { ...schema, properties };
  const status = { description: 'The operator writes this, and the cluster ignores what is given here.' };
  const required = stringsIn(schema.required).filter((field) => field !== 'status');
  return { ...schema, required, properties: { ...properties, status } };
}
