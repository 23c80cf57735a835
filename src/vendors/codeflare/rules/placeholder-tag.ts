import { parseReference } from '../../../image/reference';
import { findRelease, isPlaceholder, LAST_WITH_RESOURCES } from '../releases';
import { defaultImage } from '../resources';
import { resourceRule } from './resource-rule';

export const placeholderTag = resourceRule({
  id: 'codeflare-placeholder-tag',
  severity: 'error',
  summary: "A `controllerImage` with the tag `release-v0.0.0` or `v0.0.0`, upstream's placeholder for a version.",
  *faultsOf({ kind, spec }, release) {
    if (!isPlaceholder(parseReference(spec?.controllerImage)?.tag)) return;
    const example = defaultImage(kind, release) ?? defaultImage(kind, findRelease(LAST_WITH_RESOURCES));
    yield {
      path: ['spec', 'controllerImage'],
      value: spec.controllerImage,
      message: "That tag is upstream's placeholder, which its Makefile replaces with a version.",
      fix: `Use the tag of a real build, as in ${example}.`,
    };
  },
});
