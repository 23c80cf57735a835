import { ApiObject, App, IResolver, JsonPatch, Lazy, ResolutionContext } from 'cdk8s';
import { Construct } from 'constructs';
import { KubeObject, ObjectMeta } from '../../core/kube/object';
import { isCrd, KindScopes } from '../../core/kube/scope';
import { getOwn, isText, Json, JsonObject, setOwn } from '../../core/util/json';
import { Origin } from '../../core/util/origin';
import { hasKeysInOrder, isShared, share, SharedResults } from '../../core/util/shared';
import { VENDORS_CLUSTER_SCOPED_KINDS } from '../../core/vendors';
import { renderMetadata, sortedKeys, userResolvers } from '../cdk8s-adapter/quick-render';
import { ownObjects, sharingRenderers } from '../cdk8s-adapter/state';
import { installRootHook } from './stages';

export interface ManifestObjectOptions {
  /** Gives the object again at each synth, so that later changes count. Its kind, name and namespace must not move. */
  readonly produce?: () => KubeObject;
  /** The file that the object was read from. */
  readonly origin?: Origin;
}

const KNOWN_SCOPES = new KindScopes([], VENDORS_CLUSTER_SCOPED_KINDS);

/**
 * An `ApiObject` that writes plain JSON as it is. A stock one drops nulls, throws on a key named `constructor`,
 * names an object that has `generateName`, and puts the chart's namespace on cluster-scoped kinds.
 */
export class ManifestObject extends ApiObject {
  private readonly writer: ObjectWriter;

  constructor(scope: Construct, id: string, object: KubeObject, options: ManifestObjectOptions = {}) {
    const { name, namespace } = object.metadata;
    super(scope, id, { apiVersion: object.apiVersion, kind: object.kind, metadata: { name, namespace } });
    this.writer = new ObjectWriter(this, options.produce ?? (() => object), options);
    if (isCrd(object)) sharingRenderers.set(this, { standsFor: OWN_TO_JSON, render: () => this.writer.toJson(true) });
  }

  public addJsonPatch(...operations: JsonPatch[]): void {
    this.writer.addPatches(operations);
  }

  public toJson(): Json {
    return this.writer.toJson();
  }
}

const OWN_TO_JSON = ManifestObject.prototype.toJson;

const sortedValues = new SharedResults<Json>();

/** A shared value, or a part of one, with its keys sorted. Generators sort them, so this is usually the value itself. */
function sorted(value: Json): Json {
  if (typeof value !== 'object' || value === null || hasKeysInOrder(value)) return value;
  return sortedValues.of(value, '', () =>
    share(
      Array.isArray(value)
        ? value.map(sorted)
        : Object.fromEntries(sortedKeys(value).map((key) => [key, sorted(value[key])])),
    ),
  );
}

interface Rendering {
  readonly resolvers: readonly IResolver[];
  readonly shares: boolean;
}

interface WriterOptions {
  readonly origin?: Origin;
  /** For a kind whose CRD may be absent from the app. */
  readonly isClusterScoped?: boolean;
}

/** Does a `ManifestObject`'s writing, also for a public class, which jsii does not let extend a private one. */
export class ObjectWriter {
  private readonly ownPatches: JsonPatch[] = [];
  private readonly sortsKeys = !process.env.CDK8S_DISABLE_SORT;

  constructor(
    private readonly owner: ApiObject,
    private readonly produce: () => KubeObject,
    private readonly options: WriterOptions,
  ) {
    ownObjects.of(owner).origin = options.origin;
    installRootHook(owner);
  }

  public addPatches(operations: readonly JsonPatch[]): void {
    this.ownPatches.push(...operations);
  }

  /** @param mayShare whether the result may hold shared values, where no patch or resolver could change them */
  public toJson(mayShare = false): Json {
    const object = this.produce();
    // cdk8s's own resolvers throw on a key named `constructor`, so `render` does their work.
    const resolvers = userResolvers(App.of(this.owner));
    const shares = mayShare && resolvers.length === 0 && this.ownPatches.length === 0;
    const merged = this.mergedMetadata(object.metadata, resolvers.length === 0 && this.sortsKeys);
    const json = this.render({ ...object, metadata: merged }, [], { resolvers, shares });
    const { apiVersion, kind, metadata, ...rest } = this.patched(json);
    return { apiVersion, kind, metadata, ...rest };
  }

  /** The object's own metadata, with the chart's defaults and whatever was added through its `metadata`. */
  private mergedMetadata(own: ObjectMeta, isQuick: boolean): ObjectMeta {
    const { labels, annotations, finalizers, ownerReferences, ...added } =
      (isQuick ? renderMetadata(this.owner) : this.owner.metadata.toJson()) ?? {};
    const merged: ObjectMeta = { ...own, ...added };
    const isClusterScoped = this.options.isClusterScoped || KNOWN_SCOPES.isClusterScoped(this.owner);
    if (own.namespace === undefined && isClusterScoped) delete merged.namespace;
    if (labels) {
      const chartLabels = this.owner.chart.labels;
      const overrides = Object.entries(labels).filter(([key, value]) => getOwn(chartLabels, key) !== value);
      merged.labels = { ...labels, ...own.labels, ...Object.fromEntries(overrides) };
    }
    if (annotations) merged.annotations = { ...own.annotations, ...annotations };
    if (finalizers) merged.finalizers = [...(own.finalizers ?? []), ...finalizers];
    if (ownerReferences) merged.ownerReferences = [...(own.ownerReferences ?? []), ...ownerReferences];
    return merged;
  }

  /** A resolved copy, with sorted keys as cdk8s writes them. */
  private render(value: Json, path: string[], how: Rendering): Json {
    if (value === null || value === undefined) return null;
    for (const resolver of how.resolvers) {
      const context = new ResolutionContext(this.owner, [...path], value);
      resolver.resolve(context);
      if (context.replaced) return this.render(context.replacedValue, path, how);
    }
    if (typeof value !== 'object') return value;
    if (how.shares && isShared(value)) return this.sortsKeys ? sorted(value) : value;
    if (value instanceof Date) return value.toISOString();
    if (value instanceof Lazy) return this.render(value.produce(), path, how);
    if (typeof value.resolve === 'function') return this.render(value.resolve(), path, how);

    if (Array.isArray(value)) {
      if (how.resolvers.length === 0 && value.every(isText)) return value.slice();
      return value.map((item, index) => this.renderAt(index, item, path, how));
    }
    const copy: JsonObject = {};
    for (const key of this.sortsKeys ? sortedKeys(value) : Object.keys(value)) {
      const field = value[key];
      if (field !== undefined) setOwn(copy, key, this.renderAt(key, field, path, how));
    }
    return copy;
  }

  private renderAt(key: string | number, value: Json, path: string[], how: Rendering): Json {
    if (typeof value !== 'object' && how.resolvers.length === 0) return value ?? null;
    path.push(String(key));
    const rendered = this.render(value, path, how);
    path.pop();
    return rendered;
  }

  private patched(json: JsonObject): JsonObject {
    if (this.ownPatches.length === 0) return json;
    try {
      return JsonPatch.apply(json, ...this.ownPatches);
    } catch (error) {
      const reason = (error as Error).message.split('\n')[0];
      throw new Error(
        `${this.owner.node.path}: a JsonPatch does not fit this object: ${reason}. Check the patch's path.`,
      );
    }
  }
}

/** Adds an object under an id made of its identity. A second with that identity is numbered, for the checks to report. */
export function addObject(scope: Construct, object: KubeObject, options?: ManifestObjectOptions): ManifestObject {
  const { namespace, name, generateName } = object.metadata;
  const base = [object.kind, namespace, name ?? generateName].filter(Boolean).join('-');
  let id = base;
  for (let count = 2; scope.node.tryFindChild(id); count++) id = `${base}-${count}`;
  return new ManifestObject(scope, id, object, options);
}
