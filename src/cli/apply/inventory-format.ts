import { describeObject, KubeObject } from '../../core/kube/object';
import { InputError, show } from '../../core/util/errors';
import { compareText, isRecord, Json, parseJsonObject } from '../../core/util/json';

/**
 * Every later release must open what this one writes: to change the form, raise the version and keep a reader for
 * each earlier one. An object is named `Kind.group/namespace/name`, which outlasts the versions of its API.
 */
const VERSION = 1;
const DATA_KEY = 'inventory.json';

export const INVENTORY_PREFIX = 'cdk8s-operator-kit-';
export const INVENTORY_LABEL = 'cdk8s-operator-kit/inventory';
/** Stands for the uid of an object that a run is about to make. */
export const NOT_MADE_YET = '';

export interface InventoryContents {
  /** The uid of each object that an apply made. Only these are ever pruned. */
  readonly made: Map<string, string>;
  /** Objects that were applied, but existed before. */
  readonly found: Set<string>;
}

export function inventoryConfigMap(name: string, namespace: string, contents: InventoryContents): KubeObject {
  const made = Object.fromEntries([...contents.made].sort(([left], [right]) => compareText(left, right)));
  const text = JSON.stringify({ version: VERSION, made, found: [...contents.found].sort() }, undefined, 1);
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: INVENTORY_PREFIX + name, namespace, labels: { [INVENTORY_LABEL]: 'true' } },
    data: { [DATA_KEY]: `${text}\n` },
  };
}

export function parseInventory(configMap: KubeObject): InventoryContents {
  const stored: Json = parseJsonObject(configMap.data?.[DATA_KEY] ?? '');
  if (Number.isInteger(stored?.version) && stored.version > VERSION) {
    throw new InputError(
      `the inventory in ${describeObject(configMap)} has version ${show(stored.version)}, and this release reads up ` +
        `to version ${VERSION}. Upgrade cdk8s-operator-kit.`,
    );
  }
  if (!isVersion1(stored)) {
    throw new InputError(
      `${describeObject(configMap)} is not an inventory, or its key ${DATA_KEY} is damaged. Restore it, or choose ` +
        'another name for --prune. Deleting it starts afresh, and leaves on the cluster what it listed.',
    );
  }
  return { made: new Map(Object.entries(stored.made)), found: new Set(stored.found) };
}

/** The parts of `Kind.group/namespace/name`. */
export function splitIdentity(identity: string): [groupKind: string, namespace: string, name: string] {
  const [groupKind, namespace, ...name] = identity.split('/');
  return [groupKind, namespace, name.join('/')];
}

function isVersion1(stored: Json): boolean {
  return (
    stored?.version === 1 &&
    isRecord(stored.made) &&
    Array.isArray(stored.found) &&
    Object.values(stored.made).every((uid) => typeof uid === 'string') &&
    [...Object.keys(stored.made), ...stored.found].every(
      (key) => typeof key === 'string' && /^[^/]+\/[^/]*\/./.test(key),
    )
  );
}
