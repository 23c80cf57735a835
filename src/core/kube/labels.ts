import { getOwn, recordsIn } from '../util/json';
import { Labels } from './object';
import { LabelSelector } from './types';

/** The API server gives each Namespace this label, with its name. */
export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';

/** Whether `labels` holds every pair of `wanted`. */
export function hasLabels(labels: Labels | undefined, wanted: Labels | undefined): boolean {
  for (const key in wanted) if (getOwn(labels, key) !== wanted[key]) return false;
  return true;
}

/** Whether a LabelSelector (`matchLabels`, `matchExpressions`) selects `labels`. An absent one selects all. */
export function selects(selector: LabelSelector | undefined, labels: Labels | undefined): boolean {
  return (
    hasLabels(labels, selector?.matchLabels) &&
    recordsIn(selector?.matchExpressions).every(({ key, operator, values }) => {
      const value = getOwn(labels, key);
      const listed = Array.isArray(values) && values.includes(value!);
      if (operator === 'Exists') return value !== undefined;
      if (operator === 'DoesNotExist') return value === undefined;
      return operator === 'NotIn' ? !listed : listed;
    })
  );
}
