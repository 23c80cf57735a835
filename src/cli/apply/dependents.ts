import { clientConfigsOf } from '../../core/kube/ca-bundles';
import { hasLabels } from '../../core/kube/labels';
import { describeObject, groupKindOf, groupOf, KubeObject } from '../../core/kube/object';
import { CSV_KIND } from '../../core/kube/olm';
import { containersOf, podTemplatesOf, serviceAccountOf } from '../../core/kube/pods';
import { isBuiltIn, isCrd } from '../../core/kube/scope';
import { Binding, Named } from '../../core/kube/types';
import { recordsIn, stringsIn } from '../../core/util/json';

/** What pruning takes away, and what is there afterwards. */
export interface Aftermath {
  readonly doomed: readonly KubeObject[];
  readonly staying: readonly KubeObject[];
}

/** A sentence on what a spared object loses when the doomed ones go. Undefined when we know of nothing. */
export function whatBreaks(spared: KubeObject, aftermath: Aftermath): string | undefined {
  const say = (lost: readonly KubeObject[], effect: string): string | undefined =>
    lost.length > 0
      ? `${describeObject(spared)} stays, but needs ${[...new Set(lost)].map(describeObject).join(' and ')}, which ` +
        `this run prunes. ${effect} Put those back in the input, or delete it too.`
      : undefined;
  const calls = isCrd(spared)
    ? 'Its conversion webhook will not answer, so its resources cannot be read or written in their other versions.'
    : 'The server will call a backend that is gone, and may refuse requests for it.';
  return (
    say(lostBackends(spared, aftermath), calls) ??
    say(lostByPods(spared, aftermath.doomed), 'Its pods will fail, at the latest when they restart.') ??
    say(lostOperators(spared, aftermath), 'Nothing will act on it or remove its finalizers.')
  );
}

function lostBackends(spared: KubeObject, { doomed, staying }: Aftermath): KubeObject[] {
  const behind = (reference: Named & { namespace?: string }): KubeObject[] => {
    const beside = (objects: readonly KubeObject[]): KubeObject[] =>
      objects.filter(({ metadata }) => metadata.namespace === reference.namespace);
    const service = beside([...doomed, ...staying]).find(
      (object) => groupKindOf(object) === 'Service' && object.metadata.name === reference.name,
    );
    const selector = service?.spec?.selector;
    // OLM names the Service of a CSV's webhook after the deployment.
    const serves = (object: KubeObject): boolean =>
      podTemplatesOf(object).some(({ name, template }) =>
        selector ? hasLabels(template.metadata?.labels, selector) : `${name}-service` === reference.name,
      );
    const workloads = beside(staying).some(serves) ? [] : beside(doomed).filter(serves);
    return service && doomed.includes(service) ? [service, ...workloads] : workloads;
  };
  return clientConfigsOf(spared).flatMap(({ service }) => (service ? behind(service) : []));
}

function lostByPods(spared: KubeObject, doomed: readonly KubeObject[]): KubeObject[] {
  const specs = podTemplatesOf(spared).map(({ template }) => template.spec);
  if (specs.length === 0) return [];
  const accounts = specs.map(serviceAccountOf);
  const needed = new Set(accounts.map((name) => `ServiceAccount/${name}`));
  for (const spec of specs) {
    const volumes = recordsIn(spec.volumes as unknown);
    const variables = containersOf(spec).flatMap(({ env, envFrom }) => [
      ...recordsIn(env as unknown).map(({ valueFrom }) => valueFrom ?? {}),
      ...recordsIn(envFrom as unknown),
    ]);
    for (const source of [...volumes, ...volumes.flatMap((it) => recordsIn(it.projected?.sources)), ...variables]) {
      const secret = source.secret ?? source.secretRef ?? source.secretKeyRef;
      needed.add(`Secret/${secret?.secretName ?? secret?.name}`);
      needed.add(`ConfigMap/${(source.configMap ?? source.configMapRef ?? source.configMapKeyRef)?.name}`);
    }
    for (const { name } of recordsIn(spec.imagePullSecrets as unknown)) needed.add(`Secret/${name}`);
  }
  const { namespace } = spared.metadata;
  return doomed.filter(
    (object: Binding) =>
      (object.metadata.namespace === namespace && needed.has(`${groupKindOf(object)}/${object.metadata.name}`)) ||
      recordsIn(object.subjects).some((it) => it.namespace === namespace && accounts.includes(it.name)),
  );
}

/** An operator is known by the CSV that owns the kind, or by the role that names its group. */
function lostOperators(spared: KubeObject, { doomed, staying }: Aftermath): KubeObject[] {
  if (isBuiltIn(spared)) return [];
  const operates = (object: KubeObject): boolean =>
    groupKindOf(object) === CSV_KIND
      ? recordsIn(object.spec?.customresourcedefinitions?.owned).some(({ kind }) => kind === spared.kind)
      : recordsIn(object.rules).some(({ apiGroups }) => stringsIn(apiGroups).includes(groupOf(spared)));
  return staying.some(operates) ? [] : doomed.filter(operates);
}
