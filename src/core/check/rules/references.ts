import { groupKindOf, groupOf, Sourced } from '../../kube/object';
import { OLM_GROUP, OLM_V1_GROUP } from '../../kube/olm';
import { CLUSTER_ROLE_KIND, RBAC_GROUP, ROLE_BINDING_KIND, ROLE_KIND } from '../../kube/rbac';
import { isBuiltIn, KindScopes } from '../../kube/scope';
import { Binding } from '../../kube/types';
import { groupBy, oncePer } from '../../util/collections';
import { recordsIn } from '../../util/json';
import { crdsOf } from '../custom-resources';
import { hasKind, installsThroughOlm } from '../references/apis';
import { unmetDependencies } from '../references/dependencies';
import { followIngresses } from '../references/ingresses';
import { CERT_MANAGER } from '../references/makers';
import { followPods } from '../references/pods';
import { Referents } from '../references/referents';
import { followServices } from '../references/services';
import { followWebhooks } from '../references/webhooks';
import { Cluster, Rule } from '../rule';
import { forEachRecord } from '../workloads';

export const brokenReference: Rule = {
  id: 'broken-reference',
  severity: 'warning',
  errorUnder: 'complete',
  summary:
    'An object names another, and the objects contradict it: the namespace, kind, key, port, labels or host differ.',
  check: (cluster) => referentsOf(cluster).broken,
};

export const missingObject: Rule = {
  id: 'missing-object',
  severity: 'warning',
  errorUnder: 'complete',
  summary:
    'Under a complete target, an object needs a namespace, CRD, role, account or other object that is not there.',
  check: (cluster) => referentsOf(cluster).missing,
};

export const missingDependency: Rule = {
  id: 'missing-dependency',
  severity: 'warning',
  errorUnder: 'complete',
  summary: 'An operator declares that it needs another package or an API, and nothing here brings it.',
  check: unmetDependencies,
};

const referentsOf = oncePer((cluster: Cluster): Referents => {
  const referents = new Referents(cluster);
  const complete = cluster.objects.all.filter((at) => referents.isComplete(at));
  if (complete.length > 0) {
    followNamespaces(referents, complete);
    followKinds(referents, complete);
  }
  for (const kind of [ROLE_BINDING_KIND, `ClusterRoleBinding.${RBAC_GROUP}`]) {
    for (const at of cluster.objects.ofKind<Binding>(kind)) followBinding(referents, at);
  }
  for (const at of cluster.objects.ofKind('HorizontalPodAutoscaler.autoscaling')) followAutoscaler(referents, at);
  followPods(referents);
  followServices(referents);
  followIngresses(referents);
  followWebhooks(referents);
  return referents;
});

/** Each absent namespace is one finding, on the first object in it. */
function followNamespaces(referents: Referents, entries: readonly Sourced[]): void {
  const scopes = new KindScopes(Array.from(crdsOf(referents.cluster).values(), ({ object }) => object));
  for (const [name, inside] of groupBy(entries, ({ object }) => object.metadata.namespace)) {
    const at = inside.find(({ object }) => !scopes.isClusterScoped(object));
    const effect = 'the server refuses every object in it';
    if (at) {
      referents.follow({ at, path: ['metadata', 'namespace'], kind: 'Namespace', namespace: undefined, name, effect });
    }
  }
}

/** Each absent CRD is one finding, on the first resource of its kind. */
function followKinds({ cluster, missing }: Referents, entries: readonly Sourced[]): void {
  const unknown = entries.filter(
    (at) => !isBuiltIn(at.object) && !hasKind(cluster, at, groupOf(at.object), at.object.kind),
  );
  for (const [groupKind, [at]] of groupBy(unknown, ({ object }) => groupKindOf(object))) {
    const group = groupOf(at.object);
    const source =
      group === CERT_MANAGER
        ? 'cert-manager ("npx cdk8s-operator-kit add cert-manager" prints the lines)'
        : 'its CRD or its operator';
    const mayComeFromOlm = installsThroughOlm(cluster) && group !== OLM_GROUP && group !== OLM_V1_GROUP;
    missing.push({
      at,
      path: ['kind'],
      value: at.object.kind,
      message: `No CRD here defines ${groupKind}, so the server refuses it${mayComeFromOlm ? ', unless OLM installs one' : ''}.`,
      fix: `Add ${source}, or list "${group}" in the target's provides if the cluster has it.`,
      severity: mayComeFromOlm ? 'warning' : undefined,
    });
  }
}

function followAutoscaler(referents: Referents, at: Sourced): void {
  const { apiVersion, kind, name } = at.object.spec?.scaleTargetRef ?? {};
  if (apiVersion !== 'apps/v1' || (kind !== 'Deployment' && kind !== 'StatefulSet')) return;
  referents.follow({
    at,
    path: ['spec', 'scaleTargetRef', 'name'],
    kind: `${kind}.apps`,
    sibling: kind === 'Deployment' ? 'StatefulSet.apps' : 'Deployment.apps',
    namespace: at.object.metadata.namespace,
    name,
    effect: 'nothing is scaled',
  });
}

function followBinding(referents: Referents, at: Sourced<Binding>): void {
  const { roleRef, subjects } = at.object;
  const home = at.object.kind === 'RoleBinding' ? at.object.metadata.namespace : undefined;
  const role = { at, path: ['roleRef', 'name'], name: roleRef?.name, effect: 'the binding grants nothing' };
  if (roleRef?.kind === 'ClusterRole') {
    referents.follow({ ...role, kind: CLUSTER_ROLE_KIND, sibling: ROLE_KIND, namespace: undefined });
  } else if (roleRef?.kind === 'Role') {
    referents.follow({ ...role, kind: ROLE_KIND, sibling: CLUSTER_ROLE_KIND, namespace: home });
  }

  const kind = 'ServiceAccount';
  const isThere = ({ namespace, name }: { namespace?: string; name: string }): boolean =>
    referents.find(kind, namespace || home, name) !== undefined;
  const bound = new Set(
    recordsIn(subjects)
      .filter((subject) => subject.kind === kind && isThere(subject))
      .map(({ name }) => name),
  );
  forEachRecord(subjects, ({ kind: subjectKind, name, namespace }, index) => {
    // A binding may serve one account in several namespaces, of which only some are here.
    if (subjectKind !== kind || (bound.has(name) && !referents.isComplete(at))) return;
    const path = ['subjects', index, 'name'];
    referents.follow({ at, path, kind, namespace: namespace || home, name, effect: 'the binding grants it nothing' });
  });
}
