import { IConstruct, IValidation } from 'constructs';
import { ModelSource } from '../../core/helm/render-definition';
import { OperatorModel, operatorVersionOf } from '../../core/operator/model';
import { deepEqual, Json } from '../../core/util/json';
import { targetAbove } from '../app/check-pass';
import { OperatorOptions } from './operator-options';

/** A chart is rendered when its install is made, and so cannot follow a target that is set afterwards. */
export function lateTarget(operator: IConstruct, source: ModelSource, namespace?: string, used?: string): IValidation {
  const contentFor = (kubernetes?: string): Json => {
    const { csv, objects, shipped } = source({ namespace, kubernetes });
    const { serviceAccounts = [], permissions = [], clusterPermissions = [], webhooks } = shipped!;
    const all = [objects, serviceAccounts, permissions, clusterPermissions, webhooks?.objects ?? []].flat();
    return [csv, ...all.map(({ object }) => object)];
  };
  return {
    validate: () => {
      const kubernetes = targetAbove(operator).kubernetes?.text;
      if (kubernetes === used || deepEqual(contentFor(kubernetes), contentFor(used))) return [];
      const fault = `its chart was rendered before the target was set, and differs for that target's version of Kubernetes`;
      return [`${operator.node.path}: ${fault}. Call target before you add the operator, or give kubeVersion.`];
    },
  };
}

/** What is right for one who publishes an import, and wrong for one who installs it. */
export function importDoubts(where: string, model: OperatorModel, { skipCrds }: OperatorOptions): string[] {
  const { name, csv, crdsFromVersion, missingCrdsWarning } = model;
  const doubts = missingCrdsWarning && !skipCrds ? [missingCrdsWarning] : [];
  const version = operatorVersionOf(csv);
  if (crdsFromVersion === undefined || crdsFromVersion === version) return doubts;
  const fault = `the version of ${name} was changed to ${version}, but its CRDs and roles are still those of ${crdsFromVersion}`;
  const fix = `To run upstream's ${version}, use OperatorDefinition.fromPackage. For a release of your own, give crds too`;
  return [...doubts, `${where}: ${fault}. ${fix}.`];
}
