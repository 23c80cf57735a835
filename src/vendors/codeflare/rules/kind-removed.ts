import { LAST_WITH_RESOURCES } from '../releases';
import { resourceRule } from './resource-rule';

export const kindRemoved = resourceRule({
  id: 'codeflare-kind-removed',
  severity: 'error',
  summary: `An MCAD or InstaScale beside a CodeFlare operator later than ${LAST_WITH_RESOURCES}, which has neither kind.`,
  *faultsOf({ kind }, release) {
    if (!release || release.tags) return;
    yield {
      message: `CodeFlare ${release.version} has no ${kind} kind; ${LAST_WITH_RESOURCES} was the last release with it.`,
      fix: `Set the operator's version to ${LAST_WITH_RESOURCES}, or remove this resource and queue with Kueue and the operator's own AppWrapper controller.`,
    };
  },
});
