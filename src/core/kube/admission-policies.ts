import { groupBy } from '../util/collections';
import { selects } from './labels';
import { groupKindOf, KubeObject } from './object';

const GROUP = 'admissionregistration.k8s.io';
export const POLICY_KINDS = [`ValidatingAdmissionPolicy.${GROUP}`, `MutatingAdmissionPolicy.${GROUP}`];

export function bindingKindOf(policyKind: string): string {
  return policyKind.replace('.', 'Binding.');
}

export function parameterKindOf({ spec }: KubeObject): string | undefined {
  return typeof spec?.paramKind?.apiVersion === 'string' ? groupKindOf(spec.paramKind) : undefined;
}

/** Those of the objects without which a policy among them denies every request that it matches. */
export function requiredParametersIn(objects: readonly KubeObject[]): Set<KubeObject> {
  const byKind = groupBy(objects, groupKindOf);
  const ofKind = (kind = ''): KubeObject[] => byKind.get(kind) ?? [];
  const required = POLICY_KINDS.flatMap((policyKind) =>
    ofKind(bindingKindOf(policyKind)).flatMap(({ spec }) => {
      const policy = ofKind(policyKind).find(({ metadata }) => metadata.name === spec?.policyName);
      if (!policy || !spec.paramRef || spec.paramRef.parameterNotFoundAction === 'Allow') return [];
      const { name, selector } = spec.paramRef;
      return ofKind(parameterKindOf(policy)).filter(({ metadata }) =>
        name ? metadata.name === name : selects(selector, metadata.labels),
      );
    }),
  );
  return new Set(required);
}
