import { describeSourced } from '../check/finding';
import { Cluster, Problem, Rule } from '../check/rule';
import { isSatisfiable, NodeTerm, nodeTermsOf } from '../check/scheduling';
import { Effect } from '../diff/vendor';
import { Sourced } from '../kube/object';
import { PodSpec } from '../kube/types';
import { compareVersions } from '../operator/version-range';
import { InputError } from '../util/errors';
import { Json, recordsIn, stringsIn } from '../util/json';
import { parseDocuments } from '../yaml/parse';

export const NFD_GROUP = 'nfd.k8s-sigs.io';

/** Node Feature Discovery (NFD), as the objects set it up. */
export interface FeatureDiscovery {
  readonly at: Sourced;
  /** The parts of a PCI device's label. Undefined where its settings are out of sight. */
  readonly pciFields?: readonly string[];
}

const STOCK_PCI_FIELDS = ['class', 'vendor'];

export function featureDiscoveriesIn({ objects }: Cluster): FeatureDiscovery[] {
  const workers = objects.pods.flatMap(({ owner, template: { spec } }): FeatureDiscovery | [] => {
    if (!recordsIn(spec.containers).some(({ command }) => stringsIn(command)[0] === 'nfd-worker')) return [];
    const names = recordsIn(spec.volumes).flatMap(({ configMap }) => configMap?.name ?? []);
    const maps = names.map((name) => objects.find('ConfigMap', owner.object.metadata.namespace, name));
    if (maps.includes(undefined)) return { at: owner };
    return {
      at: owner,
      pciFields: pciFieldsIn(maps.map((map) => map!.object.data?.['nfd-worker.conf']).find(Boolean)),
    };
  });
  const operated = ['nfd.kubernetes.io', 'nfd.openshift.io']
    .flatMap((group) => objects.ofKind(`NodeFeatureDiscovery.${group}`))
    .map((at) => ({
      at,
      pciFields: at.object.spec?.workerConfig ? pciFieldsIn(at.object.spec.workerConfig.configData) : undefined,
    }));
  return [...workers, ...operated];
}

export const nfdTwice: Rule = {
  id: 'nfd-twice',
  severity: 'warning',
  summary: 'Node Feature Discovery is installed twice, as when two charts each embed it.',
  check: secondMasters,
};

/** Masters keep their records on a node apart only by the flag `-instance`. */
function* secondMasters({ objects }: Cluster): Iterable<Problem> {
  const byInstance = new Map<string | undefined, Sourced>();
  for (const { owner: at, template } of objects.pods) {
    const master = recordsIn(template.spec.containers).find(({ command }) => stringsIn(command)[0] === 'nfd-master');
    // A chart's Job that prunes the nodes runs the same program.
    if (!master || at.object.kind === 'Job') continue;
    const instance = /-instance[= ](\S+)/.exec([master.command, master.args].flatMap(stringsIn).join(' '))?.[1];
    const first = byInstance.get(instance);
    if (!first) {
      byInstance.set(instance, at);
      continue;
    }
    yield {
      at,
      related: [first],
      message: `It is a second master of Node Feature Discovery beside ${describeSourced(first)}, and each overwrites what the other records on a node.`,
      fix: "Leave one out, by its chart's values or with omit: [{ name: '*node-feature-discovery*' }]. Or give it an -instance of its own.",
    };
  }
}

function pciFieldsIn(config: Json): string[] | undefined {
  try {
    const [document] = typeof config === 'string' ? parseDocuments(config, '', { onRepeatedKey: () => {} }) : [];
    const fields = stringsIn(document?.object.sources?.pci?.deviceLabelFields);
    return fields.length > 0 ? fields : STOCK_PCI_FIELDS;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Whether the user says that some nodes have one of these labels, or a rule of NFD's may set it. */
export function isLabelProvided({ objects, nodePools }: Cluster, labels: readonly string[]): boolean {
  const rules = objects.ofKind(`NodeFeatureRule.${NFD_GROUP}`).map(({ object }) => JSON.stringify(object.spec ?? {}));
  return labels.some(
    (label) =>
      nodePools.some((pool) => Object.hasOwn(pool.labels, label)) ||
      rules.some((rule) => rule.includes(label.slice(label.indexOf('/') + 1))),
  );
}

/** Whether the objects are all that the cluster will have, with nothing of NFD's there before them. */
export function showsAllOfNfd({ targetOf }: Cluster, at: Sourced): boolean {
  const { complete, provides, crds } = targetOf(at);
  return complete && !provides.includes(NFD_GROUP) && !crds.some(({ object }) => object.spec?.group === NFD_GROUP);
}

export function mayShareNode(left: PodSpec, right: PodSpec): boolean {
  const meets = (term: NodeTerm): boolean => nodeTermsOf(right).some((other) => isSatisfiable([...term, ...other]));
  return nodeTermsOf(left).some(meets);
}

/** What a release changes, from the first version that has the change. */
export interface ReleaseNote {
  readonly since: string;
  readonly note: string;
}

export function notesBetween(
  product: string,
  notes: readonly ReleaseNote[],
  subject: string,
  from: string,
  to: string,
): Effect[] {
  return notes
    .filter(({ since }) => compareVersions(from, since) < 0 !== compareVersions(to, since) < 0)
    .map(({ since, note }) => ({
      kind: 'note',
      subject,
      message: `${compareVersions(from, to) < 0 ? '' : 'This undoes '}${product} ${since}: ${note}`,
    }));
}
