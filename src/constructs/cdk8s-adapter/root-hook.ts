import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { KubeObject } from '../../core/kube/object';
import { KindScopes } from '../../core/kube/scope';
import { groupBy } from '../../core/util/collections';
import { Json } from '../../core/util/json';
import { originInConstruct } from '../../core/util/origin';
import { VENDORS_CLUSTER_SCOPED_KINDS } from '../../core/vendors';
import { checkObjects } from '../app/check-pass';
import { rewriteImages } from '../app/image-pass';
import { ClusterObjects, clusterOf, Rendered, SynthPass } from '../app/pass';
import { ownObjects, rootHooks } from './state';
import { withFaithfulOutput } from './stock-writer';

/** What happens to an app's objects, in order. Each stage returns its errors. */
const STAGES: readonly ((pass: SynthPass) => string[])[] = [dropChartNamespaces, rewriteImages, checkObjects];

/** Makes the app that holds `scope` rewrite and check every object as it synthesises. */
export function installRootHook(scope: IConstruct): void {
  const { root } = scope.node;
  rootHooks.of(root).hook ??= new RootHook(root);
}

interface Tracked {
  readonly renderOriginal: () => Json;
  final?: KubeObject;
  /** The text of the JSON from which `final` was made. */
  madeFrom?: string;
}

/**
 * cdk8s has no aspects, but every way to synthesise validates the tree before it calls any `toJson`.
 * So a validation runs the stages over all objects, and each object's `toJson` then returns its result.
 */
class RootHook {
  private readonly tracked = new Map<ApiObject, Tracked>();
  private readonly ownDocuments = new WeakSet<KubeObject>();
  private isRendering = false;
  /** Set during `app.synth()`, which validates once more for each chart though nothing can change in between. */
  private appSynth?: { errors?: string[] };

  constructor(private readonly root: IConstruct) {
    root.node.addValidation({ validate: () => this.validate() });
    this.watchAppMethod('synth');
    this.watchAppMethod('synthYaml');
  }

  private watchAppMethod(name: string): void {
    const app = this.root as unknown as Record<string, (() => unknown) | undefined>;
    const original = app[name]?.bind(app);
    if (!original) return;
    app[name] = () => {
      this.appSynth = {};
      try {
        return withFaithfulOutput((document) => this.ownDocuments.has(document), original);
      } finally {
        this.appSynth = undefined;
      }
    };
  }

  private validate(): string[] {
    if (this.isRendering) return [];
    return this.appSynth ? (this.appSynth.errors ??= this.runPass()) : this.runPass();
  }

  private runPass(): string[] {
    const objects = this.whileRendering(() => {
      // The root is validated first, but other validations may add or patch objects. cdk8s reports their errors.
      for (const construct of this.root.node.findAll()) construct.node.validate();
      const constructs = this.root.node.findAll().filter(ApiObject.isApiObject);
      return constructs.map((construct) => this.render(construct));
    });
    const pass = { root: this.root, objects, clusters: groupByCluster(objects) };
    const errors = STAGES.flatMap((stage) => stage(pass));
    // cdk8s leads each entry with the root's empty path, so they all go in one.
    const heading = `${errors.length} ${errors.length === 1 ? 'error' : 'errors'} in the app's objects:`;
    return errors.length === 0 ? [] : [[heading, ...errors].join('\n    ')];
  }

  private render(construct: ApiObject): Rendered {
    const tracked = this.tracked.get(construct) ?? this.track(construct);
    const object: KubeObject = tracked.renderOriginal();
    tracked.madeFrom = this.appSynth ? undefined : JSON.stringify(object);
    tracked.final = object;
    object.metadata ??= {};
    const own = ownObjects.peek(construct);
    if (own) this.ownDocuments.add(object);
    const file = own?.origin;
    const constructPath = construct.node.path;
    return { construct, object, origin: file?.file ? originInConstruct(file, constructPath) : { constructPath } };
  }

  private track(construct: ApiObject): Tracked {
    const tracked = { renderOriginal: construct.toJson.bind(construct) };
    this.tracked.set(construct, tracked);
    construct.toJson = () => this.finalJson(tracked);
    return tracked;
  }

  private finalJson(tracked: Tracked): Json {
    // A lazy value may read another object, to hash it, say.
    if (this.isRendering) return tracked.renderOriginal();
    const isCurrent = this.appSynth
      ? this.appSynth.errors !== undefined
      : tracked.madeFrom === JSON.stringify(this.whileRendering(tracked.renderOriginal));
    if (!isCurrent) this.runPass();
    return tracked.final;
  }

  private whileRendering<T>(render: () => T): T {
    this.isRendering = true;
    try {
      return render();
    } finally {
      this.isRendering = false;
    }
  }
}

function groupByCluster(objects: readonly Rendered[]): ClusterObjects[] {
  const clusters = groupBy(objects, ({ construct }) => clusterOf(construct));
  return Array.from(clusters, ([scope, members]) => ({ scope, objects: members }));
}

/** cdk8s puts a chart's namespace on every object, whatever its kind. */
function dropChartNamespaces({ clusters }: SynthPass): string[] {
  for (const { objects } of clusters) {
    const scopes = new KindScopes(
      objects.map(({ object }) => object),
      VENDORS_CLUSTER_SCOPED_KINDS,
    );
    for (const { construct, object } of objects) {
      const { namespace } = object.metadata;
      if (namespace !== undefined && namespace === construct.chart.namespace && scopes.isClusterScoped(object)) {
        delete object.metadata.namespace;
      }
    }
  }
  return [];
}
