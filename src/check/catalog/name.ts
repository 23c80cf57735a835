import { describeOrigin } from '../../manifest/object';
import { repeated } from '../bundle/rule';
import { Problem } from '../rule';
import { CatalogRule, isText, packagesOf } from './rule';

export const documentName: CatalogRule = {
  id: 'catalog-name',
  severity: 'error',
  summary: 'A channel or bundle has no name, or a package, channel, bundle or list of deprecations is defined twice.',
  *check(documents): Iterable<Problem> {
    for (const { definitions, channels, bundles, deprecations } of packagesOf(documents)) {
      for (const at of [...channels, ...bundles].filter(({ object }) => !isText(object.name))) {
        const fix = 'Give it a name, in quotes if it looks like a number.';
        yield { at, path: ['name'], value: at.object.name, message: 'This is not a name.', fix };
      }
      const all = [...definitions, ...channels, ...bundles, ...deprecations];
      for (const { entry, first } of repeated(all, ({ object }) => `${object.schema} ${object.name}`)) {
        yield {
          at: entry,
          message: `It is also defined at ${describeOrigin(first.origin)}.`,
          fix: 'Keep one of them.',
        };
      }
    }
  },
};
