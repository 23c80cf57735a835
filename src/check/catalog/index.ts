import { Json, Sourced } from '../../manifest/object';
import { Rule } from '../rule';

export const CATALOG_RULES: Rule<readonly Sourced<Json>[]>[] = [];
