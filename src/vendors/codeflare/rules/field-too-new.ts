import { hasField, KINDS } from '../resources';
import { resourceRule } from './resource-rule';

export const fieldTooNew = resourceRule({
  id: 'codeflare-field-too-new',
  severity: 'error',
  summary: 'A field of an MCAD or InstaScale, such as `controllerImage`, that the installed release does not have yet.',
  *faultsOf({ kind, spec }, release) {
    for (const [field, since] of Object.entries(KINDS[kind].addedIn)) {
      if (!release || spec?.[field] == null || hasField(kind, field, release)) continue;
      yield {
        path: ['spec', field],
        value: spec[field],
        message: `${kind} has no such field in CodeFlare ${release.version}.`,
        fix: `Set the operator's version to ${since} or later, or remove the field.`,
      };
    }
  },
});
