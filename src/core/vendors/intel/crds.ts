import { KubeObject } from '../../kube/object';
import { deepCopy, JsonObject } from '../../util/json';
import { API_GROUP, Device, fieldsOf } from './devices';
import { Field } from './fields';
import { Release, rowsOf } from './releases';

export const FPGA_GROUP = 'fpga.intel.com';

const TEXT = { type: 'string' };
const INT32 = { type: 'integer', format: 'int32' };

/** The CRDs without which an operator with these devices exits. */
export function crdsOf(devices: readonly Device[], release: Release): KubeObject[] {
  return deepCopy(
    devices.flatMap((device) => [pluginCrd(device, release), ...(device.name === 'fpga' ? fpgaCrds() : [])]),
  );
}

function texts(...names: string[]): JsonObject {
  return Object.fromEntries(names.map((name) => [name, TEXT]));
}

function objectOf(properties: JsonObject, required?: string[]): JsonObject {
  return { type: 'object', properties, required };
}

function pluginCrd(device: Device, release: Release): KubeObject {
  const fields = fieldsOf(device, release).map((field) => [
    field.name,
    { description: field.description, ...schemaOf(field, release) },
  ]);
  const reference = texts('apiVersion', 'fieldPath', 'kind', 'name', 'namespace', 'resourceVersion', 'uid');
  const status = {
    controlledDaemonSet: { ...objectOf(reference), 'x-kubernetes-map-type': 'atomic' },
    desiredNumberScheduled: INT32,
    nodeNames: { type: 'array', items: TEXT },
    numberReady: INT32,
  };
  const schema = rootSchema(`Runs the plugin that advertises Intel ${device.title} devices to the kubelet.`, {
    spec: objectOf(Object.fromEntries(fields)),
    status: objectOf(status, ['desiredNumberScheduled', 'numberReady']),
  });
  return crd(
    API_GROUP,
    'Cluster',
    { kind: device.kind },
    {
      name: 'v1',
      schema: { openAPIV3Schema: schema },
      subresources: { status: {} },
      additionalPrinterColumns: [
        { name: 'Desired', type: 'integer', jsonPath: '.status.desiredNumberScheduled' },
        { name: 'Ready', type: 'integer', jsonPath: '.status.numberReady' },
        { name: 'Node Selector', type: 'string', jsonPath: '.spec.nodeSelector' },
        { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
      ],
    },
  );
}

function schemaOf({ type, minimum, choices, fallback, defaultedByCrd }: Field, release: Release): JsonObject {
  const text = { ...TEXT, enum: choices && rowsOf(choices, release).map(({ value }) => value) };
  switch (type) {
    case 'boolean':
    case 'integer':
      return { type, minimum };
    case 'choiceList':
      return { type: 'array', items: text };
    case 'labels':
      return { type: 'object', additionalProperties: TEXT };
    case 'tolerations': {
      const tolerationSeconds = { type: 'integer', format: 'int64' };
      return { type: 'array', items: objectOf({ ...texts('effect', 'key', 'operator', 'value'), tolerationSeconds }) };
    }
    default:
      return { ...text, default: defaultedByCrd ? fallback : undefined };
  }
}

function fpgaCrds(): KubeObject[] {
  const interfaceId = { ...TEXT, pattern: '^[0-9a-f]{8,32}$' };
  const afuId = { ...TEXT, pattern: '^[0-9a-f]{8,40}$' };
  const mode = { ...TEXT, pattern: '^af|region$' };
  return [
    fpgaCrd('AcceleratorFunction', 'af', 'Names an FPGA function, for pods to request.', { afuId, interfaceId, mode }),
    fpgaCrd('FpgaRegion', 'fpga', 'Names a programmable FPGA region, for pods to request.', { interfaceId }),
  ];
}

function fpgaCrd(kind: string, shortName: string, description: string, fields: JsonObject): KubeObject {
  const schema = rootSchema(description, { spec: objectOf(fields, Object.keys(fields)), status: { type: 'object' } });
  const version = { name: 'v2', schema: { openAPIV3Schema: { ...schema, required: ['spec'] } } };
  return crd(FPGA_GROUP, 'Namespaced', { kind, shortNames: [shortName] }, version);
}

function rootSchema(description: string, parts: JsonObject): JsonObject {
  return { description, ...objectOf({ ...texts('apiVersion', 'kind'), metadata: { type: 'object' }, ...parts }) };
}

function crd(group: string, scope: string, names: JsonObject, version: JsonObject): KubeObject {
  const singular = names.kind.toLowerCase();
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${singular}s.${group}` },
    spec: {
      group,
      scope,
      names: { ...names, listKind: `${names.kind}List`, singular, plural: `${singular}s` },
      versions: [{ ...version, served: true, storage: true }],
    },
  };
}
