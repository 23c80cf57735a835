/**
 * Writes src/core/kube/fields-table.ts from the OpenAPI documents of real servers, one for each minor version:
 *
 *     npx tsx scripts/fields-table.ts PATH/TO/1.29/kube-apiserver … PATH/TO/1.34/kube-apiserver
 *
 * src/core/kube/fields.ts describes the notation.
 */
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Json } from '../src/core/util/json';
import { TestCluster } from '../test/support/cluster';
import { tool } from '../test/support/files';

/** The last minor version in which a field's gate is off by default. No document says so, so a cluster test holds it. */
const DROPPED_THROUGH: Record<number, string> = {
  29: 'LifecycleHandler.sleep',
  30:
    'PodAffinityTerm.matchLabelKeys PodAffinityTerm.mismatchLabelKeys ServiceSpec.trafficDistribution ' +
    'VolumeMount.recursiveReadOnly batch.JobSpec.successPolicy ' +
    'apiextensions.CustomResourceDefinitionVersion.selectableFields',
  31: 'batch.JobSpec.managedBy',
  32:
    'Container.resizePolicy PodSecurityContext.seLinuxChangePolicy PodSecurityContext.supplementalGroupsPolicy ' +
    'PodSpec.hostUsers SecurityContext.procMount',
  33:
    'PersistentVolumeClaimSpec.volumeAttributesClassName PersistentVolumeSpec.volumeAttributesClassName ' +
    'PodSpec.resourceClaims PodSpec.resources ResourceRequirements.claims resource.DeviceRequest.adminAccess ' +
    'resource.DeviceRequest.firstAvailable resource.ExactDeviceRequest.adminAccess ' +
    'storage.CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds',
  34:
    'Container.restartPolicyRules EnvVarSource.fileKeyRef Lifecycle.stopSignal PodSpec.hostnameOverride Volume.image ' +
    'VolumeProjection.clusterTrustBundle VolumeProjection.podCertificate autoscaling.HPAScalingRules.tolerance ' +
    'apps.RollingUpdateStatefulSetStrategy.maxUnavailable resource.DeviceClassSpec.extendedResourceName ' +
    'resource.DeviceConstraint.distinctAttribute resource.DeviceCapacity.requestPolicy ' +
    'resource.ResourceSliceSpec.perDeviceNodeSelection resource.ResourceSliceSpec.sharedCounters ' +
    everyOf('DeviceRequest DeviceSubRequest ExactDeviceRequest', 'capacity tolerations') +
    everyOf(
      'BasicDevice Device',
      'allNodes allowMultipleAllocations bindingConditions bindingFailureConditions bindsToNode consumesCounters ' +
        'nodeName nodeSelector taints',
    ),
};

function everyOf(types: string, fields: string): string {
  return types
    .split(' ')
    .flatMap((type) => fields.split(' ').map((field) => `resource.${type}.${field} `))
    .join('');
}

/** Types that Go decodes with code of its own. */
const SCALAR_TYPES: Record<string, string> = {
  Quantity: 'quantity',
  IntOrString: 'intOrString',
  Time: 'time',
  MicroTime: 'microTime',
  RawExtension: 'any',
  FieldsV1: 'any',
  JSON: 'any',
  JSONSchemaPropsOrArray: 'any',
  JSONSchemaPropsOrBool: 'any',
  JSONSchemaPropsOrStringArray: 'any',
  CustomResourceSubresourceStatus: 'any',
};

interface Server {
  readonly minor: number;
  readonly schemas: Record<string, Json>;
  /** By `apiVersion kind`, the name of the schema. */
  readonly kinds: Map<string, string>;
}

async function readServer(program: string, flags: Record<string, string>): Promise<Server> {
  const cluster = new TestCluster();
  try {
    await cluster.start({ apiServer: path.relative(path.dirname(tool('etcd')), program), flags });
    const get = async (url: string): Promise<Json> => (await cluster.request('GET', url)).body;
    const server: Server = { minor: Number((await get('/version')).minor), schemas: {}, kinds: new Map() };
    const groups: Json[] = (await get('/apis')).groups;
    for (const apiVersion of [
      'v1',
      ...groups.flatMap(({ versions }) => versions.map((one: Json) => one.groupVersion)),
    ]) {
      const url = `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}`;
      const { schemas } = (await get(`/openapi/v3${url}`)).components;
      Object.assign(server.schemas, schemas);
      for (const { name, kind } of (await get(url)).resources) {
        const isKind = (one: Json): boolean =>
          one.kind === kind && [one.group, one.version].filter(Boolean).join('/') === apiVersion;
        const schema = Object.keys(schemas).find((id) => schemas[id]['x-kubernetes-group-version-kind']?.some(isKind));
        if (schema && !name.includes('/')) server.kinds.set(`${apiVersion} ${kind}`, schema);
      }
    }
    return server;
  } finally {
    await cluster.stop();
  }
}

/** `Container`, `apps.Deployment`, or `autoscaling.MetricSpec/v2`. */
function typeName(id: string): string {
  const [group, version, name] = id.split('.').slice(-3);
  if (SCALAR_TYPES[name]) return SCALAR_TYPES[name];
  return ['core', 'meta'].includes(group) ? name : `${group}.${name}${version === 'v1' ? '' : `/${version}`}`;
}

const referenceOf = (schema: Json): string | undefined => (schema.allOf?.[0] ?? schema).$ref?.split('/').pop();

function typeOf(schema: Json): string {
  const reference = referenceOf(schema);
  if (reference) return typeName(reference);
  if (schema.type === 'array') return `${typeOf(schema.items)}[]`;
  if (schema.type === 'object') return `${typeOf(schema.additionalProperties)}{}`;
  if (schema.type === 'integer') return schema.format;
  return schema.format === 'byte' ? 'bytes' : schema.type;
}

/** Server-side apply also takes a list's strategic merge key for its key. */
function keysOf(schema: Json, schemas: Server['schemas']): string {
  const merges = schema['x-kubernetes-patch-strategy']?.includes('merge');
  const listType = schema['x-kubernetes-list-type'];
  if (schema.type !== 'array' || listType === 'atomic' || !(listType || merges)) return '';
  const keys: string[] = schema['x-kubernetes-list-map-keys'] ?? [schema['x-kubernetes-patch-merge-key'] ?? []].flat();
  const withDefault = (key: string): string => {
    const standIn = schemas[referenceOf(schema.items)!].properties[key]?.default;
    return standIn === undefined ? key : `${key}?${standIn}`;
  };
  return `#${keys.map(withDefault).join(',')}`;
}

/** Joins the versions that agree: `text@29-31`, with no end where it lasts, and no range where it always holds. */
function runsOf(servers: Server[], describe: (server: Server) => string | undefined): string[] {
  const texts = servers.map(describe);
  return texts.flatMap((text, first) => {
    if (text === undefined || text === texts[first - 1]) return [];
    let last = first;
    while (texts[last + 1] === text) last++;
    const range = `@${first > 0 ? servers[first].minor : ''}-${last < texts.length - 1 ? servers[last].minor : ''}`;
    return [range === '@-' ? text : text + range];
  });
}

function describeField(servers: Server[], id: string, name: string): string[] {
  const schemaIn = ({ schemas }: Server): Json => schemas[id]?.properties?.[name];
  const enumIn = (server: Server): string[] | undefined => (schemaIn(server)?.items ?? schemaIn(server))?.enum;
  const qualified = `${typeName(id).split('/')[0]}.${name}`;
  const gate = Object.entries(DROPPED_THROUGH).find(([, fields]) => fields.split(' ').includes(qualified));
  const isRequired = servers.some(({ schemas }) => schemas[id]?.required?.includes(name));
  return runsOf(servers, (server) => {
    const schema = schemaIn(server);
    if (!schema) return undefined;
    // Older documents leave out enums that their servers hold.
    const values = servers.slice(servers.indexOf(server)).map(enumIn).find(Boolean);
    const type = typeOf(schema).replace(/^string/, '');
    const details = [
      values ? `=${[...new Set(values)].join('|').replaceAll(' ', '+')}` : '',
      keysOf(schema, server.schemas),
      gate ? `~${gate[0]}` : '',
    ];
    return `${name}${isRequired ? '!' : ''}${type && `:${type}`}${details.join('')}`;
  });
}

function tableOf(servers: Server[], defaults: Server[]): string {
  const kinds = [...new Set(servers.flatMap((server) => [...server.kinds.keys()]))].sort();
  const ids = new Set(servers.flatMap((server) => [...server.kinds.values()]));
  const types = new Map<string, string>();
  // The set grows as it is walked.
  for (const id of ids) {
    const versions = servers.map(({ schemas }) => schemas[id]?.properties ?? {});
    for (const schema of versions.flatMap(Object.values) as Json[]) {
      const inner = referenceOf(schema.items ?? schema.additionalProperties ?? schema);
      if (inner && !SCALAR_TYPES[inner.split('.').pop()!]) ids.add(inner);
    }
    const having = servers.filter(({ schemas }) => schemas[id]);
    const names = [...new Set(versions.flatMap(Object.keys))].sort();
    types.set(typeName(id), names.flatMap((name) => describeField(having, id, name)).join(' '));
  }
  const describeKind = (kind: string): string[] =>
    runsOf(servers, (server) => {
      const id = server.kinds.get(kind);
      return id && `${typeName(id)}${defaults[servers.indexOf(server)].kinds.has(kind) ? '' : '?'}`;
    });
  const rows = (entries: string[][]): string[] => entries.map(([key, value]) => `  '${key}': '${value}',`);
  return [
    '// Written by scripts/fields-table.ts from the OpenAPI documents of real servers. fields.ts reads it.',
    '/* eslint-disable */',
    `export const OLDEST_MINOR = ${servers[0].minor};`,
    `export const NEWEST_MINOR = ${servers.at(-1)!.minor};`,
    '',
    'export const KINDS: Readonly<Record<string, string>> = {',
    ...rows(kinds.map((kind) => [kind, describeKind(kind).join(' ')])),
    '};',
    '',
    'export const TYPES: Readonly<Record<string, string>> = {',
    ...rows([...types.keys()].sort().map((name) => [name, types.get(name)!])),
    '};',
    '',
  ].join('\n');
}

async function main(programs: string[]): Promise<void> {
  if (programs.length === 0) throw new Error('Give the path of a kube-apiserver for each minor version, oldest first.');
  const everything = { 'runtime-config': 'api/all=true', 'feature-gates': 'AllAlpha=true,AllBeta=true' };
  const [servers, defaults]: Server[][] = [[], []];
  for (const program of programs) {
    servers.push(await readServer(program, everything));
    defaults.push(await readServer(program, {}));
  }
  fs.writeFileSync(path.resolve(__dirname, '../src/core/kube/fields-table.ts'), tableOf(servers, defaults));
}

void main(process.argv.slice(2));
