import {
  allKinds,
  formsOfKind,
  holdsIn,
  KubeKind,
  nearestMinor,
  NEWEST_MINOR,
  OLDEST_MINOR,
  removedIn,
} from '../../kube/fields';
import { groupKindOf, groupOf, KubeObject, Sourced } from '../../kube/object';
import { isCsv } from '../../kube/olm';
import { isBuiltIn } from '../../kube/scope';
import { nearest } from '../../util/errors';
import { isRecord, JsonObject, JsonPath, recordsIn } from '../../util/json';
import { crdsOf } from '../custom-resources';
import { Cluster, Problem } from '../rule';
import { KubernetesVersion, parseKubernetesVersion } from '../target';
import { Decoder } from './decode';
import { Fault, FaultKind } from './place';

export type VerdictKind = FaultKind | 'api' | 'too-old' | 'beyond';

export interface Verdict extends Problem {
  readonly kind: VerdictKind;
}

/** How a version serves an apiVersion and kind: the type to decode, a reason to refuse it, or both. */
interface Serving {
  readonly type?: string;
  readonly verdict?: Omit<Verdict, 'at'>;
}

/** What the API server would say to each object. With no target, that is the newest version in the table. */
export function judgeObjects(cluster: Cluster): Verdict[] {
  const verdicts: Verdict[] = [];
  const servingAt = servingsIn(cluster);
  const warned = new Set<number>();
  for (const at of cluster.objects.all) {
    const { object } = at;
    const { kubernetes } = cluster.targetOf(at);
    const wanted = kubernetes?.minor ?? NEWEST_MINOR;
    const minor = nearestMinor(wanted);
    if (minor !== wanted && !warned.has(wanted)) {
      warned.add(wanted);
      verdicts.push(beyondTheTable(at, wanted));
    }
    if (isCsv(object)) {
      verdicts.push(...judgeCsv(at, wanted), ...judgeMinimum(at, kubernetes));
      continue;
    }
    const { type, verdict } = servingAt(object, wanted);
    if (verdict) verdicts.push({ at, ...verdict });
    if (type) faultsIn(object, type, wanted).forEach((fault) => verdicts.push(verdictOn(at, fault, minor !== wanted)));
  }
  return verdicts;
}

/** Objects come in runs of one kind, so most need no look-up. */
function servingsIn(cluster: Cluster): (object: KubeObject, wanted: number) => Serving {
  const servings = new Map<string, Serving>();
  let last: { object: KubeObject; wanted: number; serving: Serving } | undefined;
  return (object, wanted) => {
    if (wanted === last?.wanted && object.kind === last.object.kind && object.apiVersion === last.object.apiVersion) {
      return last.serving;
    }
    const key = `${object.apiVersion} ${object.kind} ${wanted}`;
    if (!servings.has(key)) {
      servings.set(key, crdsOf(cluster).has(groupKindOf(object)) ? {} : servingOf(object, wanted));
    }
    return (last = { object, wanted, serving: servings.get(key)! }).serving;
  };
}

function faultsIn(object: JsonObject, type: string, wanted: number, addedVolumes: readonly string[] = []): Fault[] {
  const faults: Fault[] = [];
  const minor = nearestMinor(wanted);
  new Decoder({ kind: object.kind, minor, mayDiffer: minor !== wanted, addedVolumes, faults }).decode(object, type);
  if (faults.length < 2) return faults;
  // A field that breaks two rules is one thing to mend, and a value's fault says more than its key's.
  const places = new Set<string>();
  return [...faults.filter(({ kind }) => kind !== 'key'), ...faults.filter(({ kind }) => kind === 'key')].filter(
    ({ path, isTaken }) => places.size < places.add(JSON.stringify([path, isTaken])).size,
  );
}

function verdictOn(at: Sourced, { isTaken, ...fault }: Fault, isBeyondTable: boolean): Verdict {
  const mayHaveIt = isBeyondTable && (fault.kind === 'unknown' || fault.kind === 'enum');
  const message = isTaken ? `${fault.message} A dry run takes it, and the fault shows only later.` : fault.message;
  return { at, ...fault, message, severity: isTaken || mayHaveIt ? 'warning' : undefined };
}

function beyondTheTable(at: Sourced, wanted: number): Verdict {
  return {
    kind: 'beyond',
    at,
    message:
      `Its target is Kubernetes 1.${wanted}, and the checks know 1.${OLDEST_MINOR} to 1.${NEWEST_MINOR}. So they go by ` +
      `1.${nearestMinor(wanted)}, and only warn of a kind, field or value that it lacks.`,
    fix: wanted > NEWEST_MINOR ? 'Upgrade this library, or waive this rule.' : 'Waive this rule to accept that.',
  };
}

function servingOf(object: KubeObject, wanted: number): Serving {
  const { apiVersion, kind } = object;
  // A CRD's group has a dot in it.
  if (!isBuiltIn(object) && groupOf(object).includes('.')) return {};
  const minor = nearestMinor(wanted);
  const refusal = (
    message: string,
    fix: string,
    isSure: boolean,
    field: 'apiVersion' | 'kind' = 'apiVersion',
  ): Serving => ({
    verdict: {
      kind: 'api',
      path: [field],
      value: object[field],
      message,
      fix,
      severity: isSure ? undefined : 'warning',
    },
  });
  const forms = formsOfKind(apiVersion, kind);
  const form = forms.find((one) => holdsIn(one, minor));
  if (form?.isOffByDefault) {
    const message = `Kubernetes 1.${minor} serves ${kind} at this version only where it is switched on.`;
    return { type: form.type, ...refusal(message, 'Waive this rule if the cluster has it on.', false) };
  }
  if (form) return { type: form.type };

  const served = allKinds().filter((one) => holdsIn(one, minor));
  const successor = bestOf(served.filter((one) => one.kind === kind));
  const fix = successor ? `Use ${successor.apiVersion}, whose fields may differ.` : undefined;
  const removal = removedIn(apiVersion, kind);
  if (removal !== undefined && removal <= minor) {
    if (wanted < removal) return {};
    return refusal(`Kubernetes 1.${removal} removed ${kind} at this version.`, fix ?? 'Remove the object.', true);
  }
  if (forms.length > 0) {
    return refusal(
      `${kind} has this version from Kubernetes 1.${forms[0].since}.`,
      fix ?? 'Target a newer version.',
      true,
    );
  }
  if (fix) {
    return refusal(
      `Kubernetes 1.${minor} has no ${kind} at this version.`,
      fix,
      minor === wanted || !/^[\w.]+\/v\d/.test(apiVersion),
    );
  }
  if (!isBuiltIn(object)) return {};
  const siblings = served.filter((one) => groupOf(one) === groupOf(object)).map((one) => one.kind);
  const hint = siblings.length > 0 ? ` The nearest in its group is "${nearest(kind, siblings)}".` : '';
  return refusal(
    `Kubernetes 1.${minor} has no such kind.${hint}`,
    'Correct the kind or the apiVersion.',
    minor === wanted,
    'kind',
  );
}

/** The table is sorted, so of the versions that are on by default the last is the newest. */
function bestOf(forms: KubeKind[]): KubeKind | undefined {
  return forms.filter(({ isOffByDefault }) => !isOffByDefault).at(-1) ?? forms.at(-1);
}

/** OLM adds these to a deployment that serves a webhook or an API. */
const OLM_VOLUMES = ['apiservice-cert', 'webhook-cert'];
const CSV_DEPLOYMENTS: JsonPath = ['spec', 'install', 'spec', 'deployments'];

/** Judges the Deployments that OLM will create. The CSV's CRD prunes unknown fields first, and no apply is involved. */
function judgeCsv(at: Sourced, wanted: number): Verdict[] {
  const { install, webhookdefinitions, apiservicedefinitions } = at.object.spec ?? {};
  const deployments: unknown = install?.spec?.deployments;
  if (!Array.isArray(deployments)) return [];
  const servers = [...recordsIn(webhookdefinitions), ...recordsIn(apiservicedefinitions?.owned)];
  const minor = nearestMinor(wanted);
  return deployments.flatMap((entry, index) => {
    if (!isRecord(entry?.spec)) return [];
    const added = servers.some(({ deploymentName }) => deploymentName === entry.name) ? OLM_VOLUMES : [];
    const deployment = { kind: 'Deployment', metadata: { name: entry.name }, spec: entry.spec };
    return faultsIn(deployment, 'apps.Deployment', wanted, added)
      .filter(({ kind }) => kind !== 'key')
      .map((fault): Verdict => {
        const path = [...CSV_DEPLOYMENTS, index, ...fault.path.slice(fault.path[0] === 'metadata' ? 1 : 0)];
        const verdict = verdictOn(at, { ...fault, path }, minor !== wanted);
        const message = verdict.message.replace(
          'belongs under /',
          `belongs under /${CSV_DEPLOYMENTS.join('/')}/${index}/`,
        );
        return fault.kind === 'unknown' ? { ...verdict, message, severity: 'warning' } : verdict;
      });
  });
}

/** A target with no patch version stands for the newest patch. */
function judgeMinimum(at: Sourced, target: KubernetesVersion | undefined): Verdict[] {
  const value: unknown = at.object.spec?.minKubeVersion;
  const least = parseKubernetesVersion(value);
  if (!target || !least) return [];
  if ((target.minor - least.minor || (target.patch ?? Infinity) - (least.patch ?? 0)) >= 0) return [];
  const message = `The target is Kubernetes ${target.text}, on which OLM would leave this CSV pending.`;
  const fix = 'Use an older release of the operator, or target a newer version.';
  return [{ kind: 'too-old', at, path: ['spec', 'minKubeVersion'], value, message, fix }];
}
