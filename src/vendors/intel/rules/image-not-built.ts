import { Rule } from '../../../check/rule';
import { imageSlotsOf, publishedImage } from '../devices';
import { isUnbuilt, variableOf } from '../image-variables';
import { isServed, pluginsIn, reconciledSpecOf } from '../plugins';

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
