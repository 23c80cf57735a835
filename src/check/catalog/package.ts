import { DNS_LABEL } from '../../manifest/names';
import { Problem } from '../rule';
import { CatalogRule, packagesOf } from './rule';

export const packageDocument: CatalogRule = {
  id: 'catalog-package',
  severity: 'error',
  summary: 'A package has an invalid name, or a document belongs to a package that the catalog does not define.',
  *check(documents): Iterable<Problem> {
    for (const { name, definitions, channels, bundles, deprecations } of packagesOf(documents)) {
      for (const at of DNS_LABEL.accepts(name) ? [] : definitions) {
        yield { at, path: ['name'], value: name, message: 'A package cannot have this name.', fix: DNS_LABEL.fix };
      }
      const [at] = [...channels, ...bundles, ...deprecations];
      if (definitions.length > 0) continue;
      const fix = 'Add its olm.package document, or correct the name.';
      yield { at, path: ['package'], value: name, message: 'The catalog does not define this package.', fix };
    }
  },
};
