import { Sourced } from '../kube/object';
import { ObjectSet, SourcedPod } from '../kube/object-set';
import { CSV_KIND } from '../kube/olm';
import { serviceAccountOf } from '../kube/pods';
import { Crd, EnvVar, PodSpec, PodTemplateSpec } from '../kube/types';
import { Csv } from '../operator/csv';
import { deploymentsOf, permissionsOf, TARGETS_ANNOTATION } from '../operator/model';
import { addToGroup } from '../util/collections';
import { getOwn, recordsIn, stringsIn } from '../util/json';
import { Origin } from '../util/origin';
import { accessThrough, Grant, grantsTo } from './grants';
import { operatorGroupFor, targetsOf } from './operator-groups';

/** An operator that serves some kind of custom resource. */
export interface Watcher {
  readonly owner: Sourced;
  /** Undefined when it watches all namespaces, or when the objects do not tell which. */
  readonly namespaces?: readonly string[];
}

/** Some operators spell it in the plural. */
const WATCH_VARIABLE_NAMES = /^WATCH_NAMESPACES?$/;
const ANNOTATION_FIELD = /^metadata\.annotations\['(.+)'\]$/;

/** Finds the operators of a CRD, which no field of the CRD names. */
export class Watchers {
  private readonly byCsv = new Map<string, Watcher[]>();
  private readonly byApiGroup = new Map<string, Set<SourcedPod>>();
  private readonly byPlace = new Map<string, SourcedPod[]>();

  constructor(private readonly objects: ObjectSet) {
    for (const csv of objects.ofKind(CSV_KIND)) this.addCsv(csv);
    for (const pod of objects.pods) {
      if (['Deployment', 'StatefulSet'].includes(pod.owner.object.kind)) this.addPod(pod);
    }
  }

  /** The CSVs that own it and the workloads whose roles let them watch it; failing both, the operators defined beside it. */
  public of({ object: crd, origin }: Sourced<Crd>): Watcher[] {
    const group = crd.spec?.group!;
    const resource = String(crd.spec?.names?.plural);
    const byRole = Array.from(this.byApiGroup.get(group) ?? []).flatMap((pod) => {
      const grants = this.grantsOf(pod).filter((grant) =>
        accessThrough(grant).covers({ verb: 'watch', group, resource }),
      );
      return grants.length > 0 ? [this.watcherOf(pod, grants)] : [];
    });
    const known = [...(this.byCsv.get(crd.metadata.name ?? '') ?? []), ...byRole];
    return known.length > 0 ? known : (this.byPlace.get(placeOf(origin)) ?? []).map((pod) => this.watcherOf(pod, []));
  }

  private addCsv(csv: Sourced<Csv>): void {
    const group = operatorGroupFor(this.objects, csv.object);
    const targets = group && targetsOf(group.object);
    const pods = deploymentsOf(csv.object).map(({ spec }) => spec?.template?.spec ?? {});
    const variables = pods.map(watchVariableOf).filter((variable) => variable !== undefined);
    const followsGroup =
      variables.length > 0
        ? variables.every(({ valueFrom }) => String(valueFrom?.fieldRef?.fieldPath).includes(TARGETS_ANNOTATION))
        : permissionsOf(csv.object, 'clusterPermissions').length === 0;
    const own = variables.length === 1 ? namespacesIn(variables[0], csv, {}) : undefined;
    const watcher = { owner: csv, namespaces: followsGroup ? (targets?.length ? targets : undefined) : own };
    for (const { name } of recordsIn(csv.object.spec?.customresourcedefinitions?.owned)) {
      addToGroup(this.byCsv, name, watcher);
    }
  }

  private addPod(pod: SourcedPod): void {
    for (const { rules = [] } of this.grantsOf(pod)) {
      for (const apiGroup of rules.flatMap(({ apiGroups }) => stringsIn(apiGroups))) {
        this.byApiGroup.set(apiGroup, (this.byApiGroup.get(apiGroup) ?? new Set()).add(pod));
      }
    }
    if (!watchVariableOf(pod.template.spec)) return;
    const place = placeOf(pod.owner.origin);
    addToGroup(this.byPlace, place, pod);
  }

  private grantsOf({ owner, template }: SourcedPod): Grant[] {
    return grantsTo(this.objects, owner.object.metadata.namespace, serviceAccountOf(template.spec));
  }

  private watcherOf({ owner, template }: SourcedPod, grants: readonly Grant[]): Watcher {
    const variable = watchVariableOf(template.spec);
    if (variable) return { owner, namespaces: namespacesIn(variable, owner, template) };
    const namespaces = grants.map(({ namespace }) => namespace ?? '');
    return { owner, namespaces: namespaces.includes('') ? undefined : namespaces };
  }
}

function watchVariableOf(podSpec: PodSpec): EnvVar | undefined {
  return recordsIn(podSpec.containers)
    .flatMap(({ env }) => recordsIn(env))
    .find(({ name }) => WATCH_VARIABLE_NAMES.test(name));
}

/** A value from a ConfigMap is unknown, since a controller may keep that up to date. */
function namespacesIn(
  { value, valueFrom }: EnvVar,
  owner: Sourced,
  template: Partial<PodTemplateSpec>,
): string[] | undefined {
  const field = String(valueFrom?.fieldRef?.fieldPath);
  const annotation = ANNOTATION_FIELD.exec(field)?.[1];
  let text = annotation === undefined ? value : getOwn(template.metadata?.annotations, annotation);
  if (field === 'metadata.namespace') text = owner.object.metadata.namespace;
  if (typeof text !== 'string' || !/^[a-z0-9][a-z0-9, -]*$/.test(text)) return undefined;
  return text.split(',').map((name) => name.trim());
}

/** The construct that holds an object, or else its file. */
function placeOf({ constructPath, file }: Origin): string {
  return constructPath?.replace(/\/[^/]*$/, '') ?? file ?? '';
}
