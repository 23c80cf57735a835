import { KubeObject, Sourced } from './object';
import { ObjectSet } from './object-set';

/** A workload that is in no manifest, and that an operator will make of a custom resource. */
export interface Operand {
  readonly workload: KubeObject;
  readonly madeFrom: Sourced;
}

export interface OperandVendor {
  /** Must not throw on malformed objects. */
  operands?(objects: ObjectSet): Operand[];
}

export function operandsOf(objects: ObjectSet, vendors: readonly OperandVendor[]): Operand[] {
  return vendors.flatMap((vendor) => vendor.operands?.(objects) ?? []);
}
