import { DNS_LABEL } from '../../kube/names';
import { nearest, show } from '../../util/errors';
import { Json, recordsIn } from '../../util/json';
import { describeOrigin } from '../../util/origin';
import { repeated } from '../bundle/rule';
import { Problem } from '../rule';
import { CatalogPackage, CatalogRule, isText, packagesOf } from './rule';

export const documentSchema: CatalogRule = {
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
