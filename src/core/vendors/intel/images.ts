import { VendorImages } from '../../image/vendor';
import { describeObject, KubeObject } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { isCsv } from '../../kube/olm';
import { EnvVar } from '../../kube/types';
import { groupBy } from '../../util/collections';
import { isRecord, recordsIn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { API_GROUP, DEVICES, devicesOf, ImageSlot, imageSlotsOf, publishedImage } from './devices';
import { IMAGE_VARIABLE, isSameImage, isUnbuilt, standInFor, variableOf, variableReadFor } from './image-variables';
import { Installation, installationsIn, searchInstallations, variablesOf } from './installation';
import { isServed, Plugin, pluginsIn, specOf } from './plugins';
import { has, Release } from './releases';
import { standsInFor, writtenImage } from './webhook';

type PolicyCount = (object: KubeObject) => number;

/** An image field of a custom resource that shows a policy, for the time of a rewrite, the image that really runs. */
interface Exposed {
  readonly plugin: Plugin;
  readonly slot: ImageSlot;
  /** What the field said. */
  readonly original?: string;
  readonly hadSpec: boolean;
  readonly image: string;
  /** The live entry of the `*_SHA` variable that is in step with the field. */
  readonly variable?: EnvVar;
}

export const images: VendorImages = {
  sites: DEVICES.flatMap(({ kind, initImage }) =>
    ['image', ...(initImage ? ['initImage'] : [])].map((field) => ({
      apiGroup: API_GROUP,
      kind,
      path: `/spec/${field}`,
      digestOnly: true,
    })),
  ),
  variable: (name) => (name.endsWith('_SHA') && IMAGE_VARIABLE.test(name) ? { digestOnly: true } : undefined),
  isStandIn: isUnbuilt,
  standInsIn,
  aroundRewrite,
};

/** What was in step before a rewrite is in step after it. A mismatch that the user wrote is left for the checks. */
function aroundRewrite(objects: ObjectSet): (policyCount: PolicyCount) => string[] {
  const plugins = pluginsIn(objects, searchInstallations).filter(isServed);
  const exposed = plugins.flatMap((plugin) =>
    imageSlotsOf(plugin.device, plugin.release).flatMap((slot) => find(plugin, slot)),
  );
  for (const field of exposed) write(field, field.image);
  return (policyCount) =>
    [...groupBy(exposed, ({ variable }) => variable)].flatMap(([variable, fields]) => {
      if (variable) return bringInStep(variable, fields, policyCount);
      for (const field of fields) if (current(field) === field.image) write(field, field.original);
      return [];
    });
}

function find(plugin: Plugin, slot: ImageSlot): Exposed[] {
  const { at, installation, release, candidates, isKnown } = plugin;
  const { spec } = at.object;
  if (spec != null && !isRecord(spec)) return [];
  const original = spec?.[slot.field] ?? undefined;
  const said = original || (slot.isDefaulted ? publishedImage(slot, release.minVersion) : undefined);
  if (typeof said !== 'string') return [];
  const field = { plugin, slot, original, hadSpec: spec != null };
  const entries = has(release, 'imageVariables') ? (installation?.env ?? []) : [];
  const variable = entries.find(({ name, value }) => name === variableOf(slot) && value && typeof value === 'string');
  if (!variable) {
    // The webhook would fill in a default that no policy has seen. A bundle's own variables are out of sight.
    const isDefaultKnown = isKnown && candidates.length === 1 && installation?.pod;
    return !original && isDefaultKnown ? [{ ...field, image: said }] : [];
  }
  const image: string = variable.value!;
  const needsStandIn = writtenImage(slot, release, image) !== image;
  const defers = variableReadFor(said, release) === variable.name && (!original || needsStandIn);
  return defers || isSameImage(said, image) ? [{ ...field, image, variable }] : [];
}

function current({ plugin, slot }: Exposed): string {
  return plugin.at.object.spec[slot.field];
}

function write({ plugin, slot, hadSpec }: Exposed, image: string | undefined): void {
  const { object } = plugin.at;
  object.spec ??= {};
  if (image !== undefined) object.spec[slot.field] = image;
  else delete object.spec[slot.field];
  if (!hadSpec && Object.keys(object.spec).length === 0) delete object.spec;
}

function bringInStep(variable: EnvVar, fields: Exposed[], policyCount: PolicyCount): string[] {
  const operator = fields[0].plugin.installation!.owner.object;
  const outcomes = fields.map((field) => {
    const { slot, plugin } = field;
    const operatorIsNearer = policyCount(operator) > policyCount(plugin.at.object);
    const follows = variable.value !== field.image && (current(field) === field.image || operatorIsNearer);
    const image: string = follows ? variable.value! : current(field);
    const written = writtenImage(slot, plugin.release, image);
    return { field, image, written, readsVariable: variableReadFor(written, plugin.release) === variable.name };
  });
  for (const { field, image, written, readsVariable } of outcomes) {
    // An empty field stays empty, unless the image that the operator stores would then stop following the variable.
    write(field, image === field.image || (!field.original && readsVariable) ? field.original : written);
  }
  const readers = outcomes.filter(({ readsVariable }) => readsVariable);
  const lead = readers[0] ?? outcomes[0];
  for (const related of recordsIn(operator.spec?.relatedImages)) {
    if (related.image === variable.value) related.image = lead.image;
  }
  variable.value = lead.image;

  const describe = ({ field, image }: (typeof outcomes)[number]): string =>
    `${describeObject(field.plugin.at.object)} (${describeOrigin(field.plugin.at.origin)}) the image ${image}`;
  return readers
    .filter(({ image }) => !isSameImage(image, lead.image))
    .map(
      (other) =>
        `Image policies give ${describe(lead)}, and ${describe(other)}. Intel's operator gives both the one image in ${variable.name}. Put both under the same policies, or set that variable to "" in the operator's env.`,
    );
}

/** The names that only lead the operator to a `*_SHA` variable: in custom resources, and in a CSV's examples of them. */
export function standInsIn(objects: ObjectSet): { object: KubeObject; image: string }[] {
  const csvs = installationsIn(objects).filter(({ owner }) => isCsv(owner.object));
  return [
    ...pluginsIn(objects).flatMap((plugin) => inResource(plugin).map((image) => ({ object: plugin.at.object, image }))),
    ...csvs.flatMap((csv) => inExamples(csv).map((image) => ({ object: csv.owner.object, image }))),
  ];
}

function inResource(plugin: Plugin): string[] {
  const { device, installation, release } = plugin;
  return imageSlotsOf(device, release).flatMap((slot) => {
    const said = specOf(plugin, release)[slot.field];
    return said && leadsToVariable(slot, release, said, installation) ? [said] : [];
  });
}

function inExamples(installation: Installation): string[] {
  return installation.candidates.flatMap((release) =>
    devicesOf(release)
      .flatMap((device) => imageSlotsOf(device, release))
      .flatMap((slot) => {
        const said = standInFor(slot, release, '');
        return isUnbuilt(said) && leadsToVariable(slot, release, said, installation) ? [said] : [];
      }),
  );
}

function leadsToVariable(slot: ImageSlot, release: Release, said: string, installation?: Installation): boolean {
  const running = variablesOf(installation).get(variableReadFor(said, release) ?? '');
  return running ? standsInFor(slot, release, said, running) : false;
}
