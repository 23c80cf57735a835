import { Problem } from '../rule';
import { CatalogRule, isText } from './rule';

export const schema: CatalogRule = {
  id: 'catalog-schema',
  severity: 'error',
  summary: 'A document in a catalog has no schema.',
  *check(documents): Iterable<Problem> {
    for (const at of documents.filter(({ object }) => !isText(object?.schema))) {
      const message = 'Each document in a catalog needs a schema, and this has none.';
      yield { at, message, fix: 'Give it one, such as "olm.bundle", or move it out of the catalog.' };
    }
  },
};
