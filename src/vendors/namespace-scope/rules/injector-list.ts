import { describeSourced } from '../../../check/finding';
import { Problem, Rule } from '../../../check/rule';
import { injectorTargets, isPatched } from '../injector';
import { INJECTOR_ANNOTATION } from '../names';
import { scopesIn } from '../scopes';

export const injectorList: Rule = {
  id: 'namespace-scope-injector-list',
  severity: 'warning',
  summary: "An entry in the injector's list of packages that it will miss, or that belongs to another scope.",
  *check({ objects }): Iterable<Problem> {
    const targets = injectorTargets(objects);
    if (targets.length === 0) return;
    const subscribed = new Map(
      scopesIn(objects).flatMap((scope) =>
        scope.subscriptions.map(({ object }) => [`${scope.home}/${object.spec.name}`, scope]),
      ),
    );
    for (const target of targets) {
      const { scope, packageName, listedBy, csvs } = target;
      const place = { at: listedBy, related: [scope.at], path: ['metadata', 'annotations', INJECTOR_ANNOTATION] };
      const applied = csvs.find(
        (csv) => csv.object.metadata.name?.startsWith(`${packageName}.v`) && !isPatched(target, csv),
      );
      const owner = subscribed.get(`${scope.home}/${packageName}`) ?? scope;
      if (packageName !== packageName.trim()) {
        yield {
          ...place,
          message: `The injector keeps the space in "${packageName}", and finds no such package.`,
          fix: 'Remove the space.',
        };
      } else if (applied) {
        yield {
          ...place,
          message: `The injector passes over ${describeSourced(applied)}, which no Subscription installs.`,
          fix: 'Write the variable and the restart labels into that CSV yourself.',
        };
      } else if (owner.configmapName !== scope.configmapName) {
        yield {
          ...place,
          message: `${packageName} follows ${describeSourced(owner.at)}, yet the injector puts it in ${describeSourced(scope.at)} too.`,
          fix: 'Take it off the list.',
        };
      }
    }
  },
};
