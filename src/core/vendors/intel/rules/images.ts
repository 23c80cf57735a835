import { Problem, Rule } from '../../../check/rule';
import { isDigest, parseReference } from '../../../image/reference';
import { describeObject } from '../../../kube/object';
import { ImageSlot, imageSlotsOf, publishedImage } from '../devices';
import { IMAGE_VARIABLE, isSameImage, isUnbuilt, variableOf, variableReadFor } from '../image-variables';
import { installationsIn, variablesOf } from '../installation';
import { isServed, Plugin, pluginsIn, reconciledSpecOf, specOf } from '../plugins';
import { imageRefusal, standsInFor } from '../webhook';

export const imageVariable: Rule = {
  id: 'intel-image-variable',
  severity: 'error',
  summary: "A *_SHA variable of Intel's operator that holds a bare digest, or anything else that is not an image.",
  *check({ objects }) {
    for (const { owner, env, envPath } of installationsIn(objects)) {
      for (const [index, { name, value }] of env.entries()) {
        if (!IMAGE_VARIABLE.test(name) || typeof value !== 'string' || value === '' || value.includes('$(')) continue;
        if (!isDigest(value) && parseReference(value)) continue;
        yield {
          at: owner,
          path: [...envPath, index, 'value'],
          value,
          message: `The operator uses all of ${name} as the image.`,
          fix: 'Give a whole reference, as in intel/intel-gpu-plugin@sha256:<digest>.',
        };
      }
    }
  },
};

export const imageOverridden: Rule = {
  id: 'intel-image-overridden',
  severity: 'warning',
  summary: "An image on an Intel plugin that the operator will replace, most often with a *_SHA variable's value.",
  check: ({ objects }) =>
    pluginsIn(objects)
      .filter((plugin) => plugin.installation && isServed(plugin))
      .flatMap((plugin) => imageSlotsOf(plugin.device, plugin.release).flatMap((slot) => problemsOf(plugin, slot))),
};

function problemsOf(plugin: Plugin, slot: ImageSlot): Problem[] {
  const { at, installation, release } = plugin;
  const value: string | undefined = specOf(plugin, release)[slot.field];
  const image: string = reconciledSpecOf(plugin)[slot.field];
  if (!value || isSameImage(value, image) || imageRefusal(slot, release, value)) return [];
  const path = ['spec', slot.field];
  const variable = variableReadFor(value, release) ?? '';
  if (variablesOf(installation).get(variable) !== image) {
    return [
      { at, path, value, message: `The operator will raise it to ${image}.`, fix: 'Give that tag, or a digest.' },
    ];
  }
  if (standsInFor(slot, release, value, image)) return [];
  const message = `The operator will replace it with ${image}, from ${variable} on ${describeObject(installation!.owner.object)}.`;
  return [
    { at, path, value, message, fix: `Give ${variable} the same image, or use the plugin's construct, which does.` },
  ];
}

export const imageNotBuilt: Rule = {
  id: 'intel-image-not-built',
  severity: 'warning',
  summary: 'A DLB or FPGA plugin whose pods would pull one of the -initimage names, which Intel does not build.',
  *check({ objects }) {
    for (const plugin of pluginsIn(objects).filter((candidate) => candidate.installation?.pod && isServed(candidate))) {
      const { at, device, release } = plugin;
      for (const slot of imageSlotsOf(device, release).filter(
        ({ builtName, demandedName }) => builtName !== demandedName,
      )) {
        const value = reconciledSpecOf(plugin)[slot.field];
        if (!value || !isUnbuilt(value)) continue;
        yield {
          at,
          path: ['spec', slot.field],
          value,
          message: 'The webhook demands this name, but Intel builds no such image.',
          fix: `Set ${variableOf(slot)} on the operator to ${publishedImage(slot, release.version)}, or copy that image to your registry as ${slot.demandedName}.`,
        };
      }
    }
  },
};
