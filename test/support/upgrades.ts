import { setTimeout as sleep } from 'node:timers/promises';
import { groupKindOf } from '../../src/core/kube/object';
import { isBuiltIn, isCrd, kindDefinedBy } from '../../src/core/kube/scope';
import { TestCluster } from './cluster';
import { eventually, urlOf } from './delivery';

/** How long the server's handlers may lag behind a CRD that it has stored. */
const LAG_MS = 1000;

/**
 * What a real server makes of an upgrade: its refusal, and the fields of the old CRDs that it no longer keeps.
 * Throws if it refuses the old objects. The CRDs are deleted afterwards.
 */
export async function upgradeOnServer(cluster: TestCluster, before: any[], after: any[]) {
  const crds = before.filter(isCrd);
  try {
    await cluster.createNamespacesOf([...before, ...after]);
    await cluster.apply(servable(before));
    const unknownBefore = await unknownFields(cluster, crds);
    let refusal: string | undefined;
    await cluster.apply(servable(after)).catch((error) => (refusal = error.message));
    await sleep(LAG_MS);
    const dropped = (await unknownFields(cluster, [...crds, ...storageMoves(crds, after)])).filter(
      (field) => !unknownBefore.includes(field),
    );
    return { refusal, dropped };
  } finally {
    for (const crd of [...before, ...after].filter(isCrd)) {
      await cluster.request('DELETE', urlOf(crd));
    }
    await eventually(
      async () => (await cluster.request('GET', urlOf(crds[0] ?? before[0]))).status !== 200 || !crds[0],
    );
  }
}

/** Each CRD whose objects are next stored in another version, unconverted, with its old schema under that name. */
function storageMoves(crds: any[], after: any[]) {
  const storageOf = ({ spec }: any) => spec.versions.find(({ storage }: any) => storage);
  return crds.flatMap((crd) => {
    const next = after.find((object) => isCrd(object) && object.metadata.name === crd.metadata.name);
    if (!next || next.spec.conversion?.strategy === 'Webhook' || storageOf(next).name === storageOf(crd).name) {
      return [];
    }
    return [{ spec: { ...crd.spec, versions: [{ ...storageOf(crd), name: storageOf(next).name }] } }];
  });
}

/** Without the resources of other operators, such as a Certificate. */
function servable(objects: any[]) {
  const kinds = objects.filter(isCrd).map(kindDefinedBy);
  return objects.filter((object) => isBuiltIn(object) || kinds.includes(groupKindOf(object)));
}

/** Offers the server an object with every field of each schema. It names the unknown ones before it validates. */
async function unknownFields(cluster: TestCluster, crds: any[]) {
  const found: string[] = [];
  for (const { spec } of crds) {
    for (const { name, schema } of spec.versions) {
      const apiVersion = `${spec.group}/${name}`;
      const object = {
        ...everyField(schema.openAPIV3Schema),
        apiVersion,
        kind: spec.names.kind,
        metadata: { name: 'a' },
      };
      const scope = spec.scope === 'Namespaced' ? 'namespaces/default/' : '';
      const url = `/apis/${apiVersion}/${scope}${spec.names.plural}?dryRun=All&fieldValidation=Strict`;
      const { body } = await cluster.request('POST', url, object);
      for (const [, field] of String(body.message).matchAll(/unknown field "([^"]+)"/g)) {
        found.push(`${spec.names.kind} ${name} ${field}`);
      }
    }
  }
  return found;
}

function everyField(schema: any): any {
  if (schema?.items) return [everyField(schema.items)];
  const fields = Object.entries(schema?.properties ?? {}).map(([name, field]) => [name, everyField(field)]);
  if (schema?.additionalProperties || schema?.['x-kubernetes-preserve-unknown-fields']) {
    fields.push(['anyKey', everyField(schema.additionalProperties)]);
  }
  const map = Object.fromEntries(fields);
  if (schema?.['x-kubernetes-embedded-resource']) return { ...map, apiVersion: 'v1', kind: 'Any', metadata: {} };
  return fields.length > 0 || schema?.type === 'object' ? map : 'a';
}
