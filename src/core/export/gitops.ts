import * as fs from 'node:fs';
import * as path from 'node:path';
import { hookEventsOf, isNeverInstalled } from '../kube/helm-hooks';
import { holdsData, keepMarkOf } from '../kube/keep-marks';
import { groupKindOf, identityOf, KubeObject, Labels, Sourced } from '../kube/object';
import { heldCsvOf } from '../kube/olm';
import { Phase, phaseOf } from '../kube/phases';
import { isBuiltIn, kindsDefinedAmong } from '../kube/scope';
import { groupBy } from '../util/collections';
import { readText } from '../util/files';
import { Json } from '../util/json';
import { GENERATED_MARK, OwnedFiles } from '../util/owned-files';
import { readObjects } from '../yaml/read';
import { toYaml } from '../yaml/write';
import { Caution, lateParametersIn, PASSED_OVER_HOOKS, placeOffline, PlaceOptions, warningsOf } from './placed';
import { resourceName, shortHash } from './terraform/modules';

const PHASES = Object.values(Phase);
const LONGEST_FILE_STEM = 200;

const ARGO_WAVE = 'argocd.argoproj.io/sync-wave';
const ARGO_OPTIONS = 'argocd.argoproj.io/sync-options';
const ARGO_HOOK = 'argocd.argoproj.io/hook';
const ARGO_SKIP_MARK = '+argocd:skip-file-rendering';
const FLUX_GROUP = 'kustomize.toolkit.fluxcd.io';

const CAUTIONS: readonly Caution[] = [
  [
    (object) => heldCsvOf(object) !== undefined,
    'the controller approves no InstallPlan, so approve by hand that of each Subscription held at a version',
  ],
  [
    (object) =>
      groupKindOf(object) === 'Secret' &&
      !object.sops &&
      // Misindented, the values are refused by the cluster, and are in git all the same.
      [object, object.metadata, object.spec].some(
        (part) => Object.keys({ ...part?.data, ...part?.stringData }).length > 0,
      ),
    'these Secrets would land in git unencrypted. Encrypt them, or keep them out of the input',
  ],
];

export interface Layout {
  readonly files: OwnedFiles;
  readonly warnings: string[];
}

/** One file for each object, annotated so that Argo CD applies the phases as waves. */
export function argoCdLayout(entries: readonly Sourced[], options: PlaceOptions): Layout {
  // Argo CD runs hooks itself, by their own weights, and takes one with no name.
  const isHook = ({ object }: Sourced): boolean =>
    hookEventsOf(object).length > 0 || ARGO_HOOK in annotationsOf(object);
  const hooks = entries.filter(isHook).map(({ object }) => object);
  const { objects, warnings } = placeOffline(
    entries.filter((entry) => !isHook(entry)),
    options,
  );
  const defined = kindsDefinedAmong(objects);
  const parameters = placeParameters(objects, options);
  const files: OwnedFiles = new Map();
  for (const object of objects) {
    const phase = parameters.early.has(object) ? Phase.PREREQUISITES : argoPhaseOf(object, defined);
    // The last wave is 0, which is also that of an object from another source.
    const wave = PHASES.indexOf(phase) - (PHASES.length - 1);
    const annotations = { [ARGO_WAVE]: String(wave), ...annotationsOf(object), [ARGO_OPTIONS]: syncOptionsOf(object) };
    files.set(fileNameOf(object), fileOf(annotated(object, annotations)));
  }
  for (const hook of hooks) {
    const name = hook.metadata.name ?? String(hook.metadata.generateName);
    const stem = `hook_${fileNameOf({ ...hook, metadata: { ...hook.metadata, name } })}`;
    files.set(files.has(stem) ? `${shortHash(toYaml(hook))}_${stem}` : stem, fileOf(hook));
  }
  const cautions: Caution[] = [
    ...CAUTIONS,
    parameters.caution,
    [
      isNeverInstalled,
      'Argo CD installs none of these Helm hooks, and may run those for a deletion when the Application is deleted',
    ],
    [
      (object) => JSON.stringify(object).includes(ARGO_SKIP_MARK),
      `Argo CD skips a file that holds the text ${ARGO_SKIP_MARK}, as these do`,
    ],
  ];
  return { files, warnings: [...warnings, ...warningsOf(cautions, [...objects, ...hooks])] };
}

/** A policy's parameter comes with the policy, as under `apply`, unless a workload may yet have to bring its CRD. */
function placeParameters(
  objects: readonly KubeObject[],
  { crds }: PlaceOptions,
): { early: Set<KubeObject>; caution: Caution } {
  const defined = kindsDefinedAmong([...crds, ...objects]);
  const late = new Set(lateParametersIn(objects));
  const early = new Set([...late].filter((object) => defined.has(groupKindOf(object))));
  const text =
    'an admission policy denies all that it matches until these exist, and they come last, as their CRD is unknown. ' +
    'If the cluster has it, pass --crds';
  return { early, caution: [(object) => late.has(object) && !early.has(object), text] };
}

/** Argo CD starts a wave once the last is healthy, so an object may not come before what makes it healthy. */
function argoPhaseOf(object: KubeObject, defined: ReadonlySet<string>): Phase {
  const groupKind = groupKindOf(object);
  const needsAddress =
    groupKind === 'Ingress.networking.k8s.io' || (groupKind === 'Service' && object.spec?.type === 'LoadBalancer');
  if (needsAddress || groupKind === 'HorizontalPodAutoscaler.autoscaling') return Phase.CUSTOM_RESOURCES;
  // A Certificate waits for cert-manager, where that is among the workloads.
  return phaseOf(object) === Phase.PREREQUISITES && defined.has(groupKind) ? Phase.WORKLOADS : awaitedPhaseOf(object);
}

/** A claim may stay unbound until a pod uses it, and both controllers would wait for that. */
function awaitedPhaseOf(object: KubeObject): Phase {
  return groupKindOf(object) === 'PersistentVolumeClaim' ? Phase.WORKLOADS : phaseOf(object);
}

function syncOptionsOf(object: KubeObject): string {
  const own = String(annotationsOf(object)[ARGO_OPTIONS] ?? '').match(/[^\s,]+/g) ?? [];
  // Argo CD's own marks mean just what they say: one may allow pruning, and forbid only a deletion.
  const isKept = holdsData(object) || keepMarkOf(annotated(object, { ...annotationsOf(object), [ARGO_OPTIONS]: '' }));
  const ours = [
    'ServerSideApply=true',
    ...(isBuiltIn(object) ? [] : ['SkipDryRunOnMissingResource=true']),
    ...(isKept ? ['Prune=false', 'Delete=false'] : []),
  ];
  const keyOf = (option: string): string => option.split('=')[0];
  return [...own, ...ours.filter((option) => !own.some((other) => keyOf(other) === keyOf(option)))].join(',');
}

export interface FluxOptions extends PlaceOptions {
  /** Starts the name of each of Flux's Kustomizations. */
  readonly name: string;
  readonly fluxNamespace: string;
  readonly source: { readonly kind: string; readonly name: string };
  /** Where the output lies in the source, with "/" between the steps. Empty at its root. */
  readonly path: string;
}

/** A folder for each phase that has objects, and beside those the Kustomizations that apply them in order. */
export function fluxLayout(entries: readonly Sourced[], options: FluxOptions): Layout {
  const { objects, warnings } = placeOffline(
    entries.filter(({ object }) => !isNeverInstalled(object)),
    options,
  );
  const { early, caution } = placeParameters(objects, options);
  const byPhase = groupBy(objects, (object) => (early.has(object) ? Phase.PREREQUISITES : awaitedPhaseOf(object)));
  const phases = PHASES.filter((phase) => byPhase.has(phase));
  const folders = phases.map(folderOf);
  const files: OwnedFiles = new Map([['kustomization.yaml', resourceList(folders.map((folder) => `${folder}.yaml`))]]);
  folders.forEach((folder, index) => {
    const members = byPhase.get(phases[index])!;
    for (const object of members) {
      files.set(`${folder}/${fileNameOf(object)}`, fileOf(forFlux(object, early.has(object))));
    }
    files.set(`${folder}/kustomization.yaml`, resourceList(members.map(fileNameOf).sort()));
    files.set(`${folder}.yaml`, fileOf(fluxKustomization(folder, folders[index - 1], options)));
  });
  const hooks: Caution = [
    (object) => hookEventsOf(object).length > 0,
    'Flux takes Helm hooks as ordinary objects, and runs a Job again only when it changes or is gone',
  ];
  const expiring: Caution = [
    (object) => !isHookTask(object) && groupKindOf(object) === 'Job.batch' && object.spec?.ttlSecondsAfterFinished >= 0,
    'Flux runs a Job again each time that its ttlSecondsAfterFinished removes it. Leave that field out of these',
  ];
  const passedOver = warningsOf(
    [PASSED_OVER_HOOKS],
    entries.map(({ object }) => object),
  );
  return {
    files,
    warnings: [...warnings, ...passedOver, ...warningsOf([...CAUTIONS, caution, hooks, expiring], objects)],
  };
}

function folderOf(phase: Phase): string {
  return phase.replace(' ', '-');
}

/** The flags that gave Flux's Kustomizations their names, where `folder` holds a layout for Flux. */
export function fluxNamesIn(folder: string): Pick<FluxOptions, 'name' | 'fluxNamespace'> | undefined {
  for (const phase of PHASES.map(folderOf)) {
    const file = path.join(folder, `${phase}.yaml`);
    if (!fs.existsSync(file) || !readText(file).startsWith(GENERATED_MARK.trimEnd())) continue;
    const metadata = readObjects(file)[0]?.object.metadata;
    if (metadata?.name) return { name: metadata.name.slice(0, -phase.length - 1), fluxNamespace: metadata.namespace! };
  }
  return undefined;
}

/** @param isEarly whether it is ahead of its kind's phase. Flux would prune it when it goes back there. */
function forFlux(object: KubeObject, isEarly: boolean): KubeObject {
  const marked = (key: string, value: string): KubeObject =>
    annotated(object, { [`${FLUX_GROUP}/${key}`]: value, ...annotationsOf(object) });
  if (isHookTask(object)) {
    // Flux makes again what is gone, so a Job that expires would run at every interval.
    return {
      ...marked('force', 'enabled'),
      spec: object.spec && { ...object.spec, ttlSecondsAfterFinished: undefined },
    };
  }
  return isEarly || holdsData(object) || keepMarkOf(object) ? marked('prune', 'disabled') : object;
}

function isHookTask(object: KubeObject): boolean {
  return hookEventsOf(object).length > 0 && ['Job.batch', 'Pod'].includes(groupKindOf(object));
}

function fluxKustomization(folder: string, previous: string | undefined, options: FluxOptions): KubeObject {
  return {
    apiVersion: `${FLUX_GROUP}/v1`,
    kind: 'Kustomization',
    metadata: { name: `${options.name}-${folder}`, namespace: options.fluxNamespace },
    spec: {
      dependsOn: previous && [{ name: `${options.name}-${previous}` }],
      sourceRef: options.source,
      path: ['.', options.path, folder].filter(Boolean).join('/'),
      interval: '10m',
      // A custom resource is refused until its operator's webhook answers.
      retryInterval: '30s',
      timeout: '5m',
      prune: true,
      wait: true,
    },
  };
}

/** Without one at the top, Flux would gather every phase's objects there and apply them at once. */
function resourceList(resources: readonly string[]): string {
  return fileOf({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources });
}

function annotationsOf(object: KubeObject): Labels {
  return { ...object.metadata.annotations };
}

function annotated(object: KubeObject, annotations: Labels): KubeObject {
  return { ...object, metadata: { ...object.metadata, annotations } };
}

function fileNameOf(object: KubeObject): string {
  const stem = resourceName(object);
  if (stem.length <= LONGEST_FILE_STEM) return `${stem}.yaml`;
  return `${stem.slice(0, LONGEST_FILE_STEM)}__${shortHash(identityOf(object))}.yaml`;
}

function fileOf(document: Json): string {
  return GENERATED_MARK + toYaml(document);
}
