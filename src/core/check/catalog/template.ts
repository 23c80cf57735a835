import { Sourced } from '../../kube/object';
import { Json } from '../../util/json';
import { originAt } from '../../util/origin';
import { entriesOf } from './channels';
import { isText, packagesOf } from './rule';

export function isBasicTemplate({ object }: Sourced<Json>): boolean {
  return object?.schema === 'olm.template.basic';
}

interface ExpandedTemplate {
  /** The template's packages, channels and other documents, and a bare bundle for each entry of a channel. */
  readonly described: Sourced<Json>[];
  /** Its own `olm.bundle` entries. Only opm can tell which bundle each is, by pulling it. */
  readonly images: Sourced<Json>[];
}

export function expandTemplate({ object, origin }: Sourced<Json>): ExpandedTemplate {
  const listed: Json[] = Array.isArray(object.entries) ? object.entries : [object.entries];
  const entries = listed.map((entry, index) => ({ object: entry, origin: originAt(origin, ['entries', index]) }));
  const images = entries.filter((entry) => entry.object?.schema === 'olm.bundle');
  const others = entries.filter((entry) => !images.includes(entry));
  const bundles = packagesOf(others).flatMap(({ name: packageName, channels }) => {
    const names = new Set(channels.flatMap(entriesOf).map(({ name }) => name));
    return [...names].filter(isText).map((name) => ({
      object: { schema: 'olm.bundle', package: packageName, name },
      origin,
    }));
  });
  return { described: [...others, ...bundles], images };
}
