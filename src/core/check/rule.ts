import { Sourced } from '../kube/object';
import { ObjectSet, Operand } from '../kube/object-set';
import { NodePool } from '../kube/taints';
import { OperatorModel } from '../operator/model';
import { Json, JsonPath } from '../util/json';
import { TargetFinder } from './target';

export type Severity = 'error' | 'warning';

/** The part of a target that makes an error of a warning. */
export type TargetPart = 'kubernetes' | 'complete';

/** What most rules look at: the objects of one cluster, and what else is known of it. */
export interface Cluster {
  readonly objects: ObjectSet;
  readonly operands: readonly Operand[];
  /** The `NodeTarget`s that the app uses. */
  readonly nodePools: readonly NodePool[];
  /** CRDs that the cluster has already. They are not checked themselves. */
  readonly installedCrds?: readonly Sourced[];
  /** The operators that constructs install. */
  readonly installs?: readonly Install[];
  /** Documents that claim to be objects, and lack what the other rules rely on. */
  readonly malformed?: readonly Sourced<Json>[];
  /** The target of one of the objects. */
  readonly targetOf: TargetFinder;
}

/** An operator among the objects. A plain install leaves no CSV there, so its construct tells of it. */
export interface Install {
  /** The object that stands for it in a finding. */
  readonly at: Sourced;
  readonly model: Pick<OperatorModel, 'name' | 'csv' | 'imported' | 'dependencies'>;
}

/** One fault, as a rule reports it. */
export interface Problem {
  /** The object or catalog document at fault. A waiver on it silences the problem. */
  readonly at: Sourced<Json>;
  /** The other objects in a fault between several. A waiver on one of them silences the problem too. */
  readonly related?: readonly Sourced<Json>[];
  readonly path?: JsonPath;
  readonly value?: Json;
  /** A sentence. A fault between two objects names the other one. */
  readonly message: string;
  /** A sentence that says what to do. */
  readonly fix: string;
  /** Lowers the rule's severity for this problem. */
  readonly severity?: 'warning';
  /** Makes this problem a warning, and an error where the target of `at` has this part. */
  readonly errorUnder?: TargetPart;
}

export interface Rule<Subject = Cluster> {
  /** Kebab-case and stable, since waivers name it. */
  readonly id: string;
  readonly severity: Severity;
  /** As on a problem, for each one that sets neither this nor `severity`. */
  readonly errorUnder?: TargetPart;
  /** One sentence for docs/rules.md: what the rule catches. */
  readonly summary: string;
  /** Must not throw on malformed objects, nor change them. */
  check(subject: Subject): Iterable<Problem>;
}

export interface RuleVendor {
  readonly rules?: readonly Rule[];
  /** False where none of its rules could find anything. `rules` is then not read, so a getter can load them. */
  concerns?(objects: ObjectSet): boolean;
}
