import { Problem, Rule } from '../../../check/rule';
import { groupOf, Sourced } from '../../../manifest/object';
import { ObjectSet } from '../../../manifest/object-set';
import { findInstallation } from '../installation';
import { NEW_GROUP_API, OLD_GROUP_API } from '../releases';

export function appWrappersIn(objects: ObjectSet): Sourced[] {
  return [OLD_GROUP_API, NEW_GROUP_API].flatMap((apiVersion) =>
    objects.ofKind(`AppWrapper.${groupOf({ apiVersion })}`),
  );
}

export const appWrapperApi: Rule = {
  id: 'codeflare-appwrapper-api',
  severity: 'error',
  summary: 'An AppWrapper in another API group or version than the installed CodeFlare serves.',
  *check({ objects }): Iterable<Problem> {
    const appWrappers = appWrappersIn(objects);
    const release = appWrappers.length > 0 ? findInstallation(objects)?.release : undefined;
    if (!release?.appWrapperApi) return;
    for (const at of appWrappers.filter(({ object }) => object.apiVersion !== release.appWrapperApi)) {
      yield {
        at,
        path: ['apiVersion'],
        value: at.object.apiVersion,
        message: `CodeFlare ${release.version} runs only AppWrappers of ${release.appWrapperApi}.`,
        fix: "Write it for that API, or change the operator's version.",
      };
    }
  },
};
