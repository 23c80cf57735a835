import { Rule } from '../../../check/rule';
import { isDigest, parseReference } from '../../../image/reference';
import { IMAGE_VARIABLE } from '../image-variables';
import { installationsIn } from '../installation';

export const imageVariable: Rule = {
  id: 'intel-image-variable',
  severity: 'error',
  summary: "A *_SHA variable of Intel's operator that holds a bare digest, or anything else that is not an image.",
  *check({ objects }) {
    for (const { owner, env, envPath } of installationsIn(objects)) {
      for (const [index, { name, value }] of env.entries()) {
        if (!IMAGE_VARIABLE.test(name) || typeof value !== 'string' || value === '' || value.includes('$(')) continue;
        if (!isDigest(value) && parseReference(value)) continue;
        yield {
          at: owner,
          path: [...envPath, index, 'value'],
          value,
          message: `The operator uses all of ${name} as the image.`,
          fix: 'Give a whole reference, as in intel/intel-gpu-plugin@sha256:<digest>.',
        };
      }
    }
  },
};
