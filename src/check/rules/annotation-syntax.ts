import { isRecord, JsonPath } from '../../manifest/json';
import { remembering } from '../../manifest/memo';
import { LABEL_KEY } from '../../manifest/names';
import { Json, Sourced } from '../../manifest/object';
import { Problem, Rule } from '../rule';
import { scalarOnly } from '../schema/fault';

export const annotationSyntax: Rule = {
  id: 'annotation-syntax',
  severity: 'error',
  summary: 'An annotation has a key that Kubernetes refuses, or a value that is not a string.',
  check({ objects }): Problem[] {
    // Unlike a label's, an annotation's prefix may have capitals.
    const isKey = remembering((key) => LABEL_KEY.accepts(String(key).toLowerCase()));
    const problems: Problem[] = [];
    const checkMap = (at: Sourced, annotations: Json, base: JsonPath): void => {
      if (!isRecord(annotations)) return;
      for (const key in annotations) {
        const value = annotations[key] ?? '';
        if (isKey(key) && typeof value === 'string') continue;
        const path = [...base, 'metadata', 'annotations', key];
        problems.push(
          isKey(key)
            ? { at, path, value: scalarOnly(value), message: 'An annotation must be a string.', fix: 'Quote it.' }
            : { at, path, message: `"${key}" is not a valid annotation key.`, fix: LABEL_KEY.fix },
        );
      }
    };
    for (const at of objects.all) checkMap(at, at.object.metadata.annotations, []);
    for (const { owner, path, template } of objects.pods) {
      if (path.length > 0) checkMap(owner, template.metadata?.annotations, path);
    }
    return problems;
  },
};
