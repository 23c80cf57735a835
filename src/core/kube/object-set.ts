import { groupBy } from '../util/collections';
import { groupKindOf, KubeObject, Sourced } from './object';
import { forEachPodTemplate, PodTemplate } from './pods';

export interface SourcedPod extends PodTemplate {
  readonly owner: Sourced;
}

/** The objects of one cluster, indexed so that no look-up scans them all. */
export class ObjectSet {
  private readonly byKind: Map<string, Sourced[]>;
  private readonly byName = new Map<string, Map<string, Sourced>>();
  private allPods?: SourcedPod[];

  constructor(public readonly all: readonly Sourced[]) {
    this.byKind = groupBy(all, ({ object }) => groupKindOf(object));
  }

  public get groupKinds(): Iterable<string> {
    return this.byKind.keys();
  }

  /** @param groupKind as in `Deployment.apps` or `ConfigMap` */
  public ofKind<T extends KubeObject = KubeObject>(groupKind: string): readonly Sourced<T>[] {
    return (this.byKind.get(groupKind) ?? []) as Sourced<T>[];
  }

  public find(groupKind: string, namespace: string | undefined, name: string): Sourced | undefined {
    let names = this.byName.get(groupKind);
    if (!names) {
      names = new Map(this.ofKind(groupKind).map((entry) => [nameKey(entry.object.metadata), entry]));
      this.byName.set(groupKind, names);
    }
    return names.get(nameKey({ namespace, name }));
  }

  /** Every pod template, those in CSVs included. */
  public get pods(): readonly SourcedPod[] {
    if (this.allPods) return this.allPods;
    const pods: SourcedPod[] = [];
    this.all.forEach((owner) =>
      forEachPodTemplate(owner.object, (name, path, template) => pods.push({ name, path, template, owner })),
    );
    return (this.allPods = pods);
  }
}

function nameKey({ namespace, name }: KubeObject['metadata']): string {
  return `${namespace ?? ''}/${name}`;
}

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
