import { readObjects } from '../../src/core/yaml/read';
import { reference } from './files';

/** The objects of one recorded render, such as `nvidia-gpu-operator/26.7.0/default`. */
export const recorded = (name: string): any[] =>
  readObjects(reference('accelerators', `${name}.rendered.yaml`), { onRepeatedKey: () => {} }).map(
    ({ object }) => object,
  );

export const resource = (apiVersion: string, kind: string, spec: any, name = 'main') => ({
  apiVersion,
  kind,
  metadata: { name },
  spec,
});
export const clusterPolicy = (spec: any, name?: string) => resource('nvidia.com/v1', 'ClusterPolicy', spec, name);
export const deviceConfig = (spec: any, name?: string) => resource('amd.com/v1alpha1', 'DeviceConfig', spec, name);

const isEmpty = (value: any) =>
  value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);

/** Objects by kind and name, without what the server reads as unset, Helm's own labels, and the checksum's value. */
export function comparable(objects: any[]): Record<string, any> {
  const prune = (key: string, value: any): any => {
    if (key === 'checksum/config') return 'a checksum';
    if (Array.isArray(value)) return value.map((item) => prune('', item));
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.entries(value).map(([name, field]) => [name, prune(name, field)]);
    return Object.fromEntries(
      entries.filter(
        ([name, field]) => !/^helm\.sh|managed-by$/.test(name) && (name === 'emptyDir' || !isEmpty(field)),
      ),
    );
  };
  return Object.fromEntries(objects.map((object) => [`${object.kind} ${object.metadata.name}`, prune('', object)]));
}
