import { describeObject, identityOf, KubeObject } from '../../core/kube/object';
import { FIELD_MANAGER } from '../../core/kube/phases';
import { InputError } from '../../core/util/errors';
import { deepEqual, JsonObject, recordsIn } from '../../core/util/json';
import { ourEntry } from './changes';
import {
  INVENTORY_LABEL,
  inventoryConfigMap,
  InventoryContents,
  NOT_MADE_YET,
  parseInventory,
  splitIdentity,
} from './inventory-format';
import { listLive, LiveObjects, readLive } from './live';
import { APPLY, isTransient } from './send';
import { count, PruneOptions, Session } from './session';

const MOST_CONFIG_MAP_BYTES = 1024 * 1024;
const UID_LENGTH = 36;

/**
 * The cluster's record of what was applied under one name. An object is entered before it is made and struck out
 * after it is gone, so a run may be killed anywhere.
 */
export class Inventory {
  public static async load(session: Session, options: PruneOptions): Promise<Inventory> {
    const empty = { made: new Map<string, string>(), found: new Set<string>() };
    const wanted = inventoryConfigMap(options.name, options.inventoryNamespace, empty);
    const stored = (await readLive(session, [wanted])).get(wanted);
    return new Inventory(session, options, stored ? parseInventory(stored) : empty, stored);
  }

  private constructor(
    private readonly session: Session,
    public readonly options: PruneOptions,
    private readonly contents: InventoryContents,
    private stored: KubeObject | undefined,
  ) {
    this.correctScopes();
  }

  public get configMap(): KubeObject {
    return inventoryConfigMap(this.options.name, this.options.inventoryNamespace, this.contents);
  }

  public get identities(): string[] {
    return [...this.contents.made.keys(), ...this.contents.found];
  }

  /** Whether this very object was entered as made, and is not a namesake that someone has made since. */
  public isOurs(live: KubeObject): boolean {
    const uid = this.contents.made.get(identityOf(live));
    if (uid !== NOT_MADE_YET) return uid === live.metadata.uid;
    // The server records no manager for an object that is only a name.
    return writersOf(live).length === 0 || ourEntry(live) !== undefined;
  }

  /** Enters the objects of this run, in memory. `replaced` ones will be deleted and made again. */
  public enter(objects: readonly KubeObject[], live: LiveObjects, replaced: ReadonlySet<KubeObject>): void {
    const { made, found } = this.contents;
    const own = identityOf(this.configMap);
    const newlyFound: KubeObject[] = [];
    for (const object of objects) {
      const identity = identityOf(object);
      if (identity === own) {
        throw new InputError(`${describeObject(object)} is the inventory. Take it out of the input.`);
      }
      if (live.isUnreadable(object) && made.has(identity)) continue;
      const current = live.get(object);
      const mayBeTheirs = current
        ? !this.isOurs(current) && (found.has(identity) || !wasMadeByApply(current))
        : live.isUnreadable(object);
      if (this.options.adopt || !mayBeTheirs) {
        this.enterAsMade(identity, current?.metadata.uid ?? NOT_MADE_YET);
      } else {
        if (!found.has(identity) && !replaced.has(object)) newlyFound.push(object);
        found.add(identity);
        made.delete(identity);
      }
    }
    this.requireRoom();
    if (newlyFound.length === 0) return;
    this.session.warn(
      `${count(newlyFound)} existed before, such as ${describeObject(newlyFound[0])}. What apply did not make is ` +
        'never pruned; pass --adopt to take it over.',
    );
  }

  /** For objects that were deleted to be made again. Until then, one that was found is still someone else's. */
  public async enterAfresh(objects: readonly KubeObject[]): Promise<void> {
    for (const object of objects) this.enterAsMade(identityOf(object), NOT_MADE_YET);
    await this.save();
  }

  /** Notes the uids of what this run has made. */
  public async confirm(objects: readonly KubeObject[]): Promise<void> {
    this.correctScopes();
    const { made } = this.contents;
    const fresh = objects.filter((object) => made.get(identityOf(object)) === NOT_MADE_YET);
    const live = await readLive(this.session, fresh);
    for (const object of fresh) made.set(identityOf(object), live.get(object)?.metadata.uid ?? NOT_MADE_YET);
  }

  public strikeOut(identity: string): void {
    this.contents.made.delete(identity);
    this.contents.found.delete(identity);
  }

  /** For each object that another inventory in this namespace lists, the name of that inventory. */
  public async claimsOfOthers(): Promise<Map<string, string>> {
    const { name, namespace } = this.configMap.metadata;
    const all = await listLive(this.session, 'ConfigMap', namespace!, { labelSelector: INVENTORY_LABEL });
    const claims = new Map<string, string>();
    for (const other of all.filter(({ metadata }) => metadata.name !== name)) {
      const { made, found } = parseInventory(other);
      for (const identity of [...made.keys(), ...found]) claims.set(identity, other.metadata.name!);
    }
    return claims;
  }

  /** Fails if another run has written the inventory since this one read it, so that neither loses an entry. */
  public async save(): Promise<void> {
    const object = this.configMap;
    if (deepEqual(object.data, this.stored?.data)) return;
    object.metadata.resourceVersion = this.stored?.metadata.resourceVersion;
    const verb = this.stored ? APPLY : ['create', `--field-manager=${FIELD_MANAGER}`];
    await this.session.waitFor(async () => {
      const { ok, stdout, errors } = await this.session.kubectl.run([...verb, '-o', 'json'], [object]);
      if (ok) this.stored = JSON.parse(stdout);
      else if (!isTransient(errors[0])) throw new InputError(explainFailedSave(object, errors[0]));
      return errors.map((reason) => ({ object, reason }));
    });
  }

  private enterAsMade(identity: string, uid: string): void {
    this.contents.made.set(identity, uid);
    this.contents.found.delete(identity);
  }

  /** The scope of a kind is a guess until its CRD is there. */
  private correctScopes(): void {
    const { made } = this.contents;
    for (const [identity, uid] of [...made]) {
      const [groupKind, namespace, name] = splitIdentity(identity);
      if (namespace === '' || this.session.served.find(groupKind)?.namespaced !== false) continue;
      made.delete(identity);
      made.set(`${groupKind}//${name}`, uid);
    }
  }

  private requireRoom(): void {
    const awaited = [...this.contents.made.values()].filter((uid) => uid === NOT_MADE_YET).length;
    const bytes = Buffer.byteLength(Object.entries(this.configMap.data).flat().join('')) + awaited * UID_LENGTH;
    if (bytes <= MOST_CONFIG_MAP_BYTES) return;
    throw new InputError(
      `an inventory of ${count(this.identities)} would not fit in a ConfigMap. Split the input, and give each part ` +
        'its own name for --prune.',
    );
  }
}

function writersOf(live: KubeObject): JsonObject[] {
  return recordsIn(live.metadata.managedFields).filter(({ subresource }) => !subresource);
}

/** By any apply: also one without --prune, or under another name. */
function wasMadeByApply(live: KubeObject): boolean {
  const isOtherMaker = ({ manager, time }: JsonObject): boolean =>
    manager !== FIELD_MANAGER && time <= live.metadata.creationTimestamp;
  return ourEntry(live) !== undefined && !writersOf(live).some(isOtherMaker);
}

function explainFailedSave(configMap: KubeObject, error: string): string {
  const fix = /\((?:Conflict|AlreadyExists)\)|has been modified/.test(error)
    ? 'Another apply is running under this name. Run again when it has ended.'
    : 'Use --inventory-namespace to name a namespace that exists and that you may write to.';
  return `the inventory could not be written to ${describeObject(configMap)}: ${error}\n${fix}`;
}
