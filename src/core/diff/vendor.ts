import { ObjectSet, Operand } from '../kube/object-set';

/** A consequence of a change that only the vendor's behaviour explains. */
export interface Effect {
  readonly kind: 'breaking' | 'restart' | 'note';
  /** What is affected, as `describeObject` gives it. */
  readonly subject: string;
  readonly message: string;
  /** A shell line that the user should run, already quoted. */
  readonly command?: string;
}

export interface UpgradeVendor {
  /** Release notes and the like. Changes to a vendor's operands are found without this. */
  upgradeEffects?(before: ObjectSet, after: ObjectSet): Effect[];
  /** Takes the place of `operands` for the new objects, where an operator updates only part of what it has made. */
  operandsAfter?(before: ObjectSet, after: ObjectSet): Operand[];
}
