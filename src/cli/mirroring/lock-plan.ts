import { Collected } from '../../core/image/collected';
import { Pins, readLockFile } from '../../core/image/lock-file';
import { InputError } from '../../core/util/errors';

/** One lock file, and what the app needs of it. */
export interface LockPlan {
  readonly file: string;
  /** Undefined when the file does not exist yet. */
  readonly pins?: Pins;
  /** By each key that the app needs, the tag to ask a registry for. */
  readonly needed: Map<string, string>;
  /** The needed keys that the file must have. A file from the first release may lack the others. */
  readonly required: Set<string>;
  /** The keys that such a file may hold for what is no image. */
  readonly mistaken: Set<string>;
}

export interface LockChange {
  readonly file: string;
  readonly image: string;
  readonly change: 'added' | 'updated' | 'removed';
  readonly digest?: string;
  readonly previous?: string;
}

export function planLocks(collected: readonly Collected[], asksMirror: boolean): LockPlan[] {
  const plans = new Map<string, LockPlan>();
  for (const { lockFile: file, images, mistakenKeys = [], isStrict } of collected) {
    if (file === undefined) continue;
    if (!plans.has(file)) {
      plans.set(file, { file, pins: readLockFile(file), needed: new Map(), required: new Set(), mistaken: new Set() });
    }
    const { needed, required, mistaken } = plans.get(file)!;
    for (const key of isStrict ? [] : mistakenKeys) mistaken.add(key);
    for (const { lockKey, mirror, isNewlyFound } of images) {
      if (lockKey === undefined) continue;
      const tag = lockKey.slice(lockKey.lastIndexOf(':'));
      needed.set(lockKey, asksMirror && mirror ? mirror + tag : lockKey);
      if (isStrict || !isNewlyFound) required.add(lockKey);
    }
  }
  if (plans.size > 0) return [...plans.values()];
  throw new InputError("no ImagePolicy in the app has a lockFile. Add one, such as lockFile: 'images.lock.json'.");
}

/** What differs between the file and the app, given the digests that were looked up, by the tag that was asked for. */
export function changesOf({ file, pins, needed }: LockPlan, digests: ReadonlyMap<string, string>): LockChange[] {
  const images = [...new Set([...needed.keys(), ...(pins?.keys() ?? [])])].sort();
  return images.flatMap((image): LockChange | [] => {
    const previous = pins?.get(image);
    if (!needed.has(image)) return { file, image, change: 'removed', previous };
    const digest = digests.get(needed.get(image)!);
    if (previous === undefined) return { file, image, change: 'added', digest };
    return digest === undefined || digest === previous ? [] : { file, image, change: 'updated', digest, previous };
  });
}

/** Whether a difference comes from a better search alone, so that a file which served before still passes a check. */
export function isTolerated({ required, mistaken }: LockPlan, { image, change }: LockChange): boolean {
  return change === 'added' ? !required.has(image) : change === 'removed' && mistaken.has(image);
}

export function withChanges(pins: Pins | undefined, changes: readonly LockChange[]): Pins {
  const changed = new Map(pins);
  for (const { image, digest } of changes) {
    if (digest === undefined) changed.delete(image);
    else changed.set(image, digest);
  }
  return changed;
}
