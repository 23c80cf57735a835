import { Json } from '../util/json';

/** What a change does. This is also the JSON that `diff --json` prints, so it never holds a Secret's values. */
export interface Plan {
  readonly breaking: readonly PlanEntry[];
  readonly restarts: readonly PlanEntry[];
  readonly images: readonly ImageMove[];
  readonly permissions: readonly NewPermissions[];
  readonly notes: readonly PlanEntry[];
  readonly added: readonly ObjectName[];
  readonly removed: readonly ObjectName[];
  readonly changed: readonly ChangedObject[];
  /** These two are there only when the old side is a cluster. */
  readonly edits?: readonly Edit[];
  readonly notCompared?: readonly PlanEntry[];
}

/** A field on the cluster that someone other than `apply` has written. */
export interface Edit {
  readonly subject: string;
  readonly path: string;
  /** The field manager, which is the name that the writer's client gave. */
  readonly manager: string;
  /** Whether `apply` would undo it. */
  readonly undone: boolean;
  /** Absent where the edit took something out of a list. */
  readonly value?: Json;
  readonly hidden?: true;
}

export interface PlanEntry {
  /** The kind of a break, also of one that was waived. */
  readonly id?: string;
  readonly waived?: boolean;
  /** Notes that say the same of different fields share one. */
  readonly topic?: string;
  readonly subject: string;
  readonly message: string;
  readonly command?: string;
}

/** An image that is new has no `from`, and one that is no longer used has no `to`. */
export interface ImageMove {
  readonly from?: string;
  readonly to?: string;
  readonly subjects: readonly string[];
}

export interface NewPermissions {
  readonly subject: string;
  /** `cluster-wide`, or `in namespace x`. */
  readonly scope: string;
  readonly grants: readonly string[];
}

export interface ObjectName {
  readonly subject: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
}

export interface ChangedObject extends ObjectName {
  /** The name of the CSV that this one takes over from. */
  readonly previousName?: string;
  readonly fields: readonly FieldChange[];
}

export interface FieldChange {
  readonly change: 'added' | 'removed' | 'changed';
  /** As in `spec.containers[manager].image`. */
  readonly path: string;
  readonly before?: Json;
  readonly after?: Json;
  /** Set in place of the values, where they belong to a Secret. */
  readonly hidden?: true;
}
