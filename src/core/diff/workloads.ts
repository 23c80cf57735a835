import { operatorGroupFor, targetsOf } from '../check/operator-groups';
import { describeObject, groupKindOf, identityOf, KubeObject } from '../kube/object';
import { ObjectSet, Operand, operandsOf, OperandVendor } from '../kube/object-set';
import { isCsv } from '../kube/olm';
import { podTemplatesOf } from '../kube/pods';
import { Csv, CsvDeployment } from '../operator/csv';
import { deploymentsOf } from '../operator/model';
import { isRecord } from '../util/json';
import { Pair, Pairing, pairUp, storedAs } from './pairs';
import { UpgradeVendor } from './vendor';

/** Something that runs pods: in the manifests, or made by OLM or an operator. */
export interface Workload {
  readonly object: KubeObject;
  /** The CSV or custom resource that it is made from. */
  readonly source?: KubeObject;
  /** For a CSV's deployment, the namespaces that its OperatorGroup gives it. */
  readonly targets?: string;
}

export function pairWorkloads(
  { before, after }: Pair<ObjectSet>,
  vendors: readonly (OperandVendor & UpgradeVendor)[],
): Pairing<Workload> {
  const operands = vendors.flatMap((vendor) => vendor.operandsAfter?.(before, after) ?? operandsOf(after, [vendor]));
  return pairUp(workloadsOf(before, operandsOf(before, vendors)), workloadsOf(after, operands), [
    ({ object }) => storedAs(object),
    // An operator keeps the workload that it has made, even if its new release would name it otherwise.
    (each) => (isOperand(each) ? `${identityOf(each.source!)} ${groupKindOf(each.object)}` : undefined),
  ]);
}

/** The workloads that operators make, whose images may be in no manifest. */
export function operandPairs({ pairs }: Pairing<Workload>): Pair[] {
  return pairs
    .filter(({ after }) => isOperand(after))
    .map(({ before, after }) => ({ before: before.object, after: after.object }));
}

function isOperand({ source }: Workload): boolean {
  return source !== undefined && !isCsv(source);
}

function workloadsOf(objects: ObjectSet, operands: readonly Operand[]): Workload[] {
  const written = objects.all.flatMap(({ object }): Workload[] => {
    if (!isCsv(object)) return podTemplatesOf(object).length > 0 ? [{ object }] : [];
    const group = operatorGroupFor(objects, object);
    return deploymentsOf(object).map((entry) => ({
      object: deploymentOf(object, entry),
      source: object,
      targets: group && targetsOf(group.object)?.sort().join(),
    }));
  });
  const made = operands.map(({ workload, madeFrom }) => ({
    object: workload,
    source: madeFrom.object,
  }));
  return [...written, ...made];
}

function deploymentOf(csv: Csv, { name, spec }: CsvDeployment): KubeObject {
  const metadata = { name: String(name), namespace: csv.metadata.namespace };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec: isRecord(spec) ? spec : {} };
}

/** A sentence on where a workload comes from. Empty for one that is in the manifests. */
export function makerOf({ source }: Workload): string {
  if (!source) return '';
  return `${isCsv(source) ? 'OLM' : 'The operator'} makes it from ${describeObject(source)}.`;
}
