import { ObjectSet, Operand } from '../kube/object-set';
import { BreakId } from './breaks';

/** A consequence of a change. It breaks only if something will be refused, lost or stopped. */
export type Effect = EffectText &
  (
    | { readonly kind: 'breaking'; readonly id: BreakId }
    | { readonly kind: 'restart' }
    /** Many notes of one topic are folded on the screen. */
    | { readonly kind: 'note'; readonly topic?: string }
  );

interface EffectText {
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
