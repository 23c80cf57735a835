import { recordsIn } from '../../manifest/json';
import { nearest } from '../../manifest/nearest';
import { Json } from '../../manifest/object';
import { Problem } from '../rule';
import { CatalogPackage, CatalogRule, isText, packagesOf } from './rule';

export const deprecations: CatalogRule = {
  id: 'catalog-deprecations',
  severity: 'error',
  summary: 'A deprecation has no message, is repeated, or names a bundle or channel that the package lacks.',
  *check(documents): Iterable<Problem> {
    for (const catalogPackage of packagesOf(documents)) {
      for (const at of catalogPackage.deprecations) {
        const seen = new Set<string>();
        for (const [index, { reference, message }] of recordsIn(at.object.entries).entries()) {
          const place = { at, path: ['entries', index, 'reference'], value: reference };
          const fix = fixFor(reference, catalogPackage);
          if (fix) yield { ...place, message: `Package ${catalogPackage.name} has no such thing to deprecate.`, fix };
          if (!isText(message)) yield { ...place, message: 'It has no message.', fix: 'Say what to use instead.' };
          const key = `${reference?.schema} ${reference?.name ?? ''}`;
          if (seen.has(key)) yield { ...place, message: 'It is deprecated twice.', fix: 'Keep one entry.' };
          seen.add(key);
        }
      }
    }
  },
};

function fixFor(reference: Json, { channels, bundles }: CatalogPackage): string | undefined {
  const { schema, name } = reference ?? {};
  if (schema === 'olm.package') return name ? 'To deprecate the package, give no name.' : undefined;
  if (schema !== 'olm.channel' && schema !== 'olm.bundle') return 'Refer to an olm.package, olm.channel or olm.bundle.';
  const names = (schema === 'olm.channel' ? channels : bundles).map(({ object }) => String(object.name));
  if (names.includes(name)) return undefined;
  return names.length > 0 ? `The nearest name is "${nearest(String(name), names)}".` : 'Remove the entry.';
}
