import { show } from '../../manifest/errors';
import { Problem } from '../rule';
import { CatalogRule, packagesOf } from './rule';

export const defaultChannel: CatalogRule = {
  id: 'catalog-default-channel',
  severity: 'error',
  summary: 'A package has no defaultChannel, or one that is not among its channels.',
  *check(documents): Iterable<Problem> {
    for (const { definitions, channels } of packagesOf(documents)) {
      const names = channels.map(({ object }) => object.name);
      for (const at of definitions.filter(({ object }) => !names.includes(object.defaultChannel))) {
        yield {
          at,
          path: ['defaultChannel'],
          value: at.object.defaultChannel,
          message: 'The default must be one of the channels of the package.',
          fix: names.length > 0 ? `Use one of ${show(names)}.` : 'Add a channel.',
        };
      }
    }
  },
};
