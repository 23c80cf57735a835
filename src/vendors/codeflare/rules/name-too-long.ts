import { LONGEST_LABEL_VALUE } from '../../../manifest/names';
import { KINDS } from '../resources';
import { resourceRule } from './resource-rule';

export const nameTooLong = resourceRule({
  id: 'codeflare-name-too-long',
  severity: 'error',
  summary: 'An MCAD or InstaScale whose name is too long for the label that the operator makes of it.',
  *faultsOf({ kind, metadata: { name = '' } }) {
    const { appPrefix } = KINDS[kind];
    const longest = LONGEST_LABEL_VALUE - appPrefix.length;
    if (name.length <= longest) return;
    yield {
      path: ['metadata', 'name'],
      value: name,
      message: `The operator labels its objects "app: ${appPrefix}<name>", which the server would refuse.`,
      fix: `Use a name of at most ${longest} characters.`,
    };
  },
});
