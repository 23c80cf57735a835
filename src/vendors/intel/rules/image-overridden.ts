import { Problem, Rule } from '../../../check/rule';
import { describeObject } from '../../../manifest/object';
import { ImageSlot, imageSlotsOf } from '../devices';
import { isSameImage, variableReadFor } from '../image-variables';
import { variablesOf } from '../installation';
import { isServed, Plugin, pluginsIn, reconciledSpecOf, specOf } from '../plugins';
import { imageRefusal, standsInFor } from '../webhook';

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
