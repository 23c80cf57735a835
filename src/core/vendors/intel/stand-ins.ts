import { KubeObject } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { isCsv } from '../../kube/olm';
import { devicesOf, ImageSlot, imageSlotsOf } from './devices';
import { isUnbuilt, standInFor, variableReadFor } from './image-variables';
import { Installation, installationsIn, variablesOf } from './installation';
import { Plugin, pluginsIn, specOf } from './plugins';
import { Release } from './releases';
import { standsInFor } from './webhook';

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
