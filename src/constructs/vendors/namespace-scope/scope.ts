import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Access } from '../../../core/kube/access';
import { hasLabels } from '../../../core/kube/labels';
import { KubeObject, Labels } from '../../../core/kube/object';
import { containersOf, mergeByName } from '../../../core/kube/pods';
import { Container, EnvVar, PodTemplateSpec } from '../../../core/kube/types';
import { describeWatched } from '../../../core/operator/install/target';
import { deploymentsOf, supportedModesOf, TARGETS_FIELD, WATCH_VARIABLE } from '../../../core/operator/model';
import { InputError, propError, show } from '../../../core/util/errors';
import { deepEqual, getOwn, recordsIn } from '../../../core/util/json';
import { markerCsv } from '../../../core/vendors/namespace-scope/injector';
import { MEMBERS_KEY, SCOPE_GROUP } from '../../../core/vendors/namespace-scope/names';
import { certificateRoles, projectedAccess } from '../../../core/vendors/namespace-scope/projection';
import { ManifestObject } from '../../app/manifest-object';
import { apiObjectsOf } from '../../app/shared-objects';
import { ConstructState } from '../../cdk8s-adapter/state';
import { Subscription } from '../../olm/subscription';
import { InstallMethod, InstallMode, Operator } from '../../operator';
import { pathOf } from '../../props/diagnostics';
import { NamespaceScopeProps } from './props';
import { readMembers, readOperators, readProps, ScopeSettings } from './read-props';
import { Enrolled } from './roster';

/** Kept on each steered operator. */
const steering = new ConstructState<{ by?: Construct }>('namespace-scope', () => ({}));

/** Steers chosen operators to chosen namespaces, through IBM's stock NamespaceScope operator. */
export class NamespaceScope extends Construct {
  /** The name of the NamespaceScope. */
  public readonly name: string;
  /** Its namespace, which is its operator's. */
  public readonly namespace: string;
  /** The ConfigMap that lists the members. IBM's operator creates it. */
  public readonly configmapName: string;

  private readonly settings: ScopeSettings;
  private readonly enrolled: Enrolled;
  private readonly members = new Set<string>();
  private readonly accounts: Set<string>;
  private readonly projected: Access[];
  private readonly packageNames = new Set<string>();
  private readonly subscribedPods: { path: string; labels: Labels }[] = [];
  private firstOperator?: Operator;
  /** The labels that the pods of all its Subscriptions have. Undefined while none limits the choice. */
  private commonLabels?: Labels;

  constructor(scope: Construct, id: string, props: NamespaceScopeProps) {
    const where = pathOf(scope, id);
    const settings = readProps(where, id, props);
    const { operator, configmapName, csvInjector = false, fullGrant = false } = settings;
    operator._roster.refuseClash(where, configmapName, csvInjector);
    super(scope, id);
    this.settings = settings;
    this.name = settings.name;
    this.namespace = operator.namespace;
    this.configmapName = configmapName;
    this.accounts = new Set(settings.serviceAccountMembers);
    this.projected = projectedAccess(settings.projectedRules);
    this.enrolled = {
      path: where,
      configmapName,
      hasInjector: csvInjector,
      hasFullGrant: fullGrant,
      projected: this.projected,
      subscribedPods: this.subscribedPods,
      restartLabels: () => this.restartLabels,
    };
    operator._roster.enrol(this.enrolled);

    new ManifestObject(this, 'Resource', this.toObject(), { produce: () => this.toObject() });
    this.addMembers(this.namespace, ...(settings.namespaceMembers ?? []));
    this.addOperators(...(settings.managedOperators ?? []));
  }

  /** The members so far, its own namespace first. */
  public get namespaceMembers(): string[] {
    return [...this.members];
  }

  /** The labels by which its operators' pods are restarted. */
  public get restartLabels(): Record<string, string> {
    const own = this.settings.restartLabels ?? { 'namespace-scope': this.name };
    return { ...(this.commonLabels && !hasLabels(this.commonLabels, own) ? this.commonLabels : own) };
  }

  /** The NamespaceScope, and the CSV that lists packages for the injector if there is one. The grants are the operator's. */
  public get apiObjects(): ApiObject[] {
    return apiObjectsOf(this.node.children);
  }

  /** Adds namespaces to watch. One that is a member already is passed over. */
  public addMembers(...namespaces: string[]): void {
    for (const member of readMembers(this.node.path, 'namespaceMembers', namespaces)) {
      if (!this.members.has(member)) this.settings.operator._roster.grant(member, this.enrolled);
      this.members.add(member);
    }
  }

  /** Adds operators to steer. One that this scope steers already is passed over. */
  public addOperators(...operators: (Operator | Subscription)[]): void {
    for (const operator of readOperators(this.node.path, 'managedOperators', operators)) {
      const state = steering.of(operator);
      if (state.by === this) continue;
      if (state.by) {
        throw this.refusal(
          operator,
          `${state.by.node.path} steers already`,
          'Keep it in one scope, with the members of both.',
        );
      }
      this.checkPlace(operator);
      if (Operator.isOperator(operator)) this.steerOperator(operator);
      else this.steerSubscription(operator);
      state.by = this;
    }
  }

  private checkPlace(operator: Operator | Subscription): void {
    const keeper = this.settings.operator;
    if (operator === keeper) throw this.refusal(operator, "is the scope's own operator", 'Remove it from the list.');
    if (operator.namespace === this.namespace) return;
    const fault = `is in the namespace ${operator.namespace}, while ${keeper.node.path} steers only those in ${this.namespace}`;
    throw this.refusal(operator, fault, 'Give both the same namespace.');
  }

  private steerOperator(operator: Operator): void {
    this.checkWatch(operator);
    this.checkSelectors(operator);
    this.refuseBorrowedLabels(operator, this.commonLabels);
    this.firstOperator ??= operator;
    const madeByOlm = operator.install === InstallMethod.CSV ? certificateRoles(operator.definition._model.csv) : [];
    this.projected.push(...projectedAccess([...operator._namespacedRules, ...madeByOlm.flatMap(({ rules }) => rules)]));
    for (const account of operator._serviceAccountNames) this.accounts.add(account);
    operator._editPods((template, container) => steerPod(template, container, this.configmapName, this.restartLabels));
  }

  private checkWatch(operator: Operator): void {
    if (deepEqual(operator._watchedNamespaces, [this.namespace])) return;
    const fix = supportedModesOf(operator.definition._model.csv).includes(InstallMode.OWN_NAMESPACE)
      ? 'Give it watch: Watch.ownNamespace(); the scope gives it the rest.'
      : 'It lacks the install mode OwnNamespace. Take it out of the scope, or if it does read WATCH_NAMESPACE, add that mode to installModes.';
    throw this.refusal(operator, `watches ${describeWatched(operator._watchedNamespaces)}`, fix);
  }

  private checkSelectors(operator: Operator): void {
    const { restartLabels } = this.settings;
    for (const { name, spec } of deploymentsOf(operator.definition._model.csv)) {
      const selected = spec?.selector?.matchLabels;
      if (hasLabels({ ...selected, ...restartLabels }, selected)) continue;
      const fix = `The Deployment ${name} of ${operator.node.path} selects ${show(selected)}, which its pods would lose. Use another key.`;
      throw propError(this.node.path, 'restartLabels', restartLabels, fix);
    }
  }

  private steerSubscription(subscription: Subscription): void {
    const { serviceAccountNames = [], podLabels, node } = subscription;
    const { csvInjector } = this.settings;
    this.checkDescribed(subscription);
    if (!csvInjector) this.commonLabels = this.labelsSharedWith(subscription);
    if (podLabels) this.subscribedPods.push({ path: node.path, labels: podLabels });
    for (const account of serviceAccountNames) this.accounts.add(account);
    subscription._addEnv(watchVariable(this.configmapName));
    if (csvInjector) this.listForInjector(subscription.packageName);
  }

  private checkDescribed(subscription: Subscription): void {
    const { serviceAccountNames = [], podLabels = {} } = subscription;
    const { projectedRules, fullGrant, csvInjector } = this.settings;
    const fixes = [
      serviceAccountNames.length === 0 && "Give it serviceAccountNames: those that its CSV's deployments run as.",
      Object.keys(podLabels).length === 0 &&
        !csvInjector &&
        "Give it podLabels that its CSV's pods carry, or set csvInjector.",
      !projectedRules && !fullGrant && "Give the scope its CSV's permissions as projectedRules, or set fullGrant.",
    ].filter(Boolean);
    if (fixes.length === 0) return;
    throw this.refusal(subscription, 'is a Subscription, whose CSV is not known at synth', fixes.join(' '));
  }

  /** OLM cannot label a Subscription's pods, so the scope has to go by labels that they have. */
  private labelsSharedWith(subscription: Subscription): Labels {
    const { podLabels = {} } = subscription;
    const { restartLabels } = this.settings;
    if (restartLabels && !hasLabels(podLabels, restartLabels)) {
      const fix = `The pods of ${subscription.node.path} have ${show(podLabels)}, and OLM cannot add to them. Use some of those, or set csvInjector.`;
      throw propError(this.node.path, 'restartLabels', restartLabels, fix);
    }
    const shared = Object.entries(this.commonLabels ?? podLabels).filter(
      ([key, value]) => getOwn(podLabels, key) === value,
    );
    if (shared.length === 0) {
      const others = this.subscribedPods.map(({ path }) => path).join(', ');
      throw this.refusal(
        subscription,
        `has no pod label in common with ${others}, so no restartLabels reach them all`,
        'Give it a scope of its own, or set csvInjector.',
      );
    }
    const common = Object.fromEntries(shared);
    if (this.firstOperator) this.refuseBorrowedLabels(this.firstOperator, common, subscription.node.path);
    return common;
  }

  /** A vendor's labels on another operator's pods could put them behind the vendor's Services. */
  private refuseBorrowedLabels(
    operator: Operator,
    common: Labels | undefined,
    lender = this.subscribedPods[0]?.path,
  ): void {
    if (!common || this.settings.restartLabels || hasLabels(common, { 'namespace-scope': this.name })) return;
    const fix =
      `${operator.node.path} would have to take the labels of the pods of ${lender}, ${show(common)}. ` +
      'Name those that are safe to share, give each a scope of its own, or set csvInjector.';
    throw propError(this.node.path, 'restartLabels', undefined, fix);
  }

  private listForInjector(packageName: string): void {
    const produce = (): KubeObject => markerCsv(this.namespace, [...this.packageNames]);
    if (this.packageNames.size === 0) new ManifestObject(this, 'Marker', produce(), { produce });
    this.packageNames.add(packageName);
  }

  private refusal(operator: Construct, fault: string, fix: string): InputError {
    return new InputError(`${this.node.path}: managedOperators holds ${operator.node.path}, which ${fault}. ${fix}`);
  }

  private toObject(): KubeObject {
    const { csvInjector = false, acceptLicense, allowSubsetProjection } = this.settings;
    return {
      apiVersion: `${SCOPE_GROUP}/v1`,
      kind: 'NamespaceScope',
      metadata: { name: this.name, namespace: this.namespace },
      spec: {
        namespaceMembers: this.namespaceMembers,
        configmapName: this.configmapName,
        restartLabels: this.restartLabels,
        serviceAccountMembers: this.accounts.size > 0 ? [...this.accounts] : undefined,
        // Left out, the operator would write and own this field.
        csvInjector: { enable: csvInjector },
        license: acceptLicense ? { accept: true } : undefined,
        allowSubsetProjection: allowSubsetProjection || undefined,
      },
    };
  }
}

/** Names that say "the namespaces to watch", where a CSV maps OLM's targets to a variable of its own choosing. */
const WATCH_ALIAS = /WATCH|TARGET|NAMESPACES$/;

/** Not optional, so that a pod cannot start unscoped. */
function watchVariable(configmapName: string, name = WATCH_VARIABLE): EnvVar {
  return { name, valueFrom: { configMapKeyRef: { name: configmapName, key: MEMBERS_KEY } } };
}

/** Does to a pod template what upstream's injector would, but leaves alone sidecars that watch nothing. */
function steerPod(
  template: PodTemplateSpec,
  operatorContainer: Container | undefined,
  configmapName: string,
  labels: Labels,
): void {
  template.metadata!.labels = { ...template.metadata!.labels, ...labels };
  for (const container of containersOf(template.spec)) {
    const names = new Set<string>(
      recordsIn(container.env)
        .filter(saysWhatIsWatched)
        .map(({ name }) => name),
    );
    if (container === operatorContainer) names.add(WATCH_VARIABLE);
    if (names.size > 0) {
      container.env = mergeByName(
        container.env,
        Array.from(names, (name) => watchVariable(configmapName, name)),
      );
    }
  }
}

function saysWhatIsWatched({ name, valueFrom }: EnvVar): boolean {
  return name === WATCH_VARIABLE || (WATCH_ALIAS.test(name) && valueFrom?.fieldRef?.fieldPath === TARGETS_FIELD);
}
