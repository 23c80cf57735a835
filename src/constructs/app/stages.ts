import type { App } from 'cdk8s';
import { IConstruct } from 'constructs';
import { KindScopes } from '../../core/kube/scope';
import { addToGroup, oncePer } from '../../core/util/collections';
import { originInConstruct } from '../../core/util/origin';
import { VENDORS_CLUSTER_SCOPED_KINDS } from '../../core/vendors';
import { RootHook, rootHooks } from '../cdk8s-adapter/root-hook';
import { ownObjects } from '../cdk8s-adapter/state';
import { redirectOutput } from '../cdk8s-adapter/stock-writer';
import { checkObjects } from './check-pass';
import { isCollecting, rewriteImages } from './image-pass';
import { clusterOf, Rendered, SynthPass } from './pass';

/** What happens to an app's objects, in order. Each stage returns its errors. */
const STAGES: readonly ((pass: SynthPass) => string[])[] = [dropChartNamespaces, rewriteImages, checkObjects];

/** Makes the app that holds `scope` rewrite and check every object as it synthesises. */
export function installRootHook(scope: IConstruct): void {
  const { root } = scope.node;
  // An app's own `outdir` beats CDK8S_OUTDIR, and `lock` or `fetch` would then leave a draft in it.
  if (isCollecting() && process.env.CDK8S_OUTDIR) redirectOutput(root as App, process.env.CDK8S_OUTDIR);
  rootHooks.of(root).hook ??= new RootHook(root, (rendered, isDraft) => {
    const byCluster = new Map<IConstruct, Rendered[]>();
    // Many objects have one scope, whose path is slow to work out.
    const pathOf = oncePer(({ node }: IConstruct) => node.path);
    rendered.forEach((object, construct) => {
      object.metadata ??= {};
      const file = ownObjects.peek(construct)?.origin;
      const constructPath = `${pathOf(construct.node.scope!)}/${construct.node.id}`;
      const origin = file?.file ? originInConstruct(file, constructPath) : { constructPath };
      addToGroup(byCluster, clusterOf(construct), { construct, object, origin });
    });
    const clusters = Array.from(byCluster, ([cluster, objects]) => ({ scope: cluster, objects }));
    return STAGES.flatMap((stage) => stage({ root, clusters, isDraft }));
  });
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
