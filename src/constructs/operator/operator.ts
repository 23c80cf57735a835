import { ApiObject } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { InstallPlace } from '../../core/helm/render-definition';
import { KubeObject, Sourced } from '../../core/kube/object';
import { addNodePool, mergeByName, podTemplatesOf } from '../../core/kube/pods';
import { isCrd } from '../../core/kube/scope';
import { Container, PodTemplateSpec, PolicyRule } from '../../core/kube/types';
import { applyChanges } from '../../core/operator/definition/apply-changes';
import { Changes } from '../../core/operator/definition/changes';
import { mapAt } from '../../core/operator/definition/draft';
import { finishCsv, installAsCsv } from '../../core/operator/install/as-csv';
import { installAsManifests } from '../../core/operator/install/as-manifests';
import { Installation, objectsOf } from '../../core/operator/install/installation';
import { rulesBoundTo } from '../../core/operator/install/rbac';
import * as targets from '../../core/operator/install/target';
import { accountOfDeployment, deploymentsOf, generated, OperatorModel } from '../../core/operator/model';
import { idleOmissions, isOmitted } from '../../core/operator/omission';
import { deepCopy, recordsIn } from '../../core/util/json';
import { operatorInstalls, targetAbove } from '../app/check-pass';
import { addObject } from '../app/manifest-object';
import { apiObjectsOf, addSharedObject, SharedObject } from '../app/shared-objects';
import { pathOf, warn } from '../props/diagnostics';
import { isInstance, register, envList } from '../props/read';
import { importDoubts, lateTarget } from './import-doubts';
import { OperatorDefinition } from './operator-definition';
import { joinOperatorGroup, refuseOtherWatch } from './operator-groups';
import { InstallMethod, OperatorOptions } from './operator-options';
import { namedNamespace, readOperatorProps } from './read-options';

type PodEdit = (template: PodTemplateSpec, operatorContainer?: Container) => void;

/** An operator, and where and how to install it. */
export interface OperatorProps extends OperatorOptions {
  /** The operator to install. */
  readonly definition: OperatorDefinition;
}

/** Installs an operator, as plain manifests or as a CSV. */
export class Operator extends Construct {
  /** Whether a value is an `Operator`, even of another installed copy of this library. */
  public static isOperator(value: any): boolean {
    return isInstance('Operator', value);
  }

  /** The namespace that the operator runs in. */
  public readonly namespace: string;
  /** The definition, with `image`, `env`, `resources`, `replaces` and `omit` applied. */
  public readonly definition: OperatorDefinition;
  /** How it is installed. */
  public readonly install: InstallMethod;

  /**
   * Undefined means all.
   *
   * @internal
   */
  public readonly _watchedNamespaces: readonly string[] | undefined;

  private readonly installation: Installation;
  private readonly parts: SharedObject[] = [];
  private readonly podEdits: PodEdit[] = [];

  constructor(scope: Construct, id: string, props: OperatorProps) {
    const where = pathOf(scope, id);
    const options: OperatorProps = readOperatorProps(where, props, new.target !== Operator);
    const named = namedNamespace(where, scope, options.namespace);
    const kubernetes = targetAbove(scope).kubernetes?.text;
    const definition = withOptions(where, options, { namespace: named, kubernetes });
    const model = definition._model;
    const namespace = named ?? targets.defaultNamespaceOf(where, model);
    const isCsv = options.install === InstallMethod.CSV;
    const watched = options.watch ? options.watch._resolve(namespace) : targets.defaultWatchOf(model, namespace, isCsv);
    const target = { where, namespace, watched, isDefaultWatch: !options.watch };
    targets.refuseUnsupportedWatch(model, target);
    if (isCsv) refuseOtherWatch(scope, target);
    const installation = isCsv
      ? installAsCsv(model, target)
      : installAsManifests(model, target, options.certificates?._source);

    super(scope, id);
    this.namespace = namespace;
    this.definition = definition;
    this.install = options.install ?? InstallMethod.MANIFESTS;
    this.installation = installation;
    this._watchedNamespaces = watched;
    operatorInstalls.of(this.node.root).push({ user: this, model });

    const createsNamespace = options.createNamespace ?? (named === undefined && !targets.belongsToCluster(namespace));
    const namespaces = createsNamespace ? [targets.namespaceObject(model, namespace)] : [];
    this.addCompanions(namespaces.filter((object) => !isOmitted(object, model.omissions)).map(generated));
    const before = installation.before.filter(({ object }) => !options.skipCrds || !isCrd(object));
    this.addCompanions(before.map((entry) => withPullSecrets(entry, namespace, options.imagePullSecrets)));
    if (isCsv) this.parts.push(joinOperatorGroup(this, target));
    for (const workload of installation.workloads) this.addWorkload(workload);
    this.addCompanions(installation.after);
    this.placePods(options);
    if (options.definition._source) {
      this.node.addValidation(lateTarget(this, options.definition._source, named, kubernetes));
    }
    const doubts = [
      ...targets.fixedWatchWarnings(model, target),
      ...idleOptions(where, options),
      ...idleOmissions(model.omissions, [...namespaces, ...objectsOf(installation)]),
      ...importDoubts(where, model, options),
    ];
    for (const warning of [...model.warnings, ...installation.warnings, ...doubts]) warn(this, warning);
  }

  /** Its objects, in the order to apply them. One that it shares with another operator, such as a CRD, is in both lists. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf([...this.parts, ...this.node.children]);
  }

  /**
   * The accounts that its pods run as.
   *
   * @internal
   */
  public get _serviceAccountNames(): string[] {
    return [...new Set(deploymentsOf(this.definition._model.csv).map(accountOfDeployment))];
  }

  /**
   * The rules of the Roles that are bound to those accounts in its namespace.
   *
   * @internal
   */
  public get _namespacedRules(): PolicyRule[] {
    const objects = this.installation.before.map(({ object }) => object);
    return deepCopy(rulesBoundTo(objects, this._serviceAccountNames, this.namespace));
  }

  /** Sets variables on the operator's container, in place of any of the same names. */
  public addEnv(...env: k8s.EnvVar[]): void {
    const variables = envList(this.node.path, 'env', env);
    this._editPods((_, container) => {
      if (container) container.env = mergeByName(container.env, variables);
    });
  }

  /**
   * Changes a fresh copy of each deployment's pod template, at every synth and after earlier edits.
   * The operator's container is given only with the template that holds it.
   *
   * @internal
   */
  public _editPods(edit: PodEdit): void {
    this.podEdits.push(edit);
  }

  /** Two installs of one definition need the same CRDs and ClusterRoles, and two in one namespace may share an account. */
  private addCompanions(companions: readonly Sourced[]): void {
    for (const { object, origin } of companions) this.parts.push(addSharedObject(this, object, origin));
  }

  private addWorkload({ object, origin }: Sourced): void {
    const apiObject = addObject(this, object, { origin, produce: () => this.edited(object) });
    this.parts.push({ apiObject });
    if (this.install === InstallMethod.CSV || object.metadata.name === this.definition.deploymentName) {
      this.node.defaultChild = apiObject;
    }
  }

  private edited(workload: KubeObject): KubeObject {
    const model = this.definition._model;
    const copy = deepCopy(workload);
    for (const { name, template } of podTemplatesOf(copy)) {
      mapAt(template, 'metadata');
      const containers = name === model.main?.deployment ? recordsIn(template.spec.containers) : [];
      const container = containers.find((candidate) => candidate.name === model.main!.container);
      for (const edit of this.podEdits) edit(template, container);
    }
    return this.install === InstallMethod.CSV ? finishCsv(copy, model) : copy;
  }

  private placePods({ nodes, imagePullSecrets = [] }: OperatorOptions): void {
    const pool = nodes?._usedBy(this);
    const secrets = imagePullSecrets.map((name) => ({ name }));
    this._editPods(({ spec }) => {
      if (pool) addNodePool(spec, pool);
      if (secrets.length > 0) spec.imagePullSecrets = mergeByName(spec.imagePullSecrets, secrets);
    });
  }
}
register('Operator', Operator);

function withOptions(
  where: string,
  { definition: given, image, env, resources, replaces, omit }: OperatorProps,
  place: InstallPlace,
): OperatorDefinition {
  const source = given._source;
  const definition = source ? OperatorDefinition._of(source(place), source) : given;
  if (!(image || env || resources || replaces || omit)) return definition;
  // The props have been read, so their values are plain JSON by now.
  const changes = { image, env, resources, replaces, omit } as Changes;
  const change = (model: OperatorModel): OperatorModel => applyChanges(where, model, changes);
  return OperatorDefinition._of(change(definition._model), source && ((other) => change(source(other))));
}

/** A DaemonSet or a Job beside the operator pulls from the same registry. */
function withPullSecrets(entry: Sourced, namespace: string, names: readonly string[] = []): Sourced {
  const isHome = entry.object.metadata.namespace === namespace;
  if (names.length === 0 || !isHome || podTemplatesOf(entry.object).length === 0) return entry;
  const object = deepCopy(entry.object);
  for (const { template } of podTemplatesOf(object)) {
    const secrets = names.map((name) => ({ name }));
    template.spec.imagePullSecrets = mergeByName(template.spec.imagePullSecrets, secrets);
  }
  return { ...entry, object };
}

/** Not errors, so that switching the install stays one edit. */
function idleOptions(where: string, { install, certificates, replaces }: OperatorOptions): string[] {
  if (install === InstallMethod.CSV) {
    return certificates ? [`${where}: certificates has no effect on a CSV, as OLM makes its own. Remove it.`] : [];
  }
  return replaces ? [`${where}: replaces has no effect on plain manifests. Remove it, or use InstallMethod.CSV.`] : [];
}
