import { ApiObject, App, Chart, YamlOutputType } from 'cdk8s';
import { IConstruct } from 'constructs';
import { KubeObject } from '../../core/kube/object';
import { printable } from '../../core/util/errors';
import { deepCopy, deepEqual, Json } from '../../core/util/json';
import { ConstructState, ownObjects, sharingRenderers } from './state';
import { withFaithfulOutput } from './stock-writer';

/** Changes the JSON of all objects in place, and returns errors. Of a draft it must report and record nothing. */
export type Stages = (objects: ReadonlyMap<ApiObject, KubeObject>, isDraft: boolean) => string[];

/** On the root of an app that holds any of our constructs. */
export const rootHooks = new ConstructState('root-hook', (): { hook?: RootHook } => ({}));

export const hookOf = (construct: IConstruct): RootHook | undefined => rootHooks.peek(construct.node.root)?.hook;
export const overridesToJson = (chart: Chart): boolean => chart.toJson !== Chart.prototype.toJson;

/**
 * cdk8s has no aspects, but every way to synthesise validates the tree before it calls any `toJson`.
 * So a validation runs the stages over all objects, and each object's `toJson` then returns its result.
 *
 * A chart's own `toJson` may change anything after that validation. In an app with one, each chart gets a draft made
 * when it asks, and the errors come from a last pass over what the charts were given.
 */
export class RootHook {
  private readonly originals = new Map<ApiObject, () => Json>();
  private readonly ownDocuments = new WeakSet<KubeObject>();
  /** What the last draft was made from. */
  private readonly inputs = new Map<ApiObject, KubeObject>();
  private results = new Map<ApiObject, KubeObject>();
  /** The objects that can be rendered with shared values, each with the `toJson` that we gave it. */
  private readonly sharers = new Map<ApiObject, () => Json>();
  private readonly resultsThatShare = new WeakSet<KubeObject>();
  private synth?: { readonly usesDrafts: boolean; errors?: string[]; asking?: Chart; isStale?: boolean };
  /** For the length of a synth in which no validation or override could add a construct. */
  private settledTree?: readonly IConstruct[];
  private isRendering = false;
  private isInChart = false;

  constructor(
    private readonly root: IConstruct,
    private readonly stages: Stages,
  ) {
    root.node.addValidation({ validate: () => this.validate() });
    wrapSynthMethods();
  }

  /** Runs one synth of the whole app. */
  public aroundApp<T>(writesFiles: boolean, synthesise: () => T, tree = this.findAll()): T {
    if (this.synth) return synthesise();
    const { yamlOutputType } = this.root as App;
    const asksCharts = !writesFiles || yamlOutputType !== YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE;
    const hasOverride = overridingCharts(tree).length > 0;
    const isSettled = !hasOverride && tree.every((one) => countValidations(one) === (one === this.root ? 1 : 0));
    if (isSettled) this.settledTree = tree;
    return this.during(asksCharts && hasOverride, synthesise);
  }

  /** As `findAll` on the root, which is slow in a large app. */
  public findAll(): readonly IConstruct[] {
    return this.settledTree ?? this.root.node.findAll();
  }

  /** Runs `render`, which asks each object of one chart for its JSON. */
  public aroundChart<T>(chart: Chart, render: () => T): T {
    const { synth } = this;
    if (this.isRendering) return render();
    if (!synth) return this.during(false, render);
    if (!synth.usesDrafts) return render();
    // An override may also add a policy or a waiver, which no object shows.
    const overrides = overridesToJson(chart);
    if (overrides) this.runOtherValidations();
    const objects = this.track(chart).filter((object) => object.chart === chart);
    this.draft(objects, overrides || synth.isStale);
    Object.assign(synth, { asking: chart, isStale: overrides });
    try {
      return render();
    } finally {
      synth.asking = undefined;
    }
  }

  /** As `aroundApp`, with cdk8s's writer mended, though not for the user's code that runs meanwhile. */
  public aroundStockApp<T>(writesFiles: boolean, synthesise: () => T): T {
    const tree = this.findAll();
    const restorers = overridingCharts(tree).map((chart) => this.watch(chart));
    try {
      return withFaithfulOutput(
        this.root as App,
        { isOwn: (json) => this.ownDocuments.has(json), isUserCalling: () => this.isRendering || this.isInChart },
        () => this.aroundApp(writesFiles, synthesise, tree),
      );
    } finally {
      restorers.forEach((restore) => restore());
    }
  }

  /** As `object.toJson()`, for a caller that only writes the result, which may hold shared values. */
  public jsonToWrite(object: ApiObject): Json {
    const isFinal = this.synth?.errors !== undefined && this.sharers.get(object) === object.toJson;
    return (isFinal && this.results.get(object)) || object.toJson();
  }

  /** With `Reflect`, which does not throw on the read-only override that jsii makes for another language. */
  private watch(chart: Chart): () => void {
    const { toJson } = chart;
    const wasOwn = Object.hasOwn(chart, 'toJson');
    Reflect.set(chart, 'toJson', (...args: []) => this.flagging('isInChart', () => toJson.apply(chart, args)));
    return () => (wasOwn ? Reflect.set(chart, 'toJson', toJson) : Reflect.deleteProperty(chart, 'toJson'));
  }

  private during<T>(usesDrafts: boolean, synthesise: () => T): T {
    this.synth = { usesDrafts };
    this.inputs.clear();
    try {
      const output = synthesise();
      const errors = usesDrafts ? this.report((object) => this.inputs.get(object) ?? this.render(object)) : [];
      if (errors.length > 0) throw validationError(errors.map((error) => `[] ${error}`));
      return output;
    } finally {
      this.synth = undefined;
      this.settledTree = undefined;
      this.inputs.clear();
    }
  }

  private validate(): string[] {
    if (this.isRendering) return [];
    // A stock App validates once more for each chart.
    if (this.synth?.errors) return this.synth.errors;
    if (this.synth?.usesDrafts) {
      this.track(this.root);
      return [];
    }
    this.runOtherValidations();
    this.inputs.clear();
    const errors = this.report((object) => this.renderSharing(object));
    if (this.synth) this.synth.errors = errors;
    return errors;
  }

  /** The root is validated first, but other validations may add or patch objects. cdk8s reports their errors. */
  private runOtherValidations(): void {
    if (this.settledTree) return;
    this.flagging('isRendering', () => this.findAll().forEach(({ node }) => node.validate()));
  }

  private report(jsonOf: (object: ApiObject) => KubeObject): string[] {
    const results = new Map<ApiObject, KubeObject>();
    for (const object of this.track(this.root)) results.set(object, jsonOf(object));
    this.results = results;
    const errors = this.stages(this.results, false);
    // cdk8s leads each entry with the root's empty path, so they all go in one.
    const heading = `${errors.length} ${errors.length === 1 ? 'error' : 'errors'} in the app's objects:`;
    return errors.length === 0 ? [] : [printable([heading, ...errors].join('\n    '))];
  }

  /** Renders `wanted` again, and no other object twice, so that a lazy value is not read once for each object. */
  private draft(wanted: readonly ApiObject[], isStale = false): void {
    for (const object of wanted) {
      const json = deepCopy(this.render(object));
      isStale ||= !deepEqual(json, this.inputs.get(object));
      this.inputs.set(object, json);
    }
    if (!isStale) return;
    this.results = new Map();
    for (const object of this.track(this.root)) {
      try {
        if (!this.inputs.has(object)) this.inputs.set(object, deepCopy(this.render(object)));
        this.results.set(object, deepCopy(this.inputs.get(object)!));
      } catch {
        // Its chart may yet complete it. If not, the error comes when it is wanted.
      }
    }
    this.stages(this.results, true);
  }

  private render(object: ApiObject): KubeObject {
    return this.flagging('isRendering', this.originals.get(object)!, object);
  }

  private renderSharing(object: ApiObject): KubeObject {
    if (!this.sharers.has(object)) return this.render(object);
    const json = this.flagging('isRendering', sharingRenderers.get(object)!.render);
    this.resultsThatShare.add(json);
    return json;
  }

  /** The objects under `scope`, each made to answer through `finalJson`. */
  private track(scope: IConstruct): ApiObject[] {
    const objects = (scope === this.root ? this.findAll() : scope.node.findAll()).filter(ApiObject.isApiObject);
    for (const object of objects) {
      if (this.originals.has(object)) continue;
      this.originals.set(object, object.toJson);
      const canShare = sharingRenderers.get(object)?.standsFor === object.toJson;
      object.toJson = () => this.finalJson(object);
      if (canShare) this.sharers.set(object, object.toJson);
    }
    return objects;
  }

  private finalJson(object: ApiObject): Json {
    // A lazy value may read another object, to hash it, say.
    if (this.isRendering) return this.originals.get(object)!.call(object);
    const isFinal = this.synth?.errors !== undefined;
    if (!isFinal && this.synth?.asking !== object.chart) this.draft([object]);
    const result = this.results.get(object) ?? this.render(object);
    const json = isFinal && !this.resultsThatShare.has(result) ? result : deepCopy(result);
    if (isFinal && json !== result) this.results.set(object, json);
    if (ownObjects.peek(object)) this.ownDocuments.add(json);
    return json;
  }

  private flagging<T>(flag: 'isRendering' | 'isInChart', run: () => T, receiver?: ApiObject): T {
    const before = this[flag];
    this[flag] = true;
    try {
      return run.call(receiver);
    } finally {
      this[flag] = before;
    }
  }
}

function overridingCharts(tree: readonly IConstruct[]): Chart[] {
  return tree.filter(Chart.isChart).filter(overridesToJson);
}

/** Newer releases of `constructs` make the list on first use. The root always has ours, so a renamed field shows there. */
function countValidations({ node }: IConstruct): number {
  return (node as unknown as { _validations?: unknown[] })._validations?.length ?? 0;
}

/** In cdk8s's words. */
export function validationError(errors: readonly string[]): Error {
  return new Error(`Validation failed with the following errors:\n  ${errors.join('\n  ')}`);
}

const WRAPPED = Symbol.for('cdk8s-operator-kit.wrapped');

/** On the prototypes, so that a subclass's code around `super` stays outside. An app without a hook passes through. */
function wrapSynthMethods(): void {
  if (WRAPPED in App) return;
  Object.defineProperty(App, WRAPPED, { value: true });
  wrap(App.prototype, 'synth', (hook, _, run) => hook.aroundStockApp(true, run));
  wrap(App.prototype, 'synthYaml', (hook, _, run) => hook.aroundStockApp(false, run));
  wrap(Chart.prototype, 'toJson', (hook, chart, run) => hook.aroundChart(chart, run));
}

function wrap<T extends IConstruct>(
  prototype: T,
  name: keyof T,
  around: (hook: RootHook, self: T, run: () => unknown) => unknown,
): void {
  const stock = prototype[name] as (...args: unknown[]) => unknown;
  prototype[name] = function (this: T, ...args: unknown[]): unknown {
    const hook = hookOf(this);
    return hook ? around(hook, this, () => stock.apply(this, args)) : stock.apply(this, args);
  } as T[keyof T];
}
