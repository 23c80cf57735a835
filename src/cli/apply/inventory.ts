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
import { isUnreachable } from './kubectl';
import { listLive, LiveObjects, readLive } from './live';
import { ANOTHER_RUN, LOCK_ANNOTATION, newLease, SECONDS_BETWEEN_RENEWALS, unlocked } from './lock';
import { APPLY, isTransient } from './send';
import { count, Issue, PruneOptions, Session } from './session';

const MOST_CONFIG_MAP_BYTES = 1024 * 1024;
const UID_LENGTH = 36;

/**
 * The cluster's record of what was applied under one name. An object is entered before it is made and struck out
 * after it is gone, so a run may be killed anywhere.
 */
export class Inventory {
  /** Unless the run is a dry one, throws if another run holds the lock. */
  public static async load(session: Session, options: PruneOptions): Promise<Inventory> {
    const empty = { made: new Map<string, string>(), found: new Set<string>() };
    const wanted = inventoryConfigMap(options.name, options.inventoryNamespace, empty);
    let stored = (await readLive(session, [wanted])).get(wanted);
    if (stored && !session.options.dryRun) stored = await unlocked(session, stored);
    return new Inventory(session, options, stored ? parseInventory(stored) : empty, stored);
  }

  private renewal?: NodeJS.Timeout;
  private renewedAt = 0;
  /** Each write needs the resourceVersion of the one before. Once one has failed, all that follow do. */
  private writes: Promise<void> = Promise.resolve();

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

  /** For hooks, which come and go within a run. One that is there has been entered already. */
  public async enterMissing(hooks: readonly KubeObject[]): Promise<void> {
    const live = await readLive(this.session, hooks);
    await this.enterAfresh(hooks.filter((hook) => !live.get(hook)));
  }

  /** Notes the uids of what this run has made, and saves. */
  public async confirm(objects: readonly KubeObject[]): Promise<void> {
    this.correctScopes();
    const { made } = this.contents;
    const fresh = objects.filter((object) => made.get(identityOf(object)) === NOT_MADE_YET);
    const live = await readLive(this.session, fresh);
    for (const object of fresh) made.set(identityOf(object), live.get(object)?.metadata.uid ?? NOT_MADE_YET);
    await this.save();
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

  /** Saves with a lock, and renews that until `unlock`. Fails if another run has written since this one read. */
  public async lock(): Promise<void> {
    await this.write();
    const pause = SECONDS_BETWEEN_RENEWALS * 1000;
    const renew = (): Promise<void> => this.write({ onlyLock: true });
    // A failed renewal ends the run at its next write.
    const again = (): unknown => this.renewal?.refresh();
    this.renewal = setTimeout(() => renew().then(again, () => {}), pause).unref();
    // After a long pause, as when a laptop slept, another run may have taken over.
    this.session.beforeWrite = () => (Date.now() - this.renewedAt > 2 * pause ? renew() : this.writes);
  }

  /** Where that fails, the lock expires by itself. */
  public async unlock(): Promise<void> {
    if (!this.renewal) return;
    clearTimeout(this.renewal);
    this.renewal = undefined;
    await this.writes.then(() => this.sendOnce(null, true)).catch(() => {});
  }

  private async save(): Promise<void> {
    if (!deepEqual(this.configMap.data, this.stored?.data)) await this.write();
  }

  private write({ onlyLock = false } = {}): Promise<void> {
    this.writes = this.writes.then(() => this.session.waitFor(() => this.sendOnce(newLease(), onlyLock)));
    return this.writes;
  }

  /** Returns the inventory if it is to be sent again. */
  private async sendOnce(lease: string | null, onlyLock: boolean): Promise<Issue[]> {
    const object = onlyLock ? { ...this.stored! } : this.configMap;
    const { name, namespace, labels } = object.metadata;
    const change = {
      resourceVersion: this.stored?.metadata.resourceVersion,
      annotations: { [LOCK_ANNOTATION]: lease! },
    };
    object.metadata = { name, namespace, labels, ...change };
    const manager = `--field-manager=${FIELD_MANAGER}`;
    const patch = ['patch', manager, '--type=merge', `--patch=${JSON.stringify({ metadata: change })}`];
    const verb = onlyLock ? patch : this.stored ? APPLY : ['create', manager];
    const startedAt = Date.now();
    const argv = [...verb, '-o', 'jsonpath={.metadata.resourceVersion}'];
    const sent = onlyLock ? this.session.served.referenceTo(object)! : object;
    const { ok, stdout, errors } = await this.session.kubectl.run(argv, [sent]);
    if (ok) {
      this.stored = { ...object, metadata: { ...object.metadata, resourceVersion: stdout.trim() } };
      this.renewedAt = startedAt;
    } else if (!isTransient(errors[0]) && !isUnreachable(errors[0])) {
      throw new InputError(explainFailedSave(object, errors[0]));
    }
    return errors.map((reason) => ({ object, reason }));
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
  // kubectl's own words here advise forcing the write.
  if (/\((?:Conflict|AlreadyExists)\)|has been modified/.test(error)) {
    return `something else has written to ${describeObject(configMap)} since this run read it. ${ANOTHER_RUN}`;
  }
  const fix = 'Use --inventory-namespace to name a namespace that exists and that you may write to.';
  return `the inventory could not be written to ${describeObject(configMap)}: ${error}\n${fix}`;
}
