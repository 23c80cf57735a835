import { groupKindOf, groupOf, Sourced } from '../../kube/object';
import { isCsv } from '../../kube/olm';
import { isCrd } from '../../kube/scope';
import { InputError } from '../../util/errors';
import { deepCopy, isRecord, recordsIn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { ApiDescription, Csv } from '../csv';
import { supportedModesOf } from '../model';
import { Draft } from './draft';

/** What operator-sdk's `config/manifests` adds to the objects that install an operator. None of it is installed. */
export interface BundleInput {
  /** The hand-written half of the CSV: its listing, install modes and descriptions of APIs. */
  readonly base?: Sourced<Csv>;
  readonly samples: readonly Sourced[];
  readonly scorecard?: Sourced;
}

const SCORECARD_KIND = 'Configuration.scorecard.operatorframework.io';

/** Only a CSV or a scorecard configuration beside them shows that custom resources are samples, and not to be installed. */
export function partBundleInput(where: string, all: readonly Sourced[]): { objects: Sourced[]; input?: BundleInput } {
  const [base, second] = all.filter(({ object }) => isCsv(object));
  const scorecard = all.find(({ object }) => groupKindOf(object) === SCORECARD_KIND);
  if (!base && !scorecard) return { objects: [...all] };
  if (second) {
    const places = `${describeOrigin(base.origin)} and ${describeOrigin(second.origin)}`;
    throw new InputError(`${where}: there are ClusterServiceVersions at ${places}. Keep only this operator's base.`);
  }
  const ownKinds = new Set(
    all.flatMap(({ object }) => (isCrd(object) ? [`${object.spec?.names?.kind}.${object.spec?.group}`] : [])),
  );
  const samples = all.filter(({ object }) => ownKinds.has(`${object.kind}.${groupOf(object)}`));
  const taken = new Set([base, scorecard, ...samples]);
  return { objects: inOneNamespace(all.filter((entry) => !taken.has(entry))), input: { base, samples, scorecard } };
}

/** operator-sdk ignores namespaces, so an overlay may leave a second Deployment in the scaffold's `system`. */
function inOneNamespace(objects: Sourced[]): Sourced[] {
  const ofKind = (kind: string): Sourced[] => objects.filter(({ object }) => groupKindOf(object) === kind);
  const used = new Set(ofKind('Deployment.apps').flatMap(({ object }) => object.metadata.namespace ?? []));
  if (used.size < 2) return objects;
  const created = ofKind('Namespace').map(({ object }) => object.metadata.name!);
  const home = [...created, ...used].find((name) => used.has(name));
  return objects.map(({ object: given, origin }) => {
    const object = deepCopy(given);
    const calls = recordsIn([...recordsIn(object.webhooks), object.spec?.conversion?.webhook]);
    const services = calls.map(({ clientConfig }) => clientConfig?.service);
    for (const holder of recordsIn([object.metadata, ...recordsIn(object.subjects), ...services])) {
      if (used.has(holder.namespace)) holder.namespace = home;
    }
    return { object, origin };
  });
}

/** A base is named `<package>.v<version>`. */
export function packageOfBase({ base }: BundleInput): string | undefined {
  return base?.object.metadata.name?.split('.')[0];
}

/** Fills the CSV in from the base and the samples. What the objects say of themselves wins, as it does in operator-sdk. */
export function adoptBundleInput(draft: Draft, { base, samples }: BundleInput): void {
  if (base) adoptBase(draft, base);
  if (samples.length === 0) return;
  const examples = JSON.stringify(
    samples.map(({ object }) => object),
    undefined,
    2,
  );
  draft.csv.metadata.annotations = { ...draft.csv.metadata.annotations, 'alm-examples': examples };
}

function adoptBase(draft: Draft, base: Sourced<Csv>): void {
  const { csv } = draft;
  const { metadata, spec } = deepCopy(base.object);
  const { install, version, webhookdefinitions, installModes } = csv.spec;
  const owned = describedBy(base, draft);
  // The manifests name the image, and a base's copy of it is seldom kept up to date.
  delete metadata.annotations?.containerImage;
  if (isRecord(metadata.labels)) csv.metadata.labels = metadata.labels;
  if (isRecord(metadata.annotations)) csv.metadata.annotations = metadata.annotations;
  csv.spec = deepCopy({
    ...spec,
    displayName: spec?.displayName || csv.spec.displayName,
    // The scaffold's icon is empty.
    icon: filled(recordsIn(spec?.icon).filter(({ base64data }) => base64data)),
    installModes: supportedModesOf(base.object).length > 0 ? spec!.installModes : installModes,
    customresourcedefinitions: { ...spec?.customresourcedefinitions, owned: filled(owned) },
    install,
    version,
    webhookdefinitions,
  });
  if (csv.spec.release) csv.metadata.name = `${draft.name}-v${version}-${csv.spec.release}`;
}

/** The owned APIs, each as the base describes it, and in its order, since consoles keep that. */
function describedBy(base: Sourced<Csv>, draft: Draft): ApiDescription[] {
  const keyOf = ({ name, version, kind }: ApiDescription): string => `${name} ${version} ${kind}`;
  const unlisted = new Map(recordsIn(draft.csv.spec.customresourcedefinitions?.owned).map((api) => [keyOf(api), api]));
  const listed = recordsIn(base.object.spec?.customresourcedefinitions?.owned).filter((api) => {
    if (unlisted.delete(keyOf(api))) return true;
    const fault = `the CSV's entry for ${api.kind} ${api.version} is left out, as it is repeated or no CRD here serves that`;
    draft.warnings = [...draft.warnings, `${describeOrigin(base.origin)}: ${fault}. Remove it, or add the CRD.`];
    return false;
  });
  return [...listed, ...unlisted.values()];
}

function filled<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}
