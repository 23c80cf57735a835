import { parseReference } from '../../image/reference';
import { DNS_LABEL } from '../../kube/names';
import { describeObject, Sourced } from '../../kube/object';
import { Workload } from '../../kube/types';
import { InputError, propError, show } from '../../util/errors';
import { deepCopy, recordsIn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { CsvDeployment } from '../csv';
import { mainContainerOf } from '../model';
import { isPlaceholderVersion, PLACEHOLDER_VERSION } from '../placeholders';
import { isVersion } from '../version-range';
import { BundleInput, packageOfBase } from './bundle-input';
import { Changes } from './changes';
import { Draft, draftOf, findMainContainer } from './draft';
import { Candidate, isWorkload, likeliestOperators } from './find-operator';
import { blankModel } from './from-props';

/** What a package or a chart says of itself. */
export interface PackageIdentity {
  readonly name: string;
  readonly version: string;
  /** These two are what a chart was rendered with. */
  readonly releaseName?: string;
  readonly namespace?: string;
}

export interface Identified {
  /** Has the name, the version and the operator's container. */
  readonly draft: Draft;
  /** Holds that container. A package may have no workload, as a chart of CRDs has none. */
  readonly operator?: Sourced<Workload>;
}

export function identifyPackage(
  where: string,
  objects: readonly Candidate[],
  options: Changes,
  identity: PackageIdentity,
): Identified {
  const { name = identity.name, version = identity.version.replace(/^v/, '') } = options;
  const names = [identity.releaseName ?? name, identity.name, name];
  const [operator] = likeliestOperators(objects, { ...options, names });
  const draft = draftOf(blankModel(name, version, entriesOf(where, operator ? [operator] : [])));
  draft.main = findMainContainer(where, draft.csv, { containerName: options.containerName });
  const tag = parseReference(String(mainContainerOf(draft)?.image))?.tag;
  return { draft: { ...draft, imageTag: options.version === undefined ? tag : undefined }, operator };
}

/** Object names depend on this choice, so it stays as it is even where `likeliestOperators` knows better. */
export function identifyManifests(
  where: string,
  objects: readonly Sourced[],
  options: Changes,
  input?: BundleInput,
): Identified {
  const workloads = objects.filter(isWorkload);
  const deployments = workloads.filter(({ object }) => object.kind === 'Deployment');
  const candidates = deployments.length > 0 ? deployments : workloads;
  const entries = entriesOf(where, candidates);
  const { csv } = blankModel('', '', entries);
  const main = findMainContainer(where, csv, options);
  if (!main) {
    const fault = 'there is no Deployment, StatefulSet or DaemonSet';
    throw new InputError(`${where}: ${fault}. Give all of the manifests that install the operator.`);
  }
  const operator = candidates.find(({ object }) => object.metadata.name === main.deployment)!;
  const name =
    options.name ?? (input && packageOfBase(input)) ?? main.deployment.replace(/-(controller-manager|manager)$/, '');
  if (!DNS_LABEL.accepts(name)) {
    const fix = `Give it, since the ${input?.base ? 'CSV' : operator.object.kind}'s name ${show(name)} cannot be a package's.`;
    throw propError(where, 'name', undefined, fix);
  }
  const image = options.image ?? mainContainerOf({ csv, main })!.image;
  const tagged = [image, mainContainerOf({ csv, main })!.image].map((text) => parseReference(String(text))?.tag);
  const based = [input?.base?.object.spec?.version].filter((text) => !isPlaceholderVersion(text));
  const version = options.version ?? [...tagged.map((tag) => tag?.replace(/^v/, '')), ...based].find(isVersion);
  const warnings = [
    ...doubtsOnOperator(objects, candidates, operator, options),
    ...doubtsOnName(name, operator, candidates, options),
  ];
  // A plain install needs no version, and most published manifests run `latest` or a branch.
  const model = {
    ...blankModel(name, version ?? PLACEHOLDER_VERSION, entries),
    main,
    isUnversioned: version === undefined,
  };
  return { draft: draftOf({ ...model, warnings: warnings.map((warning) => `${where}: ${warning}`) }), operator };
}

function doubtsOnOperator(
  objects: readonly Sourced[],
  candidates: readonly Sourced[],
  chosen: Sourced,
  { name, deploymentName, containerName }: Changes,
): string[] {
  const chosenName = chosen.object.metadata.name;
  if (candidates.length === 1 || [name, deploymentName].includes(chosenName)) return [];
  const pool = objects.filter((entry) => !isWorkload(entry) || candidates.includes(entry));
  const rivals = likeliestOperators(pool, { names: name ? [name] : [], containerName })
    .filter((rival) => rival !== chosen)
    .map(({ object }) => object.metadata.name);
  if (rivals.length === 0) return [];
  const fault = `the ${chosen.object.kind} ${chosenName} is taken for the operator, though it may be ${rivals.join(' or ')}`;
  return [
    `${fault}. Options such as image and env change only the operator, so give deploymentName to say which it is.`,
  ];
}

/** `cert-manager` loses `-manager`, as the name of kubebuilder's Deployment should. */
function doubtsOnName(name: string, { object }: Sourced, candidates: readonly Sourced[], options: Changes): string[] {
  const whole = object.metadata.name!;
  if (options.name !== undefined || whole !== `${name}-manager`) return [];
  const labels = object.metadata.labels;
  const isWholeName =
    [labels?.['app.kubernetes.io/name'], labels?.app].includes(whole) ||
    candidates.some((other) => other.object.metadata.name!.startsWith(`${whole}-`));
  if (!isWholeName) return [];
  return [`the operator is named ${show(name)}, though it seems to be called ${show(whole)}. Give name to say which.`];
}

/** Each workload as an entry of a CSV. */
export function entriesOf(where: string, workloads: readonly Sourced<Workload>[]): CsvDeployment[] {
  return workloads.map(({ object, origin }) => {
    if (recordsIn(object.spec?.template?.spec?.containers).length === 0) {
      throw new InputError(
        `${where}: ${describeOrigin(origin)}: ${describeObject(object)} has no containers. Add one.`,
      );
    }
    return deepCopy({ name: object.metadata.name!, label: object.metadata.labels, spec: object.spec! });
  });
}
